"""The list of courses, a course's overview, and fitting or deleting a course."""

import asyncio

from fastapi import APIRouter, Response
from grpc import StatusCode

from stepwell.v1 import psychometrics_pb2 as psy
from stepwell.v1.evaluator_pb2 import GetQualityRequest
from stepwell_gateway.console.bank_cache import bank_cache
from stepwell_gateway.console.page_context import InCourse, SignedIn, redirect
from stepwell_gateway.console.paging import PAGE_SIZE, check_search
from stepwell_gateway.console.urls import url
from stepwell_gateway.errors import reply_or_none

_UNAVAILABLE = (StatusCode.NOT_FOUND, StatusCode.UNAVAILABLE, StatusCode.DEADLINE_EXCEEDED)

router = APIRouter()


@router.get("/")
async def courses(ctx: SignedIn, q: str = "", after: str = "") -> Response:
    # A search finds forks too, and so does a key that is only for some.
    request = psy.ListCoursesRequest(prefix=check_search(q), page_size=PAGE_SIZE, page_token=after)
    if not q and (ctx.key is None or ctx.key.is_for_all_courses):
        request.forked_from = ""
    return await ctx.page("courses/list.html", found=await ctx.client.list_courses(request), q=q, after=after)


@router.get("/courses/{course:id}")
async def overview(ctx: InCourse) -> Response:
    if not ctx.may("StreamContent"):
        return await ctx.page("courses/overview_deliver.html")
    client = ctx.client
    get_fit, get_quality = psy.GetFitRequest(course=ctx.course.name), GetQualityRequest(course=ctx.course.name)
    bank, fit, quality = await asyncio.gather(
        bank_cache(ctx).bank(ctx),
        reply_or_none(client.get_fit(get_fit), *_UNAVAILABLE) if ctx.may("GetFit") else asyncio.sleep(0),
        reply_or_none(client.get_quality(get_quality), *_UNAVAILABLE) if ctx.may("GetQuality") else asyncio.sleep(0),
    )
    is_fitting = fit is not None and fit.fit.status == psy.FIT_STATUS_RUNNING
    last = fit.fit if fit else None
    return await ctx.page("courses/overview.html", bank=bank, fit=last, is_fitting=is_fitting, quality=quality)


@router.post("/courses/{course:id}/fit")
async def fit(ctx: InCourse) -> Response:
    await ctx.client.start_fit(psy.StartFitRequest(**ctx.request_fields(await ctx.form())))
    return redirect(ctx.url() + "#model")


@router.get("/courses/{course:id}/delete")
async def confirm_deletion(ctx: InCourse) -> Response:
    ctx.backend.require("DeleteCourse")
    return await ctx.page("courses/delete.html", error="")


@router.post("/courses/{course:id}/delete")
async def delete(ctx: SignedIn, course: str) -> Response:
    fields = await ctx.form()
    ctx.backend.require("DeleteCourse", course)
    if fields.get("name", "").split() != course.split():
        ctx.course = (await ctx.client.get_course(psy.GetCourseRequest(course=course))).course
        return await ctx.page("courses/delete.html", 400, error="That is not the name of this course.")
    request = psy.DeleteCourseRequest(course=course, request_id=fields.get("request_id", ""))
    await reply_or_none(ctx.client.delete_course(request), StatusCode.NOT_FOUND)
    return redirect(url())
