"""The pages that list, show, export and erase learners."""

import asyncio
from collections.abc import Mapping
from urllib.parse import quote

from fastapi import APIRouter, Response

from stepwell.client.learner_export import export_learner, export_text
from stepwell.lti.people import is_made_up
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell_gateway.console.forms import RECENT_SESSIONS
from stepwell_gateway.console.known_learners import is_known_learner, latest_sessions
from stepwell_gateway.console.learner_names import names_of, search_names
from stepwell_gateway.console.page_context import InCourse, PageContext, redirect
from stepwell_gateway.console.paging import PAGE_SIZE
from stepwell_gateway.errors import HttpError

_ORDERS = {
    "": psy.LEARNER_ORDER_UNSPECIFIED,
    "ability": psy.LEARNER_ORDER_ABILITY,
    "mastery": psy.LEARNER_ORDER_MASTERY,
    "responses": psy.LEARNER_ORDER_RESPONSES,
    "activity": psy.LEARNER_ORDER_LAST_RESPONSE,
}

router = APIRouter()


async def _require_known_learner(ctx: PageContext, learner: str) -> None:
    if not await is_known_learner(ctx, learner):
        raise HttpError(404, f"The course has no learner {learner[:200]!r}.")


@router.get("/courses/{course:id}/learners")
async def learners(
    ctx: InCourse, q: str = "", sort: str = "", down: bool = False, after: str = "", erased: bool = False
) -> Response:
    sort = sort if sort in _ORDERS else ""
    named = await search_names(ctx, q.strip())
    request = psy.ListLearnersRequest(
        course=ctx.course.name,
        search=q.strip(),
        also_found=sorted(named),
        order=_ORDERS[sort],
        descending=down,
        estimates=True,
        page_size=PAGE_SIZE,
        page_token=after,
    )
    found = await ctx.client.list_learners(request)
    names = await names_of(ctx, *(one.id for one in found.learners))
    # Short names such as "Ed" turn up by chance in made-up ids.
    by_chance = {learner for learner in names if request.search and is_made_up(learner) and learner not in named}
    shown = {"rows": [one for one in found.learners if one.id not in by_chance], "names": names, "erased": erased}
    return await ctx.page("learners/list.html", found=found, q=q, sort=sort, down=down, after=after, **shown)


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
        latest_sessions(ctx, learner, RECENT_SESSIONS),
    )
    by_concept = {one.concept: one for one in state.mastery}
    shown = {"state": state, "due": [by_concept[concept] for concept in state.due], "history": history}
    shown |= {"after": after, "sessions": sessions, "sent": sent, "error": error, "names": await names_of(ctx, learner)}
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
    names = await names_of(ctx, learner)
    return await ctx.page("learners/erase.html", 400 if error else 200, learner=learner, names=names, error=error)


@router.post("/courses/{course:id}/learners/{learner:id}/erase")
async def erase(ctx: InCourse, learner: str) -> Response:
    ctx.backend.require("EraseLearner")
    fields = await ctx.form()
    if fields.get("sure") != "yes":
        return await _erase_page(ctx, learner, "Tick the box to confirm.")
    request = psy.EraseLearnerRequest(learner=learner, **ctx.request_fields(fields))
    await ctx.client.erase_learner(request)
    return redirect(ctx.url("learners", erased="true"))
