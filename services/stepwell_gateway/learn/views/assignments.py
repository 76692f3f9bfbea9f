"""An assignment's page, from which the learner starts an attempt or goes on with one."""

from collections.abc import Mapping

from fastapi import APIRouter, Response
from grpc import StatusCode

from stepwell.client import CallError
from stepwell.client.wording.outcomes import INTERACTIVE_TIMEOUT
from stepwell.v1 import assignments_pb2 as classroom
from stepwell_gateway.console.page_context import AsLearner, PageContext
from stepwell_gateway.learn.progress import held_back
from stepwell_gateway.learn.replies import WITHHELD, Form
from stepwell_gateway.learn.work import ASSIGNMENT, InAssignment, OwnAttempt, go_on, own_assignment, own_assignments

_REFUSALS = StatusCode.FAILED_PRECONDITION, StatusCode.INVALID_ARGUMENT, StatusCode.ALREADY_EXISTS
_STARTABLE = classroom.ASSIGNMENT_STATE_OPEN, classroom.ASSIGNMENT_STATE_IN_PROGRESS

router = APIRouter(prefix=ASSIGNMENT)


@router.get("")
async def show(ctx: AsLearner, assignment: InAssignment) -> Response:
    return await _page(ctx, assignment, "")


async def _page(ctx: PageContext, assignment: classroom.LearnerAssignment, error: str) -> Response:
    is_practice = assignment.kind == classroom.ASSIGNMENT_KIND_PRACTICE
    held = held_back(await own_assignments(ctx)) if is_practice else []
    return await ctx.page("learn/assignment.html", 409 if error else 200, assignment=assignment, held=held, error=error)


@router.post("")
async def start(ctx: AsLearner, assignment: InAssignment, form: Form) -> Response:
    """Start or resume the attempt that the form names. If that has finished since, show it, and use up no other."""
    named = next((one for one in assignment.attempts if str(one.number) == form.get("attempt")), None)
    if named and named.HasField("finished"):
        return go_on(OwnAttempt(ctx, assignment, named).url())
    request = classroom.StartAttemptRequest(
        **ctx.request_fields(form), assignment_id=assignment.id, learner=ctx.visit.learner, item=_problem(named, form)
    )
    try:
        reply = await ctx.client.start_attempt(request, within=INTERACTIVE_TIMEOUT)
    except CallError as error:
        if error.code not in _REFUSALS:
            raise
        assignment = await own_assignment(ctx)
        return await _page(ctx, assignment, await _why_not(ctx, assignment))
    run = OwnAttempt(ctx, assignment, reply.attempt)
    dialogues = [problem.dialogue_id for problem in reply.attempt.problems]
    return go_on(run.url("problems", dialogues.index(reply.dialogue_id) + 1) if reply.dialogue_id else run.url())


def _problem(attempt: classroom.AssignmentAttempt | None, form: Mapping[str, str]) -> str | None:
    """Return the item of the problem that the form names by its place."""
    places = enumerate(attempt.problems if attempt else (), 1)
    return next((problem.item for place, problem in places if str(place) == form.get("problem")), None)


async def _why_not(ctx: PageContext, assignment: classroom.LearnerAssignment) -> str:
    if assignment.state not in _STARTABLE:
        return "You cannot start this now."
    is_in_test = any(
        one.kind == classroom.ASSIGNMENT_KIND_TEST and one.state == classroom.ASSIGNMENT_STATE_IN_PROGRESS
        for one in await own_assignments(ctx)
    )
    if is_in_test and assignment.kind != classroom.ASSIGNMENT_KIND_TEST:
        return WITHHELD
    return "This could not be started. Try again, and if it keeps happening, tell your teacher."
