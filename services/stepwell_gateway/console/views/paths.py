"""The pages of a practice path."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial

from fastapi import APIRouter, Response

from stepwell.client import CallError
from stepwell.client.wording.outcomes import INTERACTIVE_TIMEOUT
from stepwell.course.items import Item
from stepwell.course.overlaps import Overlaps
from stepwell.errors import InputError
from stepwell.v1 import paths_pb2 as paths
from stepwell.v1.cat_pb2 import ListOpenItemsRequest
from stepwell_gateway.console import forms
from stepwell_gateway.console.bank_cache import bank_cache
from stepwell_gateway.console.known_learners import learner_meant
from stepwell_gateway.console.learner_names import names_of
from stepwell_gateway.console.page_context import InCourse, PageContext, redirect

_PREVIEW_LENGTH = 5
_OPEN_ITEMS_TIMEOUT_SECONDS = 1.0

router = APIRouter(prefix="/courses/{course:id}/paths")


@router.get("")
async def form(ctx: InCourse, learner: str = "", goal: str = "", policy: str = "default") -> Response:
    return await _start_page(ctx, learner.strip(), goal, policy, "")


async def _start_page(ctx: PageContext, typed_learner: str, goal: str, policy: str, error: str) -> Response:
    client, course, learner = ctx.client, ctx.course.name, forms.if_valid(typed_learner)
    theirs = paths.ListPathsRequest(course=course, learner=learner, page_size=forms.RECENT_SESSIONS)
    offered, methods = await asyncio.gather(
        client.list_goals(
            paths.ListGoalsRequest(course=course, **forms.learner_fields(learner)), within=INTERACTIVE_TIMEOUT
        ),
        client.list_policies(paths.ListPoliciesRequest()),
    )
    shown = {
        "goals": sorted(offered.goals, key=lambda one: one.concept != goal),
        "recent": (await client.list_paths(theirs)).paths if learner else [],
        "policies": methods.policies,
        "policy": policy,
        "typed_learner": typed_learner,
        "names": await names_of(ctx, learner),
    }
    return await ctx.page("paths/start.html", 400 if error else 200, learner=learner, error=error, **shown)


@router.post("")
async def start(ctx: InCourse) -> Response:
    fields = await ctx.form()
    learner, goal, policy = fields.get("learner", "").strip(), fields.get("goal", ""), fields.get("policy", "")
    review = fields.get("do") == "review"
    settings = paths.PathSettings(goals=[] if review else [goal], review=review, policy=policy)
    try:
        learner = await learner_meant(ctx, learner)
        if fields.get("do") == "show":
            return redirect(ctx.url("paths", learner=learner, policy=policy))
        whose = ctx.request_fields(fields) | forms.learner_fields(learner)
        request = paths.StartPathRequest(**whose, settings=settings)
        path = (await ctx.client.start_path(request, within=INTERACTIVE_TIMEOUT)).path
    except (InputError, CallError) as error:
        return await _start_page(ctx, learner, goal, policy, forms.form_error_message(error))
    return await _advance(ctx, path.id)


async def _advance(ctx: PageContext, path_id: str, *left_out: str) -> Response:
    request = paths.NextExerciseRequest(course=ctx.course.name, path_id=path_id, exclude=left_out)
    await ctx.client.next_exercise(request, within=INTERACTIVE_TIMEOUT)
    return redirect(ctx.url("paths", path_id))


@router.get("/{path_id:id}")
async def show(ctx: InCourse, path_id: str) -> Response:
    return await _path_page(ctx, path_id, {}, "")


async def _path_page(ctx: PageContext, path_id: str, given: Mapping[str, str], error: str) -> Response:
    client, course = ctx.client, ctx.course.name
    path = (await client.get_path(paths.GetPathRequest(course=course, path_id=path_id))).path
    preview = paths.PreviewPathRequest(course=course, path_id=path_id, length=_PREVIEW_LENGTH + 1)
    ahead, missed = await client.preview_path(preview), await _missed_item(ctx, path)
    shown = {"path": path, "ahead": ahead, "last": missed, "typed": forms.rejected_reply(given, path.version)}
    names = await names_of(ctx, path.learner)
    return await ctx.page("paths/one.html", 400 if error else 200, error=error, names=names, **shown)


async def _missed_item(ctx: PageContext, path: paths.Path) -> Item | None:
    """Return the item that just missed full marks, unless the key may not read content, or its answer is withheld."""
    if not path.done or path.done[-1].item == path.exercise.item or not ctx.may("StreamContent"):
        return None
    last, bank = path.done[-1], await bank_cache(ctx).bank(ctx)
    if last.score == 1 or last.item not in bank.items:
        return None
    try:
        query = ListOpenItemsRequest(course=path.course, learner=path.learner, showing=[last.item])
        asking = partial(ctx.client.list_open_items, query, within=_OPEN_ITEMS_TIMEOUT_SECONDS)
        in_tests: Sequence[str] = (await asking()).items if path.learner else ()
    except CallError:
        return None

    def is_withheld() -> bool:
        is_open = bool(in_tests) and last.item in Overlaps(bank.content.items).giving_away(in_tests)
        return is_open or last.item in bank.model.exam_items

    return None if await asyncio.to_thread(is_withheld) else bank.items[last.item].item


@router.post("/{path_id:id}")
async def answer(ctx: InCourse, path_id: str) -> Response:
    fields, client = await ctx.form(), ctx.client
    try:
        match fields.get("do"):
            case "end":
                await client.end_path(paths.EndPathRequest(**ctx.request_fields(fields), path_id=path_id))
            case "another":
                return await _advance(ctx, path_id, fields.get("item", ""))
            case "next":
                pass
            case _:
                request = paths.AnswerExerciseRequest(
                    **ctx.request_fields(fields),
                    path_id=path_id,
                    version=forms.integer_field(fields, "version"),
                    answer=forms.answer_from_form(fields),
                )
                await client.answer_exercise(request)
        return await _advance(ctx, path_id)
    except (InputError, CallError) as error:
        return await _path_page(ctx, path_id, fields, forms.form_error_message(error))
