"""Storing attempts, and in the same transaction the grades that they make and the scores that go to a platform."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from sqlalchemy import Connection, select

from stepwell.assignments.scoring import Counting, ScoredAttempt, counted
from stepwell.client.convert.messages import set_time
from stepwell.runtime.db.formats import FORMAT, decode_message
from stepwell.runtime.db.sql import AnyRow, acquire_locks, fetch_in_course, keyed_query, lock_number, upsert
from stepwell.runtime.db.store import Transaction
from stepwell.runtime.erasure import lock_courses
from stepwell.v1.assignments_pb2 import Assignment, AttemptRecord, Grade
from stepwell_classroom.assignments import rules
from stepwell_classroom.assignments.store import read_grades
from stepwell_classroom.assignments.tables import attempts, grades
from stepwell_classroom.classes.rankings import rank_grades
from stepwell_classroom.deliveries.events import queue_grade_events
from stepwell_classroom.platforms.scores import queue_scores

_OF_LEARNERS = keyed_query(select(attempts), attempts.c.learner)


def lock_assignment(transaction: Transaction, course: str, assignment_id: str) -> None:
    """Keep everybody from changing an assignment, its attempts or its grades, until the commit."""
    lock_courses(transaction, [course])
    acquire_locks(transaction.connection, [lock_number("assignment", course, assignment_id)])


def lock_attempts(transaction: Transaction, keys: Collection[tuple[str, str, str]]) -> None:
    """Lock the attempts of each course, assignment and learner until the commit. Other learners' stay free."""
    lock_courses(transaction, (key[0] for key in keys))
    acquire_locks(transaction.connection, (lock_number("assignment", *key[:2]) for key in keys), shared=True)
    acquire_locks(transaction.connection, (lock_number("attempts", *key) for key in keys))


def attempt_rows(connection: Connection, course: str, assignment_id: str, learners: Collection[str]) -> list[AnyRow]:
    """Return the rows of these learners' attempts at an assignment, in the order of their numbers."""
    theirs = fetch_in_course(connection, _OF_LEARNERS, course, learners)
    return sorted((row for row in theirs if row.assignment == assignment_id), key=lambda row: row.number)


def learner_records(connection: Connection, course: str, learner: str) -> defaultdict[str, list[AttemptRecord]]:
    """Return all of a learner's attempts in order, by the assignment's id."""
    records = defaultdict(list)
    for row in sorted(fetch_in_course(connection, _OF_LEARNERS, course, [learner]), key=lambda row: row.number):
        records[row.assignment].append(record_of(row))
    return records


def record_of(row: AnyRow) -> AttemptRecord:
    return decode_message(AttemptRecord, row.format, row.record)


def write_attempt(transaction: Transaction, course: str, record: AttemptRecord, check_at: float | None) -> None:
    """Store an attempt, to be looked at again at `check_at`. Call `regrade` before the commit."""
    attempt = record.attempt
    key = {"course": course, "learner": attempt.learner, "assignment": attempt.assignment_id, "number": attempt.number}
    row = {"created": transaction.now, "check_at": check_at, "format": FORMAT, "record": record.SerializeToString()}
    upsert(transaction.connection, attempts, [key | row])


def follow_new_times(transaction: Transaction, assignment: Assignment) -> None:
    """Have the open attempts looked at, and reopen those that were ended by a close which has been put off."""
    connection, key = transaction.connection, {"course": assignment.course, "assignment": assignment.id}
    is_open = attempts.c.check_at.is_not(None)
    connection.execute(attempts.update().filter_by(**key).where(is_open).values(check_at=transaction.now))
    if assignment.HasField("test"):
        return
    reopened = []
    for record in map(record_of, connection.execute(select(attempts).filter_by(**key).where(~is_open)).all()):
        if rules.reopen_if_put_off(record, assignment, transaction.now):
            write_attempt(transaction, assignment.course, record, transaction.now)
            reopened.append(record.attempt.learner)
    regrade(transaction, assignment, reopened)


def regrade(transaction: Transaction, assignment: Assignment, learners: Collection[str] | None = None) -> None:
    """Make the grades of these learners, or of all, from their attempts. Store and send those that have changed."""
    connection, key = transaction.connection, {"course": assignment.course, "assignment": assignment.id}
    rows: Iterable[AnyRow]
    if learners is None:
        rows = connection.execute(select(attempts).filter_by(**key).order_by(attempts.c.number)).all()
    else:
        rows = attempt_rows(connection, assignment.course, assignment.id, learners)
    records: defaultdict[str, list[AttemptRecord]] = defaultdict(list)
    created: dict[str, float] = {}
    for row in rows:
        if rules.has_begun(record := record_of(row)):
            records[row.learner].append(record)
            # As old as its first attempt, a grade is covered by any erasure that covers that.
            created.setdefault(row.learner, row.created)
    stored = {grade.learner: grade for grade in read_grades(connection, assignment.course, assignment.id, learners)}
    made = (_grade(assignment, theirs, stored.get(learner), transaction.now) for learner, theirs in records.items())
    if changed := [grade for grade in made if grade != stored.get(grade.learner)]:
        upsert(connection, grades, [key | _row(grade, created[grade.learner]) for grade in changed])
        rank_grades(transaction, assignment, changed)
        rescored = (grade for grade in changed if grade.changed != stored.get(grade.learner, Grade()).changed)
        queue_grade_events(transaction, assignment, [(grade, created[grade.learner]) for grade in rescored])
        if transaction.now >= rules.scores_from(assignment):
            queue_scores(transaction, assignment, changed)


def _grade(assignment: Assignment, records: Sequence[AttemptRecord], before: Grade | None, now: float) -> Grade:
    theirs = [rules.reported(record, assignment) for record in records]
    grade = Grade(assignment_id=assignment.id, learner=theirs[0].learner, attempts=len(theirs))
    grade.in_progress = any(map(rules.is_open, records))
    current, first = [], []
    for attempt in theirs:
        if attempt.HasField("score"):
            current.append(
                one := ScoredAttempt(rules.score_of(attempt.score), attempt.late, attempt.HasField("finished"))
            )
            first.append(
                replace(one, score=rules.score_of(attempt.first_score)) if attempt.HasField("first_score") else one
            )
    counting = Counting(assignment.counting)
    if (result := counted(current, counting)) is None:
        return grade
    grade.late = result.late
    grade.score.CopyFrom(rules.score_message(result.score, assignment))
    if (uncorrected := counted(first, counting)) and uncorrected.score.percent != result.score.percent:
        grade.before_correction.CopyFrom(rules.score_message(uncorrected.score, assignment))
    if before and before.HasField("score") and before.score.percent == grade.score.percent:
        grade.changed.CopyFrom(before.changed)
    else:
        set_time(grade.changed, now)
    return grade


def _row(grade: Grade, created: float) -> dict[str, object]:
    return {
        "learner": grade.learner,
        "created": created,
        "percent": grade.score.percent if grade.HasField("score") else None,
        "in_progress": grade.in_progress,
        "format": FORMAT,
        "grade": grade.SerializeToString(),
    }
