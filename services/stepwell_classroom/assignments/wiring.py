"""The calls, consumers and tasks of this package."""

from stepwell.runtime.messaging.gaps import repair_job
from stepwell.runtime.messaging.topics import TESTS
from stepwell.runtime.service import ServiceParts
from stepwell_classroom.assignments.editing import TeacherCalls
from stepwell_classroom.assignments.following import AttemptFollower, look_at_finished
from stepwell_classroom.assignments.learner_calls import LearnerCalls
from stepwell_classroom.assignments.lifecycle import AttemptLifecycle
from stepwell_classroom.context import Context


async def build(context: Context) -> ServiceParts:
    lifecycle = AttemptLifecycle(context)
    follower = AttemptFollower(context.store, lifecycle)
    teachers = ServiceParts(TeacherCalls(context, lifecycle, follower.due))
    learners = ServiceParts(
        LearnerCalls(context, lifecycle),
        follower.consumers,
        tasks=[follower.serve],
        cleanup_jobs=[repair_job(TESTS, look_at_finished)],
    )
    return ServiceParts.joined([teachers, learners])
