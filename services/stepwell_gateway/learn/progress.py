"""What a learner may know of their own progress. A test counts in it only once they may see its marks."""

from collections.abc import Iterable, Sequence

from stepwell.v1.assignments_pb2 import LearnerAssignment
from stepwell.v1.psychometrics_pb2 import GetLearnerRequest, GetLearnerResponse
from stepwell.v1.response_pb2 import ReleasedTests
from stepwell_gateway.console.page_context import PageContext


def released_tests(assignments: Iterable[LearnerAssignment]) -> ReleasedTests:
    """Return the finished tests whose marks the learner may see."""
    attempts = (attempt for one in assignments if one.shows_marks for attempt in one.attempts)
    return ReleasedTests(ids=[one.test_id for one in attempts if one.test_id and one.HasField("finished")])


def held_back(assignments: Sequence[LearnerAssignment]) -> list[LearnerAssignment]:
    """Return the assignments in which the learner has answers whose marks they may not see."""
    released = {"", *released_tests(assignments).ids}
    return [one for one in assignments if any(attempt.test_id not in released for attempt in one.attempts)]


async def released_mastery(
    ctx: PageContext, assignments: Iterable[LearnerAssignment], after: Iterable[str] = ()
) -> GetLearnerResponse:
    request = GetLearnerRequest(
        course=ctx.course.name,
        learner=ctx.visit.learner,
        after=after,
        mastery_only=True,
        only_tests=released_tests(assignments),
    )
    return await ctx.client.get_learner(request)
