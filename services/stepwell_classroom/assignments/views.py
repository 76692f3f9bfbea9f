"""Whom an assignment is set for, and what a learner may see of it and of their attempts."""

import math
from collections.abc import Sequence

from grpc import StatusCode
from sqlalchemy import Connection

from stepwell.client import CallError
from stepwell.client.convert.messages import set_time
from stepwell.v1 import assignments_pb2 as messages
from stepwell.v1.assignments_pb2 import Assignment, AssignmentAttempt, AttemptRecord, Grade, LearnerAssignment
from stepwell.v1.classes_pb2 import Member
from stepwell_classroom.assignments import rules
from stepwell_classroom.classes.members import read_member


def is_set_for(assignment: Assignment, member: Member | None) -> bool:
    if member is None or member.left:
        return False
    return not assignment.groups or not set(assignment.groups).isdisjoint(member.groups)


def check_is_set_for(connection: Connection, assignment: Assignment, learner: str) -> None:
    """Raise FAILED_PRECONDITION unless the learner is in the class, and in one of the assignment's groups."""
    member = read_member(connection, assignment.course, assignment.term_id, learner)
    if member is None or member.left:
        raise CallError(StatusCode.FAILED_PRECONDITION, f"The learner {learner!r} is not in this term's class.")
    if not is_set_for(assignment, member):
        raise CallError(StatusCode.FAILED_PRECONDITION, "This assignment is set for other groups of the class.")


def shown_attempt(record: AttemptRecord, assignment: Assignment, now: float, *, whole: bool) -> AssignmentAttempt:
    """Return an attempt as its learner may see it now, or with `whole`, as a teacher may."""
    attempt = rules.reported(record, assignment)
    if not whole and now < rules.scores_from(assignment):
        attempt.ClearField("score")
        attempt.ClearField("first_score")
    return attempt


def learner_assignment(
    assignment: Assignment,
    learner: str,
    records: Sequence[AttemptRecord],
    grade: Grade | None,
    now: float,
    *,
    whole: bool,
) -> LearnerAssignment:
    """Return an assignment as it stands for a learner who has begun these attempts."""
    theirs = rules.conditions_of(assignment, learner)
    state = theirs.state(now, len(records), has_open=any(map(rules.is_open, records)))
    view = LearnerAssignment(
        id=assignment.id,
        term_id=assignment.term_id,
        name=assignment.name,
        instructions=assignment.instructions,
        kind=messages.AssignmentKind.Value(f"ASSIGNMENT_KIND_{assignment.WhichOneof('work')}".upper()),
        state=messages.AssignmentState.Value(f"ASSIGNMENT_STATE_{state.name}"),
        attempts_left=theirs.attempts_left(len(records)),
        counting=assignment.counting,
        time_limit_seconds=theirs.time_limit,
        questions=assignment.test.max_items,
        goals=assignment.practice.goals,
        problems=len(assignment.problems.items),
        review=rules.review_message(assignment),
        grade=grade,
        attempts=[shown_attempt(record, assignment, now, whole=whole) for record in records],
        scores_hidden=now < rules.scores_from(assignment),
        shows_marks=now >= rules.review_of(assignment).marks.starts(rules.closes_for_all(assignment)),
    )
    for name in ("opens", "due", "closes"):
        if math.isfinite(time := getattr(theirs, name)):
            set_time(getattr(view, name), time)
    if grade and view.scores_hidden and not whole:
        # Lateness and the time of the last change would tell which attempt was the best.
        view.grade.CopyFrom(
            Grade(assignment_id=assignment.id, learner=learner, attempts=grade.attempts, in_progress=grade.in_progress)
        )
    return view
