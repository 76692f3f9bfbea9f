"""Personal links: `/link/SECRET` opens a learner's visit.

Mail scanners and chat programs fetch a link before its owner does. So fetching it changes nothing and shows nobody's
name, and the visit starts with the page's button.
"""

from functools import partial

from fastapi import APIRouter, Request, Response

from stepwell.v1.classes_pb2 import OpenLinkRequest, OpenLinkResponse
from stepwell_gateway.backend import Backend
from stepwell_gateway.console import visits
from stepwell_gateway.console.page_context import PageContext
from stepwell_gateway.console.rendering.environment import render
from stepwell_gateway.errors import HttpError
from stepwell_gateway.frontend import BackendParam, Frontend, new_app

_PUNCTUATION = ".,;:!?)]>\"' "
"""What a sentence may have put after the link."""

router = APIRouter()


@router.api_route("/link/{secret:id}", methods=["GET", "HEAD"])
async def welcome(request: Request, backend: BackendParam, secret: str) -> Response:
    opened = await _open(backend, secret, check_only=True)
    return _page(backend, request, 200, name=opened.course)


@router.post("/link/{secret:id}")
async def enter(backend: BackendParam, secret: str) -> Response:
    return visits.enter((await _open(backend, secret, check_only=False)).token, "learn")


async def _open(backend: Backend, secret: str, *, check_only: bool) -> OpenLinkResponse:
    backend.act_as_gateway()
    request = OpenLinkRequest(secret=secret.rstrip(_PUNCTUATION).lower(), check_only=check_only)
    return await backend.client.open_link(request)


def _page(backend: Backend, request: Request, status: int, name: str = "", problem: str = "") -> Response:
    ctx = PageContext(request, backend)
    shown = {"ctx": ctx, "course": ctx.course, "status": status, "name": name, "problem": problem}
    page = render("classes/welcome.html", status, shown)
    page.headers["X-Robots-Tag"] = "noindex"
    return page


def _error_page(backend: Backend, request: Request, failure: HttpError) -> Response:
    is_cut = failure.code is None and failure.status_code in (404, 405)
    problem = "This link is incomplete. Copy all of it, or ask your teacher for it again." if is_cut else failure.detail
    return _page(backend, request, failure.status_code, problem=problem)


def frontend(backend: Backend) -> Frontend:
    return Frontend(new_app(backend, router), partial(_error_page, backend))
