"""Visits: the pages for people with no key, under `/at/TOKEN`.

The token is in the address, as a frame may be given no cookies. Where the browser does keep one, the visit is tied to
it, and a copied address is of no use elsewhere.
"""

import re
import secrets
from collections.abc import Iterable

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from grpc import StatusCode
from starlette.types import Scope

from stepwell.client import CallError
from stepwell.limits import SIGNED_IN_SECONDS
from stepwell.v1.visits_pb2 import GetVisitRequest, Visit
from stepwell_gateway.backend import Backend
from stepwell_gateway.console.rendering.environment import frame_ancestors
from stepwell_gateway.console.urls import url, visit_token
from stepwell_gateway.errors import HttpError

_COOKIE = "stepwell-visit"
_VISIT = re.compile(rb"/at/([\w-]{1,100})(/.*|)")
_ORIGIN = re.compile(r"https?://[\w.:\[\]-]+", re.ASCII)


def take_token(scope: Scope) -> str:
    """Take a visit's prefix off a new request's path, and return its token, which `url` now uses. Empty if none."""
    found = _VISIT.fullmatch(scope["raw_path"])
    if found:
        scope["raw_path"] = found[2] or b"/"
    visit_token.set(token := found[1].decode() if found else "")
    allow_framing(())
    return token


def allow_framing(origins: Iterable[str]) -> None:
    """Let these sites show this request's pages in a frame."""
    frame_ancestors.set(" ".join(filter(_ORIGIN.fullmatch, origins)) or "'none'")


def enter(token: str, *parts: object, **query: object) -> Response:
    """Redirect to a page of a new visit."""
    visit_token.set(token)
    cookie = f"{_COOKIE}={secrets.token_urlsafe()}; Path=/at/{token}; Max-Age={SIGNED_IN_SECONDS}"
    headers = {"Set-Cookie": f"{cookie}; HttpOnly; Secure; SameSite=None; Partitioned"}
    return RedirectResponse(url(*parts, **query), 303, headers)


async def resume(request: Request, backend: Backend) -> Visit:
    """Return the request's visit, and make the rest of its calls with the visitor's rights."""
    backend.act_as_gateway()
    asking = GetVisitRequest(token=visit_token.get(), browser=request.cookies.get(_COOKIE, ""))
    try:
        visit: Visit = (await backend.client.get_visit(asking)).visit
    except CallError as error:
        # The page that says so offers nothing to click on, and may be in anybody's frame.
        frame_ancestors.set("*")
        if error.code is StatusCode.NOT_FOUND:
            raise HttpError(410, str(error)) from None
        raise
    finally:
        backend.forget_caller()
    backend.act_for(visit.course, visit.learner)
    allow_framing(visit.frame_origins)
    return visit
