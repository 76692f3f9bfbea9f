"""The pages that list, show, export and erase learners."""

import asyncio
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, Response
from grpc import StatusCode

from stepwell.client.learner_export import export_learner, export_text
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell.v1.cat_pb2 import GetExtraTimeRequest, ListTestsRequest
from stepwell.v1.classes_pb2 import GetMemberRequest, ListTermsRequest
from stepwell.v1.paths_pb2 import ListPathsRequest
from stepwell.v1.tutor_pb2 import ListDialoguesRequest
from stepwell_gateway.console.forms import RECENT_SESSIONS
from stepwell_gateway.console.page_context import InCourse, PageContext, redirect
from stepwell_gateway.console.paging import PAGE_SIZE
from stepwell_gateway.errors import HttpError, reply_or_none

_ORDERS = {
    "": psy.LEARNER_ORDER_UNSPECIFIED,
    "ability": psy.LEARNER_ORDER_ABILITY,
    "mastery": psy.LEARNER_ORDER_MASTERY,
    "responses": psy.LEARNER_ORDER_RESPONSES,
    "activity": psy.LEARNER_ORDER_LAST_RESPONSE,
}

router = APIRouter()


async def _sessions(ctx: PageContext, learner: str, count: int) -> dict[str, Any]:
    """Return up to `count` of the learner's latest sessions of each kind."""
    client, course = ctx.client, ctx.course.name
    tests, paths, dialogues = await asyncio.gather(
        client.list_tests(ListTestsRequest(course=course, learner=learner, page_size=count)),
        client.list_paths(ListPathsRequest(course=course, learner=learner, page_size=count)),
        client.list_dialogues(ListDialoguesRequest(course=course, learner=learner, page_size=count)),
    )
    return {"tests": tests.tests, "paths": paths.paths, "dialogues": dialogues.dialogues}


async def is_known_learner(ctx: PageContext, learner: str) -> bool:
    """Return whether the learner has a response, a session, a class or extra time that the key may see."""
    client, course = ctx.client, ctx.course.name
    request = psy.GetLearnerRequest(course=course, learner=learner, mastery_only=True, tell_erasure=True)
    if (state := await client.get_learner(request)).responses:
        return True
    # The other services may have yet to hear of an erasure.
    starts = [session.started for kind in (await _sessions(ctx, learner, 1)).values() for session in kind]
    if any(start.ToMicroseconds() > state.erased.ToMicroseconds() for start in starts):
        return True
    if not ctx.may("GetExtraTime"):
        return False
    extra = (await client.get_extra_time(GetExtraTimeRequest(course=course, learner=learner))).extra_time
    return bool(extra.percent or extra.seconds) or await _is_in_a_class(ctx, learner)


async def _is_in_a_class(ctx: PageContext, learner: str) -> bool:
    for term in (await ctx.client.list_terms(ListTermsRequest(course=ctx.course.name))).terms:
        asking = GetMemberRequest(course=term.course, term_id=term.id, learner=learner)
        if await reply_or_none(ctx.client.get_member(asking), StatusCode.NOT_FOUND):
            return True
    return False


async def _require_known_learner(ctx: PageContext, learner: str) -> None:
    if not await is_known_learner(ctx, learner):
        raise HttpError(404, f"The course has no learner {learner[:200]!r}.")


@router.get("/courses/{course:id}/learners")
async def learners(
    ctx: InCourse, q: str = "", sort: str = "", down: bool = False, after: str = "", erased: bool = False
) -> Response:
    sort = sort if sort in _ORDERS else ""
    request = psy.ListLearnersRequest(
        course=ctx.course.name,
        search=q.strip(),
        order=_ORDERS[sort],
        descending=down,
        estimates=True,
        page_size=PAGE_SIZE,
        page_token=after,
    )
    found = await ctx.client.list_learners(request)
    return await ctx.page("learners/list.html", found=found, q=q, sort=sort, down=down, after=after, erased=erased)


@router.get("/courses/{course:id}/learners/{learner:id}")
async def learner(ctx: InCourse, learner: str, after: str = "", corrected: str = "") -> Response:
    return await learner_page(ctx, learner, after, {"response_id": corrected}, "")


async def learner_page(ctx: PageContext, learner: str, after: str, sent: Mapping[str, str], error: str) -> Response:
    """Return a learner's page. `sent` has the fields of a response's correction, and `error` why it was refused."""
    await _require_known_learner(ctx, learner)
    client, course = ctx.client, ctx.course.name
    responses = psy.ListResponsesRequest(course=course, learner=learner, page_size=PAGE_SIZE // 2, page_token=after)
    state, history, sessions = await asyncio.gather(
        client.get_learner(psy.GetLearnerRequest(course=course, learner=learner)),
        client.list_responses(responses) if ctx.may("ListResponses") else asyncio.sleep(0),
        _sessions(ctx, learner, RECENT_SESSIONS),
    )
    by_concept = {one.concept: one for one in state.mastery}
    shown = {"state": state, "due": [by_concept[concept] for concept in state.due], "history": history}
    shown |= {"after": after, "sessions": sessions, "sent": sent, "error": error}
    return await ctx.page("learners/one.html", 400 if error else 200, learner=learner, **shown)


@router.get("/courses/{course:id}/learners/{learner:id}/export")
async def export(ctx: InCourse, learner: str) -> Response:
    ctx.backend.require("ListResponses")
    await _require_known_learner(ctx, learner)
    document = await export_learner(ctx.client, ctx.course.name, learner)
    text = await asyncio.to_thread(export_text, document)
    disposition = f"attachment; filename*=UTF-8''learner-{quote(learner, safe='')}.json"
    return Response(text, media_type="application/json", headers={"Content-Disposition": disposition})


@router.get("/courses/{course:id}/learners/{learner:id}/erase")
async def confirm_erasure(ctx: InCourse, learner: str) -> Response:
    return await _erase_page(ctx, learner, "")


async def _erase_page(ctx: PageContext, learner: str, error: str) -> Response:
    ctx.backend.require("EraseLearner")
    await _require_known_learner(ctx, learner)
    return await ctx.page("learners/erase.html", 400 if error else 200, learner=learner, error=error)


@router.post("/courses/{course:id}/learners/{learner:id}/erase")
async def erase(ctx: InCourse, learner: str) -> Response:
    ctx.backend.require("EraseLearner")
    fields = await ctx.form()
    if fields.get("sure") != "yes":
        return await _erase_page(ctx, learner, "Tick the box to confirm.")
    request = psy.EraseLearnerRequest(learner=learner, **ctx.request_fields(fields))
    await ctx.client.erase_learner(request)
    return redirect(ctx.url("learners", erased="true"))
