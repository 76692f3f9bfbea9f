"""The pages that list a term's assignments, and show one's results and one attempt."""

import asyncio
import time
from collections.abc import Sequence
from typing import Literal

from fastapi import APIRouter, Response
from grpc import StatusCode

from stepwell.v1 import assignments_pb2 as pb
from stepwell.v1 import classes_pb2 as classes
from stepwell.v1.deliveries_pb2 import ListDeliveriesRequest, ListDeliveriesResponse
from stepwell_gateway.console.page_context import InCourse, PageContext, redirect
from stepwell_gateway.console.paging import PAGE_SIZE
from stepwell_gateway.errors import HttpError, reply_or_none

router = APIRouter(prefix="/courses/{course:id}/assignments")

_ATTEMPT = "/{assignment_id:id}/learners/{learner:id}"


async def chosen_term(ctx: PageContext, term_id: str) -> tuple[Sequence[classes.Term], classes.Term]:
    """Return the course's terms, and the one named. By default that is the visit's, or else the current one."""
    terms = (await ctx.client.list_terms(classes.ListTermsRequest(course=ctx.course.name))).terms
    wanted = term_id or ctx.visit.term_id or terms[0].id
    if (term := next((one for one in terms if one.id == wanted), None)) is None:
        raise HttpError(404, "The course has no such term.")
    return terms, term


async def read_assignment(ctx: PageContext, assignment_id: str) -> pb.GetAssignmentResponse:
    return await ctx.client.get_assignment(pb.GetAssignmentRequest(course=ctx.course.name, assignment_id=assignment_id))


@router.get("")
async def assignments(ctx: InCourse, term: str = "", deleted: bool = False) -> Response:
    terms, chosen = await chosen_term(ctx, term)
    found = await ctx.client.list_assignments(pb.ListAssignmentsRequest(course=ctx.course.name, term_id=chosen.id))
    shown = {"terms": terms, "term": chosen, "found": found, "deleted": deleted, "now": time.time()}
    return await ctx.page("assignments/list.html", **shown)


@router.get("/{assignment_id:id}")
async def results(
    ctx: InCourse,
    assignment_id: str,
    q: str = "",
    sort: Literal["name", "score"] = "name",
    down: bool = False,
    after: str = "",
    saved: bool = False,
) -> Response:
    found = await read_assignment(ctx, assignment_id)
    groups = found.assignment.groups
    request = classes.GetGradebookRequest(
        course=ctx.course.name,
        term_id=found.assignment.term_id,
        group=groups[0] if len(groups) == 1 else "",
        search=q,
        sort=assignment_id if sort == "score" else "name",
        descending=down,
        page_size=PAGE_SIZE,
        page_token=after,
    )
    book = await ctx.client.get_gradebook(request)
    places = [place for place, column in enumerate(book.columns) if column.assignment_id == assignment_id]
    cells = [(row.member, row.cells[place]) for row in book.rows for place in places]
    rows = [(member, cell) for member, cell in cells if cell.HasField("grade") or not cell.not_set]
    sent, backlog = await asyncio.gather(
        _deliveries(ctx, assignment_id, [member.learner for member, _ in rows]), _deliveries(ctx, assignment_id, [])
    )
    return await ctx.page(
        "assignments/results.html",
        found=found,
        rows=rows,
        sent={one.learner: one for one in sent.deliveries},
        backlog=backlog,
        query={"q": q, "sort": sort, "down": "true" if down else None},
        after=after,
        next_page=book.next_page_token,
        saved=saved,
        now=time.time(),
    )


async def _deliveries(ctx: PageContext, assignment_id: str, learners: Sequence[str]) -> ListDeliveriesResponse:
    """Return how it stands with these learners' scores, or with no learners, just how many wait or have failed."""
    request = ListDeliveriesRequest(course=ctx.course.name, kind="score", subject=assignment_id, learners=learners)
    request.page_size = len(learners) or 1
    return await ctx.client.list_deliveries(request)


@router.get(_ATTEMPT)
async def attempt(ctx: InCourse, assignment_id: str, learner: str, number: int = 0) -> Response:
    if not 0 <= number < 2**31:
        raise HttpError(404, "There is no such attempt.")
    course, client = ctx.course.name, ctx.client
    assignment = (await read_assignment(ctx, assignment_id)).assignment
    request = pb.GetAttemptRequest(
        course=course, assignment_id=assignment_id, learner=learner, number=number, whole=True
    )
    asking = classes.GetMemberRequest(course=course, term_id=assignment.term_id, learner=learner)
    details, member, sent = await asyncio.gather(
        client.get_attempt(request),
        reply_or_none(client.get_member(asking), StatusCode.NOT_FOUND),
        _deliveries(ctx, assignment_id, [learner]),
    )
    name = (member and member.member.name) or learner
    return await ctx.page("assignments/attempt.html", details=details, name=name, sent=sent.deliveries)


@router.post(_ATTEMPT + "/attempts/{number:int}/end")
async def end_attempt(ctx: InCourse, assignment_id: str, learner: str, number: int) -> Response:
    if number >= 2**31:
        raise HttpError(404, "There is no such attempt.")
    given = ctx.request_fields(await ctx.form())
    await ctx.client.end_attempt(
        pb.EndAttemptRequest(**given, assignment_id=assignment_id, learner=learner, number=number)
    )
    return redirect(ctx.url("assignments", assignment_id, "learners", learner, number=number))
