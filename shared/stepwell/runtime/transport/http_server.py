"""The HTTP port: liveness, readiness and metrics, and where the gateway runs, its routes too."""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from typing import TypeAlias

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, REGISTRY, Metric, generate_latest
from prometheus_client.registry import Collector
from starlette.types import ASGIApp

from stepwell.client import CallError, Client
from stepwell.errors import InputError
from stepwell.runtime.jobs.signals import wait_at_most
from stepwell.runtime.settings import Settings
from stepwell.runtime.transport.access_control import AccessControl
from stepwell.runtime.transport.api_keys import KeyRole
from stepwell.runtime.transport.grpc_server import HealthChecks, host_and_port

GatewayFactory: TypeAlias = Callable[
    [Settings, AccessControl, Callable[..., Client]], AbstractAsyncContextManager[ASGIApp]
]
"""Opens the gateway's routes. The settings' `server` and `tls` lead to the services, by the given kind of client."""

GRACE_SECONDS = 10
# A proxy that reuses a connection just as it closes answers 502, so the proxy must be the one to close it. Google's
# load balancers keep one for 600 s, and nginx and Amazon's for 60 s.
IDLE_SECONDS = 620


@dataclass(frozen=True)
class _VisibleMetrics(Collector):
    """The metrics, less the series of courses that the reader may not know of."""

    shows: Callable[[str], bool]

    def collect(self) -> Iterator[Metric]:
        for metric in REGISTRY.collect():
            metric.samples = [s for s in metric.samples if "course" not in s.labels or self.shows(s.labels["course"])]
            yield metric


def _course_filter(access: AccessControl, authorization: str) -> Callable[[str], bool]:
    """Return a function that says whether the caller may see a course's metrics."""
    with suppress(CallError):
        if (key := access.authenticate(authorization)) is None:
            return lambda course: True
        if key.role in (KeyRole.SERVICE, KeyRole.MANAGE):
            return key.covers
    return lambda course: False


def _build_app(health: HealthChecks, access: AccessControl, site: ASGIApp | None) -> FastAPI:
    app = FastAPI(openapi_url=None)

    @app.get("/healthz")
    async def alive() -> Mapping[str, bool]:
        return {"alive": True}

    @app.get("/readyz")
    async def ready() -> Response:
        is_ready = health.is_ready()
        return JSONResponse({"ready": is_ready, "checks": health.results()}, 200 if is_ready else 503)

    @app.get("/metrics")
    def metrics(request: Request) -> Response:
        # Only the gateway's port is one that platforms and browsers reach.
        shown = _VisibleMetrics(_course_filter(access, request.headers.get("authorization", ""))) if site else REGISTRY
        return Response(generate_latest(shown), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    if site:
        app.router.default = site
        app.router.redirect_slashes = False
    return app


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.stopping = asyncio.Event()

    async def main_loop(self) -> None:
        # uvicorn's own loop wakes ten times a second to look for a signal. A tick only renews the header Date.
        while not (await self.on_tick(0) or self.stopping.is_set()):
            await wait_at_most(self.stopping, 1)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        # The process decides when to stop.
        yield


@asynccontextmanager
async def serve_http(
    settings: Settings, health: HealthChecks, access: AccessControl, site: ASGIApp | None = None
) -> AsyncIterator[str]:
    """Serve until the block ends, and yield the URL. The gateway takes keys, so it has TLS if the gRPC port has."""
    host, port, is_secure = settings.host, settings.http_port, bool(site and settings.tls_cert)
    config = uvicorn.Config(
        _build_app(health, access, site),
        log_config=None,
        log_level="warning",
        lifespan="off",
        server_header=False,
        timeout_keep_alive=IDLE_SECONDS,
        timeout_graceful_shutdown=GRACE_SECONDS if site else 2,
        ssl_certfile=settings.tls_cert if is_secure else None,
        ssl_keyfile=settings.tls_key if is_secure else None,
    )
    try:
        config.load()
    except ssl.SSLError:
        raise InputError(
            f"{settings.tls_cert} and {settings.tls_key} must be a certificate and its unencrypted key, in PEM."
        ) from None
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        problem = f"The HTTP port {port} cannot be used: it may be taken. Choose another --http-port."
        raise InputError(problem) from error
    server = _Server(config)
    task = asyncio.create_task(server.serve([listener]))
    try:
        yield f"http{'s' * is_secure}://{host_and_port(host, listener.getsockname()[1])}"
    finally:
        server.stopping.set()
        await task
        listener.close()
