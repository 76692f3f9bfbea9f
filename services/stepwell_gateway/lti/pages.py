"""The pages that a platform's frame shows before a visit begins."""

import asyncio
from typing import Annotated, TypeAlias

from fastapi import Depends, Request, Response

from stepwell.client import Client
from stepwell_gateway.console.rendering.environment import frame_ancestors, render
from stepwell_gateway.errors import HttpError
from stepwell_gateway.frontend import BackendParam

_TITLES = {403: "The launch was refused", 404: "Not found", 405: "Not found", 409: "Stepwell cannot go on yet"}
_NO_ROUTE = ("Not Found", "Method Not Allowed")


async def _as_gateway(backend: BackendParam) -> Client:
    backend.act_as_gateway()
    return backend.client


GatewayClient: TypeAlias = Annotated[Client, Depends(_as_gateway)]
"""The client, with the gateway's own key."""


async def page(template: str, status: int = 200, /, **context: object) -> Response:
    return await asyncio.to_thread(render, f"platforms/{template}", status, context)


def allow_any_frame() -> None:
    """Let any site frame this request's page, which must then offer nothing that a stolen click could do."""
    frame_ancestors.set("*")


def error_page(_: Request, failure: HttpError) -> Response:
    allow_any_frame()
    status, detail = failure.status_code, failure.detail
    title = _TITLES.get(status, "Stepwell cannot use this request" if status == 400 else "Not available just now")
    if detail in _NO_ROUTE:
        detail = "There is no page at this address. Open Stepwell from your course."
    return render("platforms/notice.html", status, {"title": title, "detail": detail})
