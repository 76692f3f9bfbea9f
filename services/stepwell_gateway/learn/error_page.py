"""Shows an error to a learner. A service's own words are for teachers and may name an item, so they are left out."""

from urllib.parse import unquote

from fastapi import Request, Response

from stepwell_gateway.backend import Backend
from stepwell_gateway.console.page_context import PageContext
from stepwell_gateway.console.rendering.environment import render
from stepwell_gateway.console.urls import unpad_id, url, visit_token
from stepwell_gateway.errors import HttpError

_NOT_HERE = "There is nothing here for you", "Your teacher may have changed it, or the address may be wrong."
_DOWN = "Stepwell is not answering just now", "The answers that you sent before are safe. Try again in a moment."
_OTHER = "That did not work", "Go back and try again. If it keeps happening, tell your teacher."
_WORDS = {403: _NOT_HERE, 404: _NOT_HERE, 405: _NOT_HERE, 408: _DOWN, 429: _DOWN, 503: _DOWN, 504: _DOWN}
_WORDS[500] = "Something went wrong", "It is not your fault. Try again, and if it keeps happening, tell your teacher."


class Explained(HttpError):
    """An error whose title and detail are written for the learner."""

    def __init__(self, status: int, title: str, detail: str) -> None:
        super().__init__(status, detail)
        self.title = title


def error_page(backend: Backend, request: Request, failure: HttpError) -> Response:
    status, ctx = failure.status_code, getattr(request.state, "ctx", None) or PageContext(request, backend)
    title, detail = _WORDS.get(status, _OTHER)
    has_visit = bool(visit_token.get()) and status != 410
    if isinstance(failure, Explained):
        title, detail = failure.title, failure.detail
    elif status == 410:
        title, detail = "You are signed out", f"{failure.detail} The answers that you sent are safe."
    elif status in (401, 403) and not ctx.visit.learner:
        title, has_visit = "These pages are for learners", False
        detail = "Open them from your course, or by the personal link that your teacher gave you."
    context = {
        "ctx": ctx,
        "course": ctx.course,
        "title": title,
        "detail": detail,
        "has_visit": has_visit,
        "is_passing": status in (408, 429) or status >= 500,
        "address": url(*(unpad_id(unquote(part)) for part in request.scope["path"].split("/")[1:])),
        "sent": getattr(request.state, "form", None),
    }
    return render("learn/failure.html", status, context)
