"""Correcting an item's key or a learner's response, and the page of what a key's corrections have changed."""

import asyncio
import time
from collections.abc import Mapping

from fastapi import APIRouter, Response

from stepwell.client import CallError
from stepwell.client.convert.messages import content_message
from stepwell.course.content import Content
from stepwell.errors import InputError
from stepwell.runtime.jobs.signals import poll
from stepwell.v1 import cat_pb2 as cat
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell_gateway.console import forms
from stepwell_gateway.console.bank_cache import bank_cache
from stepwell_gateway.console.key_form import KeyForm
from stepwell_gateway.console.learner_names import names_of
from stepwell_gateway.console.page_context import InCourse, PageContext, redirect
from stepwell_gateway.console.paging import PAGE_SIZE
from stepwell_gateway.console.views.items import bank_item, item_page
from stepwell_gateway.console.views.learners import learner_page
from stepwell_gateway.errors import HttpError

_SETTLING_SECONDS = 3
"""For this long after a correction, its events may still be on their way to the tests."""

router = APIRouter(prefix="/courses/{course:id}")


@router.post("/items/{item:id}/key")
async def correct_key(ctx: InCourse, item: str, step: int = 0) -> Response:
    ctx.backend.require("EditCourse")
    fields, stored = await ctx.form(), bank_item(await bank_cache(ctx).bank_without_statistics(ctx), item).item
    try:
        corrected = await asyncio.to_thread(KeyForm.of(stored, step).corrected, fields)
        if corrected != stored:
            content = content_message(Content((corrected,)))
            await ctx.client.edit_course(psy.EditCourseRequest(**ctx.request_fields(fields), content=content))
        elif fields.get("revision") == str(ctx.course.revision):
            # With an earlier revision, the form has been sent twice.
            raise InputError("That is the key already, so nothing was changed.")
    except (InputError, CallError) as error:
        return await item_page(ctx, item, step, fields, forms.form_error_message(error))
    return redirect(ctx.url("items", item, "changes", corrected=int(time.time())))


@router.get("/items/{item:id}/changes")
async def changes(ctx: InCourse, item: str, corrected: int = 0, responses: str = "", tests: str = "") -> Response:
    """Show what corrections have changed. `corrected` is when one was just made, and the others are pages' tokens."""
    row = bank_item(await bank_cache(ctx).bank_without_statistics(ctx), item)
    course, size = ctx.course.name, PAGE_SIZE // 2
    rekeyed, rescored = psy.ListRekeyedResponsesResponse(), cat.ListRescoringsResponse()
    if not ctx.course.regrading:
        rekeyed, rescored = await asyncio.gather(
            ctx.client.list_rekeyed_responses(
                psy.ListRekeyedResponsesRequest(course=course, item=item, page_size=size, page_token=responses)
            ),
            ctx.client.list_rescorings(
                cat.ListRescoringsRequest(course=course, item=item, page_size=size, page_token=tests)
            ),
        )
    is_working = ctx.course.regrading or rescored.pending or corrected <= time.time() < corrected + _SETTLING_SECONDS
    names = await names_of(ctx, *(mark.learner for mark in rekeyed.marks), *(test.learner for test in rescored.tests))
    shown = {
        "rekeyed": rekeyed,
        "rescored": rescored,
        "pages": {"responses": responses, "tests": tests},
        "names": names,
    }
    return await ctx.page("items/changes.html", item=row.item, corrected=corrected, is_working=is_working, **shown)


@router.post("/learners/{learner:id}/responses")
async def correct_response(ctx: InCourse, learner: str, after: str = "", test: str = "") -> Response:
    """Void, restore or regrade a response, and go back to the learner's page or to the result of this `test`."""
    ctx.backend.require("CorrectResponse")
    fields = await ctx.form()
    try:
        await ctx.client.correct_response(_correction(ctx, fields))
    except (InputError, CallError) as error:
        return await learner_page(ctx, learner, after, fields, forms.form_error_message(error))
    if not test:
        return redirect(ctx.url("learners", learner, after=after, corrected=fields["response_id"]) + "#corrected")
    await poll(
        lambda: ctx.client.get_test(cat.GetTestRequest(course=ctx.course.name, test_id=test)),
        lambda reply: str(reply.test.version) != fields.get("version"),
        _SETTLING_SECONDS,
    )
    return redirect(ctx.url("tests", test))


def _correction(ctx: PageContext, fields: Mapping[str, str]) -> psy.CorrectResponseRequest:
    request = psy.CorrectResponseRequest(**ctx.request_fields(fields), response_id=fields.get("response_id", ""))
    match fields.get("do"):
        case "void" | "restore" as action:
            request.voided = action == "void"
        case "regrade":
            if (percent := forms.number_field(fields, "mark")) is None or not 0 <= percent <= 100:
                raise InputError("Give the mark as a percentage, from 0 to 100.")
            request.score = percent / 100
        case _:
            raise HttpError(400, "The form must say whether to void, restore or regrade.")
    return request
