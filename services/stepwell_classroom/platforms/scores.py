"""Queues grades for the gradebooks of platforms."""

from collections.abc import Collection, Sequence

from sqlalchemy import select

from stepwell.runtime.db.sql import AnyRow, Values, acquire_locks, fetch_in_course, keyed_query, lock_number, upsert
from stepwell.runtime.db.store import Transaction
from stepwell.v1.assignments_pb2 import Assignment, Grade
from stepwell_classroom.assignments.rules import scores_from
from stepwell_classroom.assignments.store import find_assignments, read_grades
from stepwell_classroom.deliveries.outbox import Delivery, drop_deliveries, enqueue_all
from stepwell_classroom.platforms.tables import line_items, scores, subjects, ties
from stepwell_classroom.platforms.ties import SCORE, request_sync

_SUBJECTS = keyed_query(select(subjects), subjects.c.learner)
_SCORES = keyed_query(select(scores), scores.c.learner)
_BETWEEN_SEARCHES_SECONDS = 600


def queue_scores(transaction: Transaction, assignment: Assignment, grades: Sequence[Grade]) -> None:
    """Queue the grades that have changed, for each column that gets the assignment's scores."""
    connection, course = transaction.connection, assignment.course
    _lock(transaction, course, shared=True)
    if not (tied := connection.execute(select(ties).filter_by(course=course, term=assignment.term_id)).all()):
        return
    columns = connection.execute(select(line_items).filter_by(course=course, assignment=assignment.id)).all()
    for column in columns:
        _queue(transaction, column, grades)
    if any(grade.HasField("score") for grade in grades):
        # Learners can reach an assignment from their list, before anybody has followed the link that has its column.
        for one in tied:
            has_column = any(column.platform_course == one.platform_course for column in columns)
            if not has_column and one.synced:
                _search_soon(transaction, one)


def queue_earlier_scores(
    transaction: Transaction,
    course: str,
    platform_course: str,
    *,
    line_item: str | None = None,
    learners: Collection[str] | None = None,
) -> None:
    """Queue the grades from before a column or these learners were known, or else all of a platform's course."""
    connection = transaction.connection
    _lock(transaction, course, shared=False)
    query = select(line_items).filter_by(course=course, platform_course=platform_course)
    columns = connection.execute(query.filter_by(id=line_item) if line_item else query).all()
    assignments = find_assignments(connection, [(course, column.assignment) for column in columns])
    released = {one.id for one in assignments if transaction.now >= scores_from(one)}
    for column in columns:
        if column.assignment in released:
            _queue(transaction, column, read_grades(connection, course, column.assignment, learners))


def resend_scores(transaction: Transaction, column: AnyRow) -> None:
    """Queue every score of a column again, changed or not."""
    query = select(scores.c.learner).filter_by(course=column.course, line_item=column.id)
    _enqueue(transaction, column, _still_there(transaction, column, transaction.connection.scalars(query).all()))


def withdraw_scores(transaction: Transaction, column: AnyRow) -> None:
    """Have the platform clear every score that a column has been sent."""
    _lock(transaction, column.course, shared=False)
    drop_deliveries(transaction, column.course, SCORE, target=column.id)
    theirs = scores.update().filter_by(course=column.course, line_item=column.id)
    transaction.connection.execute(theirs.values(percent=None, comment=""))
    resend_scores(transaction, column)


def _lock(transaction: Transaction, course: str, *, shared: bool) -> None:
    """Keep a new grade and a new column or learner from each missing the other."""
    acquire_locks(transaction.connection, [lock_number("scores", course)], shared=shared)


def _search_soon(transaction: Transaction, tie: AnyRow) -> None:
    due = max(transaction.now, tie.synced + _BETWEEN_SEARCHES_SECONDS)
    if tie.sync_due is None or due < tie.sync_due:
        request_sync(transaction, tie.platform_course, due)


def _still_there(transaction: Transaction, column: AnyRow, learners: Collection[str]) -> set[str]:
    rows = fetch_in_course(transaction.connection, _SUBJECTS, column.course, learners)
    return {row.learner for row in rows if row.platform_course == column.platform_course and row.seen}


def _queue(transaction: Transaction, column: AnyRow, grades: Sequence[Grade]) -> None:
    learners = _still_there(transaction, column, [grade.learner for grade in grades])
    rows = fetch_in_course(transaction.connection, _SCORES, column.course, learners)
    earlier = {row.learner: row for row in rows if row.line_item == column.id}
    ours = {"course": column.course, "line_item": column.id, "created": transaction.now}
    changes = {
        grade.learner: {**ours, "learner": grade.learner, **change}
        for grade in grades
        if grade.learner in learners and (change := _change(grade, earlier.get(grade.learner)))
    }
    upsert(transaction.connection, scores, [changes[learner] for learner in sorted(changes)])
    _enqueue(transaction, column, changes)


def _change(grade: Grade, earlier: AnyRow | None) -> Values | None:
    """Return a cell's new values, or None if the platform has nothing to learn."""
    percent = grade.score.percent if grade.HasField("score") else None
    if (percent, grade.score.band) == ((earlier.percent, earlier.comment) if earlier else (None, "")):
        return None
    is_correction = earlier is not None and grade.HasField("before_correction")
    submitted = earlier.submitted if earlier and is_correction else grade.changed.ToMicroseconds() / 1e6
    return {"percent": percent, "comment": grade.score.band, "submitted": submitted}


def _enqueue(transaction: Transaction, column: AnyRow, learners: Collection[str]) -> None:
    # With no payload: the sender reads the cell as it is then.
    batch = [Delivery.of(SCORE, column.course, learner, column.id, column.assignment, b"") for learner in learners]
    enqueue_all(transaction, batch)
