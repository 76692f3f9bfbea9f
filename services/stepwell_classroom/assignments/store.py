"""Reading and writing assignments, and reading their grades."""

import secrets
from collections.abc import Collection, Iterable

from grpc import StatusCode
from sqlalchemy import Connection, func, select

from stepwell.client import CallError
from stepwell.runtime.db.formats import FORMAT, decode_message
from stepwell.runtime.db.sql import AnyRow, fetch_by_keys, fetch_in_course, keyed_query, upsert
from stepwell.runtime.db.store import Transaction
from stepwell.v1.assignments_pb2 import Accommodation, Assignment, AssignmentSummary, Grade
from stepwell_classroom.assignments.tables import accommodations, assignments, attempts, grades

_ASSIGNMENTS = keyed_query(select(assignments), assignments.c.id)
_ACCOMMODATIONS = keyed_query(select(accommodations), accommodations.c.assignment)
_GRADES = keyed_query(select(grades), grades.c.learner)


def new_assignment_id() -> str:
    return f"assignment-{secrets.token_hex(8)}"


def read_assignment(connection: Connection, course: str, assignment_id: str) -> Assignment:
    """Return an assignment. Raise NOT_FOUND if there is none."""
    if not (found := find_assignments(connection, [(course, assignment_id)])):
        raise CallError(StatusCode.NOT_FOUND, f"The course {course!r} has no assignment {assignment_id!r}.")
    return found[0]


def read_assignments(connection: Connection, course: str, term_id: str) -> list[Assignment]:
    """Return a term's assignments, in the order in which they were made."""
    query = select(assignments).filter_by(course=course, term=term_id).order_by(assignments.c.created, assignments.c.id)
    return _with_accommodations(connection, connection.execute(query).all())


def find_assignments(connection: Connection, keys: Iterable[tuple[str, str]]) -> list[Assignment]:
    """Return the assignments that exist, of these pairs of a course and an id."""
    return _with_accommodations(connection, list(fetch_by_keys(connection, _ASSIGNMENTS, keys)))


def read_grades(
    connection: Connection, course: str, assignment_id: str, learners: Collection[str] | None = None
) -> list[Grade]:
    """Return the grades of these learners, or of all, by the learner's id. One who has not started has none."""
    if learners is None:
        rows = connection.execute(select(grades).filter_by(course=course, assignment=assignment_id)).all()
    else:
        rows = [
            row for row in fetch_in_course(connection, _GRADES, course, learners) if row.assignment == assignment_id
        ]
    return [decode_message(Grade, row.format, row.grade) for row in sorted(rows, key=lambda row: row.learner)]


def learner_grades(connection: Connection, course: str, learner: str) -> dict[str, Grade]:
    """Return all of a learner's grades, by the assignment's id."""
    rows = fetch_in_course(connection, _GRADES, course, [learner])
    return {row.assignment: decode_message(Grade, row.format, row.grade) for row in rows}


def read_summary(connection: Connection, course: str, assignment_id: str) -> AssignmentSummary:
    c = grades.c
    figures = select(func.count(), func.count().filter(c.in_progress), func.count(c.percent), func.avg(c.percent))
    found = connection.execute(figures.where(c.course == course, c.assignment == assignment_id)).one()
    return AssignmentSummary(started=found[0], in_progress=found[1], scored=found[2], mean_percent=found[3])


def write_assignment(connection: Connection, assignment: Assignment, created: float, release_at: float | None) -> None:
    """Store a new assignment or a new version. `release_at` is when its scores are due to go to the platform."""
    course, shared = assignment.course, without_accommodations(assignment)
    stored = {"course": course, "created": created, "format": FORMAT}
    row = {"id": assignment.id, "term": assignment.term_id, "release_at": release_at}
    upsert(connection, assignments, [{**stored, **row, "assignment": shared.SerializeToString()}])
    rows = [
        {**stored, "assignment": assignment.id, "learner": one.learner, "accommodation": one.SerializeToString()}
        for one in assignment.accommodations
    ]
    upsert(connection, accommodations, rows)
    others = accommodations.c.learner.not_in([one.learner for one in assignment.accommodations])
    connection.execute(accommodations.delete().filter_by(course=course, assignment=assignment.id).where(others))


def set_groups(connection: Connection, assignment: Assignment, groups: Iterable[str]) -> None:
    """Store a new version of a locked assignment that differs only in the names of its groups."""
    changed = without_accommodations(assignment)
    changed.groups[:], changed.version = groups, assignment.version + 1
    row = assignments.update().filter_by(course=assignment.course, id=assignment.id)
    connection.execute(row.values(format=FORMAT, assignment=changed.SerializeToString()))


def delete_assignment(connection: Connection, course: str, assignment_id: str) -> None:
    """Delete an assignment, with its attempts and grades."""
    for table in (grades, attempts, accommodations):
        connection.execute(table.delete().filter_by(course=course, assignment=assignment_id))
    connection.execute(assignments.delete().filter_by(course=course, id=assignment_id))


def copy_assignments(transaction: Transaction, course: str, from_term: str, to_term: str) -> list[Assignment]:
    """Copy a term's assignments to another, without the dates, groups and accommodations, which were the class's."""
    copies = [without_accommodations(one) for one in read_assignments(transaction.connection, course, from_term)]
    for place, copy in enumerate(copies):
        copy.id, copy.term_id, copy.version = new_assignment_id(), to_term, 1
        for name in ("opens", "due", "closes", "groups"):
            copy.ClearField(name)
        # Dated a microsecond apart, they keep their order.
        write_assignment(transaction.connection, copy, transaction.now - (len(copies) - place) / 1e6, None)
    return copies


def without_accommodations(assignment: Assignment) -> Assignment:
    copy = Assignment()
    copy.CopyFrom(assignment)
    copy.ClearField("accommodations")
    return copy


def _with_accommodations(connection: Connection, rows: Iterable[AnyRow]) -> list[Assignment]:
    found = {(row.course, row.id): decode_message(Assignment, row.format, row.assignment) for row in rows}
    for (course, assignment_id), assignment in found.items():
        assignment.course, assignment.id = course, assignment_id
    for row in sorted(fetch_by_keys(connection, _ACCOMMODATIONS, found), key=lambda row: row.learner):
        accommodation = decode_message(Accommodation, row.format, row.accommodation)
        found[row.course, row.assignment].accommodations.append(accommodation)
    return list(found.values())
