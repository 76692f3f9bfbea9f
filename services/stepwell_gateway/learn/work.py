"""The learner's own assignments and attempts, as an address names them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, TypeAlias

from fastapi import Depends, Response

from stepwell.v1 import assignments_pb2 as classroom
from stepwell_gateway.console.page_context import AsLearner, PageContext, redirect
from stepwell_gateway.console.urls import url
from stepwell_gateway.errors import HttpError

ASSIGNMENT = "/learn/assignments/{assignment_id:id}"
ATTEMPT = f"{ASSIGNMENT}/attempts/{{number:int}}"


@dataclass(frozen=True)
class OwnAttempt:
    """One of the learner's attempts. It is `run` in templates."""

    ctx: PageContext
    assignment: classroom.LearnerAssignment
    attempt: classroom.AssignmentAttempt

    @property
    def is_finished(self) -> bool:
        return self.attempt.HasField("finished")

    def url(self, *parts: object, **query: object) -> str:
        return url("learn", "assignments", self.assignment.id, "attempts", self.attempt.number, *parts, **query)

    async def details(self) -> classroom.GetAttemptResponse:
        """Return the attempt brought up to date, with what the learner may see of it."""
        ctx, assignment_id = self.ctx, self.assignment.id
        request = classroom.GetAttemptRequest(
            course=ctx.course.name, assignment_id=assignment_id, learner=ctx.visit.learner, number=self.attempt.number
        )
        return await ctx.client.get_attempt(request)

    def as_in(self, details: classroom.GetAttemptResponse) -> "OwnAttempt":
        return OwnAttempt(self.ctx, details.assignment, details.attempt)


def go_on(address: str) -> Response:
    """Redirect to a page, with the focus on what is new there. Unlike `autofocus`, that works in a frame."""
    return redirect(f"{address}#now")


async def own_assignments(ctx: PageContext) -> Sequence[classroom.LearnerAssignment]:
    request = classroom.ListLearnerAssignmentsRequest(
        course=ctx.course.name, learner=ctx.visit.learner, term_id=ctx.visit.term_id or None
    )
    return (await ctx.client.list_learner_assignments(request)).assignments


async def own_assignment(ctx: AsLearner) -> classroom.LearnerAssignment:
    request = classroom.GetLearnerAssignmentRequest(
        course=ctx.course.name, learner=ctx.visit.learner, assignment_id=ctx.request.path_params["assignment_id"]
    )
    return (await ctx.client.get_learner_assignment(request)).assignment


InAssignment: TypeAlias = Annotated[classroom.LearnerAssignment, Depends(own_assignment)]
"""For a route under `ASSIGNMENT`."""


async def _own_attempt(ctx: AsLearner, assignment: InAssignment) -> OwnAttempt:
    for attempt in assignment.attempts:
        if attempt.number == ctx.request.path_params["number"]:
            return OwnAttempt(ctx, assignment, attempt)
    raise HttpError(404, "There is no such attempt.")


InAttempt: TypeAlias = Annotated[OwnAttempt, Depends(_own_attempt)]
"""For a route under `ATTEMPT`."""
