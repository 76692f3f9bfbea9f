"""Keeping each member's place in every order of their class. Whatever changes a member or a grade calls this."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from statistics import fmean

from sqlalchemy import Connection, bindparam, select

from stepwell.runtime.db.formats import decode_message
from stepwell.runtime.db.sql import AnyRow, Values, fetch_in_course, insert_all, keyed_query, upsert
from stepwell.runtime.db.store import Transaction
from stepwell.v1.assignments_pb2 import Assignment, Grade
from stepwell_classroom.assignments.rules import conditions_of
from stepwell_classroom.assignments.store import read_assignments, read_grades
from stepwell_classroom.assignments.tables import assignments, grades
from stepwell_classroom.classes.member_rows import MASTERY, MEAN, NAME, lock_term, member_rows
from stepwell_classroom.classes.tables import rankings

_LAST = 1_000.0
_GRADES = keyed_query(select(grades), grades.c.learner)
_PERCENTS = keyed_query(select(grades.c.learner, grades.c.assignment, grades.c.percent), grades.c.learner)
_DELETE_MEMBER = rankings.delete().filter_by(course=bindparam("c"), learner=bindparam("l"), term=bindparam("t"))
_MARK = ("rising", "falling", "missing_from", "late")


def rank_members(connection: Connection, course: str, term_id: str, learners: Collection[str]) -> None:
    """Put new or changed members in their places. The term must be locked."""
    if not (members := member_rows(connection, course, term_id, learners)):
        return
    connection.execute(_DELETE_MEMBER, [{"c": course, "l": learner, "t": term_id} for learner in learners])
    rows = _mean_rows(connection, course, term_id, members)
    for member in members:
        rows += _rows(member, NAME, 0.0) + _rows(member, MASTERY, member.mastery)
    insert_all(connection, rankings, rows)
    known = grades_by_assignment(connection, course, learners)
    for assignment in read_assignments(connection, course, term_id):
        insert_all(connection, rankings, _work_rows(assignment, members, known[assignment.id]))


def rank_assignment(transaction: Transaction, assignment: Assignment) -> None:
    """Order the class by an assignment that has just been made or changed."""
    connection = transaction.connection
    lock_term(transaction, assignment.course, assignment.term_id)
    members = member_rows(connection, assignment.course, assignment.term_id, None)
    known = {grade.learner: grade for grade in read_grades(connection, assignment.course, assignment.id)}
    upsert(connection, rankings, _work_rows(assignment, members, known), only=_MARK)


def unrank_assignment(transaction: Transaction, assignment: Assignment) -> None:
    """Drop the order by an assignment that has just been deleted, and take its marks out of the means."""
    connection, course, term_id = transaction.connection, assignment.course, assignment.term_id
    lock_term(transaction, course, term_id)
    connection.execute(rankings.delete().filter_by(course=course, term=term_id, sort=assignment.id))
    members = member_rows(connection, course, term_id, None)
    upsert(connection, rankings, _mean_rows(connection, course, term_id, members), only=_MARK)


def rank_grades(transaction: Transaction, assignment: Assignment, changed: Iterable[Grade]) -> None:
    """Move learners to the places that their grades, which have just been stored, give them."""
    connection, course, term_id = transaction.connection, assignment.course, assignment.term_id
    known = {grade.learner: grade for grade in changed}
    lock_term(transaction, course, term_id, shared=True)
    members = member_rows(connection, course, term_id, known, lock=True)
    rows = _work_rows(assignment, members, known) + _mean_rows(connection, course, term_id, members)
    upsert(connection, rankings, rows, only=_MARK)


def rank_mastery(connection: Connection, changed: Iterable[tuple[AnyRow, float | None]]) -> None:
    """Move members, whose rows are locked, to the places of their new mastery."""
    rows = [row for member, mastery in changed for row in _rows(member, MASTERY, mastery)]
    upsert(connection, rankings, rows, only=_MARK)


def grades_by_assignment(
    connection: Connection, course: str, learners: Collection[str]
) -> defaultdict[str, dict[str, Grade]]:
    """Return these learners' grades, by assignment and then by learner."""
    found: defaultdict[str, dict[str, Grade]] = defaultdict(dict)
    for row in fetch_in_course(connection, _GRADES, course, learners):
        found[row.assignment][row.learner] = decode_message(Grade, row.format, row.grade)
    return found


def _work_rows(assignment: Assignment, members: Sequence[AnyRow], known: Mapping[str, Grade]) -> list[Values]:
    usual, accommodated = conditions_of(assignment), {one.learner for one in assignment.accommodations}
    rows = []
    for member in members:
        grade = known.get(member.learner, Grade())
        if grade.HasField("score"):
            rows += _rows(member, assignment.id, grade.score.percent, late=grade.late)
            continue
        theirs = conditions_of(assignment, member.learner) if member.learner in accommodated else usual
        deadline = min(theirs.due, theirs.closes)
        is_owed = deadline < math.inf and not member.has_left and is_for(assignment, member.group_names.splitlines())
        rows += _rows(member, assignment.id, None, deadline if is_owed else None)
    return rows


def is_for(assignment: Assignment, groups: Iterable[str]) -> bool:
    """Return whether the assignment is set for a member of these groups."""
    return not assignment.groups or any(group in assignment.groups for group in groups)


def _mean_rows(connection: Connection, course: str, term_id: str, members: Sequence[AnyRow]) -> list[Values]:
    of_term = set(connection.scalars(select(assignments.c.id).filter_by(course=course, term=term_id)))
    marks = defaultdict(list)
    for grade in fetch_in_course(connection, _PERCENTS, course, [member.learner for member in members]):
        if grade.percent is not None and grade.assignment in of_term:
            marks[grade.learner].append(grade.percent)
    means = {learner: fmean(percents) for learner, percents in marks.items()}
    return [row for member in members for row in _rows(member, MEAN, means.get(member.learner))]


def _rows(
    member: AnyRow, sort: str, value: float | None, missing_from: float | None = None, late: bool = False
) -> list[Values]:
    """Return a member's rows of one order: one for the class, and one for each of their groups."""
    shared = {
        "course": member.course,
        "learner": member.learner,
        "term": member.term,
        "sort": sort,
        "has_left": member.has_left,
        "rising": _LAST if value is None else value,
        "falling": _LAST if value is None else -value,
        "sort_name": member.sort_name,
        "missing_from": missing_from,
        "late": late,
        "created": member.created,
    }
    return [shared | {"group_name": group} for group in ("", *member.group_names.splitlines())]
