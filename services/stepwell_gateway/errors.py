"""Errors as an HTTP status and a plain message. Each frontend writes them in its own format."""

import logging
from collections.abc import Awaitable, Mapping
from typing import TypeVar

from grpc import StatusCode
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from stepwell.client import CallError
from stepwell.errors import InputError

logger = logging.getLogger(__name__)
_T = TypeVar("_T")

_STATUSES = {
    StatusCode.INVALID_ARGUMENT: 400,
    StatusCode.UNAUTHENTICATED: 401,
    StatusCode.PERMISSION_DENIED: 403,
    StatusCode.NOT_FOUND: 404,
    StatusCode.ALREADY_EXISTS: 409,
    StatusCode.ABORTED: 409,
    StatusCode.FAILED_PRECONDITION: 409,
    StatusCode.RESOURCE_EXHAUSTED: 429,
    StatusCode.UNAVAILABLE: 503,
    StatusCode.CANCELLED: 503,
    StatusCode.DEADLINE_EXCEEDED: 504,
}
_RETRY_AFTER = {"Retry-After": "1"}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: _RETRY_AFTER, 503: _RETRY_AFTER, 504: _RETRY_AFTER}


class HttpError(HTTPException):
    """A failed request. `code` is the gRPC status behind it, if there is one."""

    def __init__(
        self, status: int, detail: str, code: StatusCode | None = None, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(status, detail, {**_HEADERS.get(status, {}), **(headers or {})})
        self.code = code


class BadParameter(HttpError):
    """A parameter of the address has the wrong type. The message names it, in a programmer's words."""


def to_http_error(error: Exception) -> HttpError:
    """Return the status and message for any exception. An unexpected one is logged, and its text is not shown."""
    match error:
        case HttpError():
            return error
        case HTTPException():
            return HttpError(error.status_code, error.detail, headers=error.headers)
        case CallError(code=StatusCode.UNAVAILABLE):
            # Its message has the addresses of the services.
            logger.warning("%s", error)
            return HttpError(503, "A service is not available. Send the request again.", error.code)
        case CallError():
            return HttpError(_STATUSES.get(error.code, 500), str(error), error.code)
        case InputError():
            return HttpError(400, str(error), StatusCode.INVALID_ARGUMENT)
        case ClientDisconnect():
            return HttpError(400, "The request was cut off.")
    logger.error("A request failed", exc_info=error)
    return HttpError(500, "Stepwell had an internal error. Its log has the details.", StatusCode.INTERNAL)


async def reply_or_none(call: Awaitable[_T], *tolerated: StatusCode) -> _T | None:
    """Return the call's reply, or None if it fails with one of these statuses."""
    try:
        return await call
    except CallError as error:
        if error.code not in tolerated:
            raise
        return None
