"""Short ways to set assignments and to attempt them."""

import time
from datetime import UTC, datetime

from stepwell.v1 import assignments_pb2 as pb
from stepwell.v1 import cat_pb2 as cat
from stepwell.v1.classes_pb2 import AddMembersRequest
from tests.support.calls import answer, eventually

ONLY_SUMS = {"max_items": 3, "exclude": ["stepped", "choice"]}


def from_now(seconds):
    return datetime.fromtimestamp(time.time() + seconds, UTC)


async def enrol(client, course, *learners, **member):
    members = [{"learner": learner, **member} for learner in learners]
    await client.add_members(AddMembersRequest(course=course, members=members))


async def assign(client, course, **fields):
    """By default, a test of three questions such as "Type 104."."""
    work = {} if fields.keys() & {"test", "practice", "problems"} else {"test": ONLY_SUMS}
    request = pb.CreateAssignmentRequest(course=course, assignment={"name": "Quiz", **work, **fields})
    return (await client.create_assignment(request)).assignment


async def change(client, assignment, **fields):
    request = pb.UpdateAssignmentRequest(course=assignment.course, assignment_id=assignment.id, assignment=assignment)
    for name in fields:
        request.assignment.ClearField(name)
    request.assignment.MergeFrom(pb.Assignment(**fields))
    return (await client.update_assignment(request)).assignment


def of(assignment, learner="ann"):
    return {"course": assignment.course, "assignment_id": assignment.id, "learner": learner}


async def start(client, assignment, learner="ann", **more):
    return await client.start_attempt(pb.StartAttemptRequest(**of(assignment, learner), **more), within=120)


async def attempt_at(client, assignment, learner="ann", **more):
    return await client.get_attempt(pb.GetAttemptRequest(**of(assignment, learner), **more))


async def started_test(client, assignment, learner="ann"):
    request = cat.GetTestRequest(
        course=assignment.course, test_id=(await start(client, assignment, learner)).attempt.test_id
    )
    return (await client.get_test(request)).test


def right_reply(question):
    return question.text.removeprefix("Type ").rstrip(".")


async def sit(client, assignment, learner="ann", *, well=True):
    """The finished test of a new attempt."""
    test = await started_test(client, assignment, learner)
    while not test.stop_reason:
        test = await answer(client, test, reply=right_reply(test.question) if well else "0")
    return test


async def grades_of(client, assignment):
    """As they are stored: this call brings no attempt up to date."""
    request = pb.ListGradesRequest(course=assignment.course, assignment_id=assignment.id)
    return {grade.learner: grade for grade in (await client.list_grades(request)).grades}


async def grade_when(client, assignment, holds=lambda grade: not grade.in_progress, learner="ann"):
    async def check():
        grade = (await grades_of(client, assignment)).get(learner)
        return grade and holds(grade) and grade

    return await eventually(check, 45)
