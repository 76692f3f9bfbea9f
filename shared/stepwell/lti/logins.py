"""A login, which lasts from the platform's first request to the launch that answers it.

Anybody may start one, so none is stored. Its `state` holds all of it, and the nonce is a hash of that. The platform
signs the nonce, and so vouches for the state.
"""

import hashlib
import re
from dataclasses import dataclass

from stepwell.errors import InputError
from stepwell.limits import LOGIN_SECONDS
from stepwell.lti.addresses import with_query
from stepwell.lti.registration import Registration

COME_AGAIN = "Open Stepwell again from your course."

_STATE = re.compile(r"([a-z0-9-]{1,60})_([1-9][0-9]{0,11})_([0-9a-f]{32})")
# How far another replica's clock may be ahead.
_AHEAD_SECONDS = 60


@dataclass(frozen=True)
class Login:
    """`browser` is a hash of the secret in the cookie of the browser that began it."""

    platform_id: str
    began: int
    browser: str

    @classmethod
    def begin(cls, platform_id: str, secret: str, now: float) -> "Login":
        return cls(platform_id, int(now), _digest(secret))

    @classmethod
    def parse(cls, state: str, now: float) -> "Login":
        """Return the login with this state. Raise InputError unless it is a recent one."""
        found = _STATE.fullmatch(state)
        if not found or int(found[2]) > now + _AHEAD_SECONDS:
            raise InputError(f"This launch answers no recent login at Stepwell: its state is unknown. {COME_AGAIN}")
        if int(found[2]) < now - LOGIN_SECONDS:
            raise InputError(f"This launch has expired. {COME_AGAIN}")
        return cls(found[1], int(found[2]), found[3])

    @property
    def state(self) -> str:
        return f"{self.platform_id}_{self.began}_{self.browser}"

    @property
    def nonce(self) -> str:
        return _digest(self.state)

    def began_with(self, secret: str) -> bool:
        """Return whether this is its cookie's secret. No cookie never is, whatever state somebody has made up."""
        return bool(secret) and _digest(secret) == self.browser

    def authorization_request(self, platform: Registration, launch_url: str, login_hint: str, message_hint: str) -> str:
        """Return the platform's address to which it sends the browser."""
        fixed = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post", "prompt": "none"}
        hints = {"login_hint": login_hint} | ({"lti_message_hint": message_hint} if message_hint else {})
        ours = {"client_id": platform.client_id, "redirect_uri": launch_url, "state": self.state, "nonce": self.nonce}
        return with_query(platform.authorization_url, fixed | ours | hints)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
