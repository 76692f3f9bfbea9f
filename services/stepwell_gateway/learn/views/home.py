"""The first page, with the learner's work and what is due for review, and the page of their progress."""

from fastapi import APIRouter, Response
from grpc import StatusCode

from stepwell.v1.paths_pb2 import ListGoalsRequest
from stepwell_gateway.console.page_context import AsLearner
from stepwell_gateway.errors import reply_or_none
from stepwell_gateway.learn.progress import held_back, released_mastery, released_tests
from stepwell_gateway.learn.work import own_assignments

_REVIEW_WAIT_SECONDS = 3.0

router = APIRouter(prefix="/learn")


@router.get("")
async def home(ctx: AsLearner) -> Response:
    assignments = await own_assignments(ctx)
    request = ListGoalsRequest(
        course=ctx.course.name, learner=ctx.visit.learner, only_tests=released_tests(assignments)
    )
    # A learner must be able to reach a test while practice is down.
    listing = ctx.client.list_goals(request, within=_REVIEW_WAIT_SECONDS)
    found = await reply_or_none(
        listing, StatusCode.UNAVAILABLE, StatusCode.DEADLINE_EXCEEDED, StatusCode.RESOURCE_EXHAUSTED
    )
    due = found and [goal.concept for goal in found.goals if goal.due]
    return await ctx.page("learn/home.html", assignments=assignments, due=due, held=held_back(assignments))


@router.get("/progress")
async def progress(ctx: AsLearner) -> Response:
    assignments = await own_assignments(ctx)
    learner = await released_mastery(ctx, assignments)
    return await ctx.page("learn/progress.html", mastery=learner.mastery, held=held_back(assignments))
