"""The context of one request for a page: its key and its course."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeAlias

from fastapi import Depends, Request, Response
from fastapi.responses import RedirectResponse

from stepwell.client import Client
from stepwell.limits import SIGNED_IN_SECONDS
from stepwell.runtime.transport.api_keys import ApiKey
from stepwell.v1.course_pb2 import Course
from stepwell.v1.psychometrics_pb2 import GetCourseRequest
from stepwell.v1.visits_pb2 import CheckSignInRequest, Visit
from stepwell_gateway.backend import Backend
from stepwell_gateway.console import visits
from stepwell_gateway.console.rendering.environment import render
from stepwell_gateway.console.urls import unpad_id, url, visit_token
from stepwell_gateway.errors import HttpError
from stepwell_gateway.request_reading import read_form

COOKIE = "stepwell"


@dataclass
class PageContext:
    """`ctx` in views and templates. `key` is None while Stepwell has no keys. Outside a course, `course` is empty.

    `visit` is empty unless the person came by a personal link or from a platform.
    """

    request: Request
    backend: Backend
    key: ApiKey | None = None
    course: Course = field(default_factory=Course)
    visit: Visit = field(default_factory=Visit)

    @property
    def client(self) -> Client:
        return self.backend.client

    def may(self, method: str) -> bool:
        return self.backend.may(method)

    async def form(self) -> dict[str, str]:
        return await read_form(self.request)

    def request_fields(self, form: Mapping[str, str]) -> dict[str, Any]:
        """Return the fields that every changing gRPC request has: the course, and the form's idempotency key."""
        return {"course": self.course.name, "request_id": form.get("request_id", "")}

    def url(self, *parts: object, **query: object) -> str:
        """Return an address within the course."""
        return url("courses", self.course.name, *parts, **query)

    async def page(self, template: str, status: int = 200, /, **context: object) -> Response:
        return await asyncio.to_thread(render, template, status, {"ctx": self, "course": self.course, **context})


def redirect(address: str) -> Response:
    """Redirect after a form, so that reloading does not send it again."""
    return RedirectResponse(address, 303)


def sign_in_cookie(request: Request, backend: Backend) -> dict[str, str]:
    """Return the `key` and the `token` that the browser signed in with, or nothing."""
    held = backend.cipher.decrypt(COOKIE, request.cookies.get(COOKIE, ""), SIGNED_IN_SECONDS) or {}
    return held if "token" in held else {}


async def _anybody(request: Request) -> PageContext:
    backend: Backend = request.app.state.backend
    request.path_params.update(
        {name: unpad_id(part) for name, part in request.path_params.items() if type(part) is str}
    )
    if visit_token.get():
        visit = await visits.resume(request, backend)
        ctx = PageContext(request, backend, backend.key, visit=visit)
    else:
        held = sign_in_cookie(request, backend)
        ctx = PageContext(request, backend, backend.authenticate(held.get("key")))
        if ctx.key and (await backend.client.check_sign_in(CheckSignInRequest(token=held["token"]))).ended:
            raise HttpError(401, "You have signed out.")
    request.state.ctx = ctx
    return ctx


Anybody: TypeAlias = Annotated[PageContext, Depends(_anybody)]
"""Somebody with a key or on a visit, who may be a learner."""


async def _signed_in(ctx: Anybody) -> PageContext:
    if ctx.visit.learner:
        raise HttpError(403, "This page is for teachers.")
    return ctx


SignedIn: TypeAlias = Annotated[PageContext, Depends(_signed_in)]


async def _in_course(ctx: SignedIn) -> PageContext:
    ctx.course = (await ctx.client.get_course(GetCourseRequest(course=ctx.request.path_params["course"]))).course
    return ctx


InCourse: TypeAlias = Annotated[PageContext, Depends(_in_course)]
"""For a route under `/courses/{course:id}`. The course exists, and the key is for it."""


async def _as_learner(request: Request) -> PageContext:
    if not (visit_token.get() and (ctx := await _anybody(request)).visit.learner):
        raise HttpError(403, "These pages are for learners, who come from their course or by their personal link.")
    ctx.course = (await ctx.client.get_course(GetCourseRequest(course=ctx.visit.course))).course
    return ctx


AsLearner: TypeAlias = Annotated[PageContext, Depends(_as_learner)]
"""For a learner's page. `ctx.visit.learner` is theirs."""
