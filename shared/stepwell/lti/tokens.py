"""Signs Stepwell's tokens, and verifies those of platforms."""

import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from joserfc import jws, jwt
from joserfc.errors import JoseError
from joserfc.jwk import RSAKey

from stepwell.errors import InputError
from stepwell.lti.documents import Document, read_document

_SIGNATURES = jws.JWSRegistry(algorithms=["RS256", "RS384", "RS512"], strict_check_header=False)
_KEY_BITS = 2048
_VALID_SECONDS = 300
# Moodle refuses a token that its own clock puts in the future.
_BACKDATED_SECONDS = 30


class ToolKey:
    """Stepwell's private key."""

    def __init__(self, pem: str) -> None:
        self._key = RSAKey.import_key(pem, {"alg": "RS256", "use": "sig"})
        self._key.ensure_kid()

    @staticmethod
    def generate_pem() -> str:
        return RSAKey.generate_key(_KEY_BITS).as_pem(private=True).decode()

    def public_key_set(self) -> dict[str, Any]:
        return {"keys": [self._key.as_dict(private=False)]}

    def public_pem(self) -> str:
        return self._key.as_pem(private=False).decode()

    def sign(self, claims: Mapping[str, object], now: float) -> str:
        """Return a token with these claims and an id of its own, which is valid for a few minutes."""
        times = {"iat": int(now) - _BACKDATED_SECONDS, "exp": int(now) + _VALID_SECONDS}
        header = {"alg": "RS256", "kid": self._key.kid}
        return jwt.encode(header, {**claims, **times, "jti": secrets.token_hex(16)}, self._key)


class _KeySet(Document):
    keys: list[dict[str, Any]]


def read_keys(text: bytes) -> list[RSAKey]:
    """Return the RSA keys of a platform's key set. Raise InputError if it has none."""
    keys = []
    for entry in read_document(_KeySet, text, "The platform's key set").keys:
        with suppress(JoseError, ValueError, TypeError, KeyError):
            if entry["kty"] == "RSA":
                public: dict[str, Any] = {name: entry[name] for name in ("kty", "n", "e", "kid") if name in entry}
                keys.append(RSAKey.import_key(public))
    if not keys:
        raise InputError("The platform's key set has no RSA key.")
    return keys


class BadSignature(InputError):
    """The token is well formed, and none of the keys signed it."""


def verified_payload(token: str, keys: Sequence[RSAKey]) -> bytes:
    """Return a token's payload. Raise InputError unless one of the keys signed it, with RSA."""
    try:
        signed = jws.extract_compact(token.encode(), registry=_SIGNATURES)
        named = signed.headers().get("kid")
        theirs = (key for key in keys if None in (named, key.kid) or key.kid == named)
        _SIGNATURES.get_alg(signed.headers()["alg"])
        if any(jws.validate_compact(signed, key, registry=_SIGNATURES) for key in theirs):
            return signed.payload
    except (JoseError, ValueError, TypeError, AttributeError, KeyError):
        raise InputError("The launch is not a token with an RSA signature.") from None
    raise BadSignature("The launch's signature is not that of the platform's keys.")
