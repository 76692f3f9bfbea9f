"""The page that gives a learner extra time in timed tests."""

from collections.abc import Mapping

from fastapi import APIRouter, Response

from stepwell.client import CallError
from stepwell.errors import InputError
from stepwell.v1 import cat_pb2 as cat
from stepwell_gateway.console.forms import form_error_message, if_valid, integer_field, minutes_field
from stepwell_gateway.console.known_learners import is_known_learner, learner_meant
from stepwell_gateway.console.learner_names import names_of
from stepwell_gateway.console.page_context import InCourse, PageContext, redirect

router = APIRouter(prefix="/courses/{course:id}/extra-time")


@router.get("")
async def form(ctx: InCourse, learner: str = "", saved: bool = False) -> Response:
    ctx.backend.require("GetExtraTime")
    return await _form_page(ctx, learner.strip(), {}, "", saved=saved)


async def _form_page(
    ctx: PageContext, learner: str, given: Mapping[str, str], error: str, *, saved: bool = False
) -> Response:
    query = cat.GetExtraTimeRequest(course=ctx.course.name, learner=learner)
    extra = (await ctx.client.get_extra_time(query)).extra_time if learner else cat.ExtraTime()
    fields = {"learner": learner, "percent": extra.percent, "minutes": f"{extra.seconds / 60:g}", **given}
    is_known = learner and await is_known_learner(ctx, learner)
    names = await names_of(ctx, learner)
    shown = {"learner": learner, "is_known": is_known, "extra": extra, "form": fields, "names": names}
    return await ctx.page("tests/extra_time.html", 400 if error else 200, error=error, saved=saved, **shown)


@router.post("")
async def save(ctx: InCourse) -> Response:
    fields = await ctx.form()
    learner = fields.get("learner", "").strip()
    try:
        learner = await learner_meant(ctx, learner)
        if fields.get("do") == "show":
            return redirect(ctx.url("extra-time", learner=learner))
        seconds = minutes_field(fields, "minutes", "extra time") or 0
        percent = integer_field(fields, "percent", "percent of extra time") if fields.get("percent") else 0
        extra = cat.ExtraTime(percent=percent, seconds=seconds)
        request = cat.SetExtraTimeRequest(**ctx.request_fields(fields), learner=learner, extra_time=extra)
        await ctx.client.set_extra_time(request)
    except (InputError, CallError) as error:
        return await _form_page(ctx, if_valid(learner), fields, form_error_message(error))
    return redirect(ctx.url("extra-time", learner=learner, saved="true"))
