"""The gateway's client for the services. Each call carries the key of the current request, or of its visitor."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from typing import Any

from fastapi import Request
from google.protobuf.message import Message
from grpc import StatusCode

from stepwell.client import Client
from stepwell.client.calls import ServerStreamingCall, UnaryCall
from stepwell.runtime.settings import Settings
from stepwell.runtime.transport import access_control
from stepwell.runtime.transport.api_keys import ApiKey, KeyRole, VisitorKey
from stepwell.runtime.transport.client_factory import key_from_settings
from stepwell_gateway.errors import HttpError
from stepwell_gateway.token_cipher import TokenCipher

_RETRY_SECONDS = 2
_UPLOADS_HELD, _UPLOADS_READ = 4, 1
_secret: ContextVar[str | None] = ContextVar("secret", default=None)


class Backend:
    def __init__(
        self, settings: Settings, access: access_control.AccessControl, make_client: Callable[..., Client] = Client
    ) -> None:
        self.settings = settings
        self.cipher = TokenCipher(settings.gateway_secret)
        self.client = make_client(
            settings.server, key=_secret.get, tls=settings.tls_ca or settings.tls, retry_for=_RETRY_SECONDS
        )
        self.uploads_held, self.uploads_read = asyncio.Semaphore(_UPLOADS_HELD), asyncio.Semaphore(_UPLOADS_READ)
        self._access = access
        self._own_secret = key_from_settings(settings)
        # The services check every call. So does the gateway, as it may face a network while they are open on loopback.
        for name, call in vars(self.client).items():
            if isinstance(call, UnaryCall):
                setattr(self.client, name, partial(self._call_and_filter_reply, call))
            elif isinstance(call, ServerStreamingCall):
                setattr(self.client, name, partial(self._call_with_access_check, call))

    @property
    def is_open(self) -> bool:
        """Whether no API key has been created yet, so that calls need none."""
        return self._access.is_open

    def authenticate(self, secret: str | None) -> ApiKey | None:
        """Use `secret` for the rest of this request. Return its key, or None while Stepwell has no keys."""
        if secret and not (secret.isascii() and secret.isprintable() and len(secret) <= 200 and " " not in secret):
            problem = "The key is not one that Stepwell made. An OAuth token works only on the routes of 1EdTech CAT."
            raise access_control.AccessDenied(StatusCode.UNAUTHENTICATED, problem)
        _secret.set(secret or None)
        return self.key

    def act_as_gateway(self) -> None:
        """Use the gateway's own key for the rest of this request."""
        _secret.set(self._own_secret())
        with suppress(access_control.AccessDenied):
            if (key := self.key) is None or key.role is KeyRole.GATEWAY:
                return
        self.forget_caller()
        problem = "Personal links and launches are not set up: the gateway needs a key with the role gateway."
        raise HttpError(503, f"{problem} An administrator names its file in STEPWELL_KEY_FILE.")

    def act_for(self, course: str, learner: str) -> None:
        """Use a learner's rights in a course for the rest of this request, or with no learner, a teacher's."""
        _secret.set(VisitorKey.secret(self._own_secret() or "", course, learner))

    def public_url(self, request: Request) -> str:
        """Return the address at which others reach the gateway, with no slash at its end."""
        return self.settings.public_url.rstrip("/") or f"{request.url.scheme}://{request.url.netloc}"

    def forget_caller(self) -> None:
        _secret.set(None)

    @property
    def key(self) -> ApiKey | None:
        return self._access.authenticate(f"Bearer {secret}" if (secret := _secret.get()) else "")

    def require(self, method: str, *courses: str) -> None:
        """Raise the error that this gRPC call would get for the key and courses, before any work is done for it."""
        access_control.check_access(self.key, method, courses)

    def may(self, method: str) -> bool:
        """Return whether the key's role allows this gRPC call."""
        try:
            self.require(method)
        except access_control.AccessDenied:
            return False
        return True

    def _call_with_access_check(self, call: Callable[..., Any], request: Message, **options: Any) -> Any:
        access_control.check_request(self.key, request)
        access_control.restrict_request(self.key, request)
        return call(request, **options)

    async def _call_and_filter_reply(self, call: Callable[..., Any], request: Message, **options: Any) -> Any:
        key, reply = self.key, await self._call_with_access_check(call, request, **options)
        access_control.redact_reply(key, reply)
        return reply
