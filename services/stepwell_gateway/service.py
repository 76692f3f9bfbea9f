"""The gateway's wiring. Each frontend has its own paths, its own way to authenticate, and its own error format."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from starlette.types import ASGIApp, Receive, Scope, Send

from stepwell.client import Client
from stepwell.runtime.settings import Settings
from stepwell.runtime.transport.access_control import AccessControl
from stepwell_gateway import api, console, ims, learn, link, lti, xapi
from stepwell_gateway.backend import Backend
from stepwell_gateway.console import visits
from stepwell_gateway.middleware import RequestMiddleware


@asynccontextmanager
async def gateway_app(
    settings: Settings, access: AccessControl, make_client: Callable[..., Client]
) -> AsyncIterator[ASGIApp]:
    """Yield the ASGI application, which picks a frontend by the first part of the path."""
    backend = Backend(settings, access, make_client)
    async with backend.client:
        json, cat, pages = api.frontend(backend), ims.frontend(backend), console.frontend(backend)
        frontends = {"v1": json, "openapi.json": json, "ims": cat, "oauth": cat, "xapi": xapi.frontend(backend)}
        frontends["learn"] = learn.frontend(backend)
        frontends["lti"] = lti.frontend(backend)
        frontends["link"] = link.frontend(backend)
        middleware = RequestMiddleware(backend)

        async def serve(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["type"] == "http":
                is_visit = bool(visits.take_token(scope))
                first = scope["raw_path"].decode("latin-1")[1:].partition("/")[0]
                frontend = pages if is_visit and first != "learn" else frontends.get(first, pages)
                await middleware.serve(frontend, scope, receive, send)

        yield serve
