"""What every request passes through: admission control, size limits, cross-site checks, tracing and metrics."""

import asyncio
import time
from urllib.parse import quote, urlsplit

from fastapi import Request
from starlette.datastructures import MutableHeaders
from starlette.types import Message, Receive, Scope, Send

from stepwell.limits import MESSAGE_BYTES
from stepwell.runtime.observability import metrics, tracing
from stepwell.runtime.transport.grpc_server import is_loopback
from stepwell_gateway.backend import Backend
from stepwell_gateway.errors import HttpError, to_http_error
from stepwell_gateway.frontend import Frontend

_BODY_TIMEOUT_SECONDS = 30


class RequestMiddleware:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._requests = 0
        metrics.CALLS_IN_FLIGHT.labels("gateway").set_function(lambda: self._requests)

    async def serve(self, frontend: Frontend, scope: Scope, receive: Receive, send: Send) -> None:
        """Serve one request with `frontend`, which also formats any error."""
        start, status = time.monotonic(), 0
        # An id may hold a slash, so routes match the path as it was sent, and `{name:id}` decodes its part.
        scope["path"] = quote(scope["raw_path"], safe="/%:")
        request = Request(scope)

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = MutableHeaders(scope=message)
                headers.setdefault("Cache-Control", "no-store")
                headers.setdefault("X-Content-Type-Options", "nosniff")
            await send(message)

        self._requests += 1
        self._backend.forget_caller()
        with tracing.server_span("gateway", request.headers.get("traceparent", "")):
            try:
                self._check_request(request, frontend)
                await frontend.app(scope, _limit_body(receive), send_with_headers)
            except Exception as error:
                failure = to_http_error(error)
                if status:
                    raise
                reply = frontend.error_response(request, failure)
                reply.headers.update(failure.headers or {})
                await reply(scope, receive, send_with_headers)
            finally:
                self._requests -= 1
                # A route's pattern holds no id, and has only the methods that it was declared with.
                route = scope.get("route")
                is_known = scope["method"] in (getattr(route, "methods", None) or ())
                label = f"{scope['method']} {route.path_format}" if route and is_known else "other"
                metrics.REQUESTS.labels(label, status or 499).inc()
                metrics.REQUEST_SECONDS.labels(label).observe(time.monotonic() - start)

    def _check_request(self, request: Request, frontend: Frontend) -> None:
        """Raise HttpError if the gateway is busy, or the request is too large or comes from another site."""
        headers = request.headers
        if self._requests > self._backend.settings.max_calls:
            raise HttpError(429, "The gateway is busy. Send the request again.")
        if (length := headers.get("content-length", "")).isdecimal() and int(length) > MESSAGE_BYTES:
            raise body_too_large(MESSAGE_BYTES)
        # Any web page can make a browser call loopback, also under a name of the page's own that it points there.
        if self._backend.is_open and not is_loopback(_host(headers.get("host", "localhost"))):
            raise HttpError(
                403, "With no keys, Stepwell answers only as localhost. Make one with: stepwell keys create"
            )
        if request.method not in ("GET", "HEAD", "OPTIONS") and not frontend.cross_site and is_cross_site(request):
            raise HttpError(403, "A page of another site may not change anything here.")


def body_too_large(limit: int) -> HttpError:
    size = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
    return HttpError(413, f"The body is over the limit of {size}.", headers={"Connection": "close"})


def _host(header: str) -> str:
    try:
        return urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return ""


def is_cross_site(request: Request) -> bool:
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")


def _limit_body(receive: Receive) -> Receive:
    """Wrap `receive`, so that it raises HttpError when the body stalls or grows too large."""
    size, is_whole = 0, False

    async def limited() -> Message:
        nonlocal size, is_whole
        try:
            async with asyncio.timeout(None if is_whole else _BODY_TIMEOUT_SECONDS):
                message = await receive()
        except TimeoutError:
            raise HttpError(408, "The body did not arrive.", headers={"Connection": "close"}) from None
        size, is_whole = size + len(message.get("body", b"")), not message.get("more_body")
        if size > MESSAGE_BYTES:
            raise body_too_large(MESSAGE_BYTES)
        return message

    return limited
