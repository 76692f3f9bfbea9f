"""A course's page of the platforms' courses that are tied to it: their class lists, and how their scores stand."""

from fastapi import APIRouter, Response
from grpc import StatusCode

from stepwell.client import CallError
from stepwell.v1 import platforms_pb2 as pb
from stepwell.v1.assignments_pb2 import GetAssignmentRequest, ListAssignmentsRequest
from stepwell.v1.classes_pb2 import ListTermsRequest
from stepwell_gateway.console.forms import form_error_message
from stepwell_gateway.console.page_context import InCourse, PageContext, redirect

router = APIRouter(prefix="/courses/{course:id}/platform")


@router.get("")
async def ties(ctx: InCourse) -> Response:
    return await _page(ctx)


async def _page(ctx: PageContext, error: str = "") -> Response:
    course = ctx.course.name
    found = await ctx.client.list_ties(pb.ListTiesRequest(course=course))
    terms = {term.id: term.name for term in (await ctx.client.list_terms(ListTermsRequest(course=course))).terms}
    assignments = {
        term: (await ctx.client.list_assignments(ListAssignmentsRequest(course=course, term_id=term))).assignments
        for term in {one.term_id for one in found.platform_courses}
    }
    hidden = {
        one
        for one in {column.assignment_id for column in found.line_items if not column.sent}
        if (await ctx.client.get_assignment(GetAssignmentRequest(course=course, assignment_id=one))).scores_hidden
    }
    shown = {"found": found, "terms": terms, "assignments": assignments, "hidden": hidden, "error": error}
    return await ctx.page("platforms/ties.html", 400 if error else 200, **shown)


@router.post("/ties/{their_id:id}/sync")
async def sync(ctx: InCourse, their_id: str) -> Response:
    request = pb.SyncPlatformCourseRequest(course=ctx.course.name, platform_course_id=their_id)
    await ctx.client.sync_platform_course(request)
    return redirect(ctx.url("platform"))


@router.post("/ties/{their_id:id}/columns/{assignment_id:id}")
async def add_column(ctx: InCourse, their_id: str, assignment_id: str) -> Response:
    request = pb.CreateLineItemRequest(course=ctx.course.name, platform_course_id=their_id, assignment_id=assignment_id)
    try:
        await ctx.client.create_line_item(request)
    except CallError as error:
        return await _page(ctx, form_error_message(error))
    return redirect(ctx.url("platform"))


@router.post("/columns/{column_id:id}/resend")
async def resend(ctx: InCourse, column_id: str) -> Response:
    await ctx.client.resend_scores(pb.ResendScoresRequest(course=ctx.course.name, line_item_id=column_id))
    return redirect(ctx.url("platform"))


@router.post("/columns/{column_id:id}/unlink")
async def unlink(ctx: InCourse, column_id: str) -> Response:
    await ctx.client.delete_line_item(pb.DeleteLineItemRequest(course=ctx.course.name, line_item_id=column_id))
    return redirect(ctx.url("platform"))


@router.get("/ties/{their_id:id}/untie")
async def confirm_untie(ctx: InCourse, their_id: str) -> Response:
    for one in (await ctx.client.list_ties(pb.ListTiesRequest(course=ctx.course.name))).platform_courses:
        if one.id == their_id:
            return await ctx.page("platforms/untie.html", one=one)
    raise CallError(StatusCode.NOT_FOUND, "That course of a platform is not tied to this one.")


@router.post("/ties/{their_id:id}/untie")
async def untie(ctx: InCourse, their_id: str) -> Response:
    request = pb.UntiePlatformCourseRequest(**ctx.request_fields(await ctx.form()), platform_course_id=their_id)
    await ctx.client.untie_platform_course(request)
    return redirect(ctx.url("platform"))
