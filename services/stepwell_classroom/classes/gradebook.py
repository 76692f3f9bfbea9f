"""A page of the gradebook: members by assignments."""

from copy import copy
from statistics import fmean

from grpc import StatusCode
from sqlalchemy import ColumnElement, Connection, bindparam, exists, select

from stepwell.client import CallError
from stepwell.errors import InputError
from stepwell.limits import DEFAULT_PAGE_SIZE, PAGE_SIZE, check_range
from stepwell.runtime.db.formats import decode_message
from stepwell.runtime.db.sql import fetch_in_course, keyed_query
from stepwell.runtime.db.store import now
from stepwell.v1.assignments_pb2 import Assignment
from stepwell.v1.classes_pb2 import GetGradebookRequest, Member, WorkState
from stepwell.v1.classes_pb2 import GetGradebookResponse as Gradebook
from stepwell_classroom.assignments.tables import assignments
from stepwell_classroom.classes.listing import member_page
from stepwell_classroom.classes.member_rows import MEAN, NAME
from stepwell_classroom.classes.rankings import grades_by_assignment, is_for
from stepwell_classroom.classes.tables import rankings
from stepwell_classroom.classes.terms import resolve_term

_CELLS = 10_000
"""A page with no more fits the 4 MiB that most gRPC clients accept."""
_r = rankings.c
_MISSING = keyed_query(select(_r.learner, _r.sort).where(_r.missing_from <= bindparam("now")), _r.learner)


def gradebook_page(request: GetGradebookRequest, connection: Connection) -> Gradebook:
    course, present = request.course, now()
    term_id = resolve_term(connection, course, request.term_id)
    columns = _assignments(connection, course, term_id)
    if (sort := request.sort or NAME) not in (NAME, MEAN, *columns):
        raise InputError(f"The gradebook has no column {sort[:200]!r}. Sort by name, mean or one of its assignments.")
    if request.HasField("assignment_id") and request.assignment_id not in columns:
        raise CallError(StatusCode.NOT_FOUND, f"The term has no assignment {request.assignment_id!r}.")
    check_range("page_size", request.page_size or DEFAULT_PAGE_SIZE, 1, PAGE_SIZE)
    request = copy(request)
    request.page_size = min(request.page_size or DEFAULT_PAGE_SIZE, _CELLS // max(len(columns), 1) or 1)
    members, token = member_page(connection, request, term_id, sort, _in_state(request, term_id, present))

    learners = [member.learner for member in members]
    grades = grades_by_assignment(connection, course, learners)
    missing = {(row.learner, row.sort) for row in fetch_in_course(connection, _MISSING, course, learners, now=present)}

    def row(member: Member) -> Gradebook.Row:
        cells = [
            Gradebook.Cell(
                grade=grades[id_].get(member.learner),
                missing=(member.learner, id_) in missing,
                not_set=not is_for(assignment, member.groups),
            )
            for id_, assignment in columns.items()
        ]
        marks = [cell.grade.score.percent for cell in cells if cell.grade.HasField("score")]
        return Gradebook.Row(member=member, cells=cells, mean=fmean(marks) if marks else None)

    return Gradebook(columns=map(_column, columns.values()), rows=map(row, members), next_page_token=token)


def _assignments(connection: Connection, course: str, term_id: str) -> dict[str, Assignment]:
    """Return the term's assignments by id, without their accommodations, of which a larger class has more."""
    query = select(assignments).filter_by(course=course, term=term_id).order_by(assignments.c.created, assignments.c.id)
    return {row.id: decode_message(Assignment, row.format, row.assignment) for row in connection.execute(query)}


def _column(assignment: Assignment) -> Gradebook.Column:
    due = assignment.due if assignment.HasField("due") else None
    return Gradebook.Column(assignment_id=assignment.id, name=assignment.name, due=due)


def _in_state(request: GetGradebookRequest, term_id: str, present: float) -> list[ColumnElement[bool]]:
    """Return the conditions that a member has work in the requested state."""
    if not request.state:
        return []
    work = rankings.alias("work").c
    states = {WorkState.WORK_STATE_MISSING: work.missing_from <= present, WorkState.WORK_STATE_LATE: work.late}
    if request.state not in states:
        raise InputError("The state must be missing or late.")
    theirs = exists().where(work.course == request.course, work.learner == _r.learner, work.term == term_id)
    chosen = [work.sort == request.assignment_id] if request.assignment_id else []
    return [theirs.where(states[request.state], *chosen)]
