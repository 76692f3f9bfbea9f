"""Secrets and signatures in the Standard Webhooks form."""

import base64
import hmac
import os
from collections.abc import Iterable

_PREFIX = "whsec_"


def new_secret() -> str:
    return _PREFIX + base64.b64encode(os.urandom(32)).decode()


def signed_headers(secrets: Iterable[str], message_id: str, time: float, body: bytes) -> dict[str, str]:
    """Return the headers of one try, with a signature by each secret."""
    signed = f"{message_id}.{int(time)}.".encode() + body
    keys = (base64.b64decode(secret.removeprefix(_PREFIX)) for secret in secrets)
    signatures = (f"v1,{base64.b64encode(hmac.digest(key, signed, 'sha256')).decode()}" for key in keys)
    return {"webhook-id": message_id, "webhook-timestamp": str(int(time)), "webhook-signature": " ".join(signatures)}
