"""The teacher's calls: making, changing, deleting and listing assignments, and listing their grades."""

import math
from collections.abc import Collection

from grpc import StatusCode
from sqlalchemy import Connection, select

from stepwell.client import CallError
from stepwell.errors import InputError
from stepwell.runtime.db.formats import decode_message
from stepwell.runtime.db.store import Transaction, now
from stepwell.runtime.jobs.signals import Signal
from stepwell.runtime.transport.idempotency import apply_once, saved_reply
from stepwell.runtime.transport.pagination import fetch_page
from stepwell.v1 import assignments_pb2 as messages
from stepwell.v1.assignments_pb2 import Assignment
from stepwell_classroom.assignments import rules, store
from stepwell_classroom.assignments.checks import with_defaults
from stepwell_classroom.assignments.grading import follow_new_times, lock_assignment, record_of, regrade
from stepwell_classroom.assignments.lifecycle import AttemptLifecycle
from stepwell_classroom.assignments.tables import attempts, grades
from stepwell_classroom.classes.members import read_member
from stepwell_classroom.classes.rankings import rank_assignment, unrank_assignment
from stepwell_classroom.classes.terms import resolve_term
from stepwell_classroom.context import Context


class TeacherCalls:
    """`due` is fired after a change that may end attempts or release scores."""

    def __init__(self, context: Context, lifecycle: AttemptLifecycle, due: Signal) -> None:
        self._store = context.store
        self._courses = context.courses
        self._lifecycle = lifecycle
        self._due = due

    async def create_assignment(self, request: messages.CreateAssignmentRequest) -> messages.CreateAssignmentResponse:
        # Dated before the course was found, so that a deletion since still covers it.
        checked, assignment = now(), with_defaults(request.assignment)
        assignment.course, assignment.id, assignment.version = request.course, store.new_assignment_id(), 1

        def create(transaction: Transaction) -> messages.CreateAssignmentResponse:
            connection = transaction.connection
            lock_assignment(transaction, request.course, assignment.id)
            assignment.term_id = resolve_term(connection, request.course, request.assignment.term_id or None)
            _check_members(connection, assignment, ())
            store.write_assignment(connection, assignment, checked, _release_time(assignment))
            rank_assignment(transaction, assignment)
            return messages.CreateAssignmentResponse(assignment=store.without_accommodations(assignment))

        if (reply := await saved_reply(self._store, request, messages.CreateAssignmentResponse)) is None:
            await self._check_work(assignment)
            reply = await apply_once(self._store, request, messages.CreateAssignmentResponse, create)
        # The saved reply lacks them, as erasing their learners would not find it.
        reply.assignment.accommodations.extend(assignment.accommodations)
        return reply

    async def update_assignment(self, request: messages.UpdateAssignmentRequest) -> messages.UpdateAssignmentResponse:
        assignment = with_defaults(request.assignment)
        key = assignment.course, assignment.id = request.course, request.assignment_id

        def update(transaction: Transaction) -> messages.UpdateAssignmentResponse:
            lock_assignment(transaction, *key)
            before = store.read_assignment(transaction.connection, *key)
            _check_change(transaction.connection, before, request.assignment, assignment)
            assignment.term_id, assignment.version = before.term_id, before.version + 1
            _replace(transaction, before, assignment)
            transaction.after_commit.append(self._due.fire)
            return messages.UpdateAssignmentResponse(assignment=store.without_accommodations(assignment))

        if (reply := await saved_reply(self._store, request, messages.UpdateAssignmentResponse)) is None:
            stored = await self._store.read(lambda connection: store.read_assignment(connection, *key))
            # A bank that has changed must not keep a teacher from moving a date.
            if _work_of(stored) != _work_of(assignment):
                await self._check_work(assignment)
            reply = await apply_once(self._store, request, messages.UpdateAssignmentResponse, update)
        reply.assignment.accommodations.extend(assignment.accommodations)
        return reply

    async def delete_assignment(self, request: messages.DeleteAssignmentRequest) -> messages.DeleteAssignmentResponse:
        def delete(transaction: Transaction) -> messages.DeleteAssignmentResponse:
            lock_assignment(transaction, request.course, request.assignment_id)
            assignment = store.read_assignment(transaction.connection, request.course, request.assignment_id)
            store.delete_assignment(transaction.connection, request.course, request.assignment_id)
            unrank_assignment(transaction, assignment)
            return messages.DeleteAssignmentResponse()

        def read(connection: Connection) -> tuple[Assignment, list[messages.AttemptRecord]]:
            assignment = store.read_assignment(connection, request.course, request.assignment_id)
            theirs = select(attempts).filter_by(course=request.course, assignment=assignment.id)
            return assignment, list(map(record_of, connection.execute(theirs.where(attempts.c.check_at.is_not(None)))))

        if (reply := await saved_reply(self._store, request, messages.DeleteAssignmentResponse)) is None:
            assignment, still_open = await self._store.read(read)
            reply = await apply_once(self._store, request, messages.DeleteAssignmentResponse, delete)
            await self._lifecycle.end_sessions(assignment, still_open)
        return reply

    async def get_assignment(self, request: messages.GetAssignmentRequest) -> messages.GetAssignmentResponse:
        def read(connection: Connection) -> messages.GetAssignmentResponse:
            assignment = store.read_assignment(connection, request.course, request.assignment_id)
            summary = store.read_summary(connection, request.course, assignment.id)
            hidden = now() < rules.scores_from(assignment)
            return messages.GetAssignmentResponse(
                assignment=assignment, summary=summary, scores_hidden=hidden, review=rules.review_message(assignment)
            )

        return await self._store.read(read)

    async def list_assignments(self, request: messages.ListAssignmentsRequest) -> messages.ListAssignmentsResponse:
        def read(connection: Connection) -> messages.ListAssignmentsResponse:
            term = resolve_term(connection, request.course, request.term_id or None)
            found = store.read_assignments(connection, request.course, term)
            summaries = {one.id: store.read_summary(connection, request.course, one.id) for one in found}
            return messages.ListAssignmentsResponse(assignments=found, summaries=summaries, term_id=term)

        if not (reply := await self._store.read(read)).assignments:
            await self._courses.current(request.course)
        return reply

    async def list_grades(self, request: messages.ListGradesRequest) -> messages.ListGradesResponse:
        def read(connection: Connection) -> messages.ListGradesResponse:
            assignment = store.read_assignment(connection, request.course, request.assignment_id)
            query = select(grades).filter_by(course=request.course, assignment=assignment.id)
            page, token = fetch_page(
                connection,
                request,
                query,
                [grades.c.learner],
                lambda row: decode_message(messages.Grade, row.format, row.grade),
            )
            members = (read_member(connection, request.course, assignment.term_id, grade.learner) for grade in page)
            names = {member.learner: member.name for member in members if member and member.name}
            return messages.ListGradesResponse(grades=page, next_page_token=token, names=names)

        return await self._store.read(read)

    async def _check_work(self, assignment: Assignment) -> None:
        bank = await self._courses.current(assignment.course)
        await self._lifecycle.work[assignment.WhichOneof("work")].check(assignment, bank)


def _work_of(assignment: Assignment) -> tuple[object, ...]:
    return assignment.WhichOneof("work"), assignment.test, assignment.practice, assignment.problems


def _times_of(assignment: Assignment) -> tuple[object, ...]:
    return assignment.closes, assignment.test.time_limit_seconds, assignment.accommodations


def _check_change(connection: Connection, before: Assignment, given: Assignment, after: Assignment) -> None:
    """Refuse a change to another version, to another term, or to another kind of work once that has been attempted."""
    if given.version not in (0, before.version):
        problem = f"The assignment is at version {before.version}, not {given.version}. Get it again, and change that."
        raise CallError(StatusCode.ABORTED, problem)
    if given.term_id not in ("", before.term_id):
        raise InputError("An assignment stays in its term. Make a new one in the other term.")
    attempted = select(attempts.c.number).filter_by(course=before.course, assignment=before.id).limit(1)
    if before.WhichOneof("work") != after.WhichOneof("work") and connection.scalar(attempted):
        problem = "Learners have attempted this assignment, so its kind of work cannot change. Make a new one."
        raise CallError(StatusCode.FAILED_PRECONDITION, problem)
    after.term_id = before.term_id
    _check_members(connection, after, {one.learner for one in before.accommodations})


def _check_members(connection: Connection, assignment: Assignment, accepted: Collection[str]) -> None:
    """Refuse an accommodation for somebody who is not in the class, as a mistyped id would give nobody anything."""
    for learner in (one.learner for one in assignment.accommodations if one.learner not in accepted):
        if read_member(connection, assignment.course, assignment.term_id, learner) is None:
            raise InputError(f"The class has no learner {learner!r}. Check the id, or add them to the class first.")


def _replace(transaction: Transaction, before: Assignment, after: Assignment) -> None:
    """Store a new version, and bring the attempts, the grades and the orders of the class into line with it."""
    store.write_assignment(transaction.connection, after, transaction.now, _release_time(after))
    if any(getattr(before, name) != getattr(after, name) for name in ("due", "closes", "groups", "accommodations")):
        rank_assignment(transaction, after)
    if any(getattr(before, name) != getattr(after, name) for name in ("counting", "bands", "due", "accommodations")):
        regrade(transaction, after)
    if _times_of(before) != _times_of(after):
        follow_new_times(transaction, after)


def _release_time(assignment: Assignment) -> float | None:
    """Return when to send the platform any scores that were held back, or None if they are never to go."""
    starts = max(rules.scores_from(assignment), now())
    return starts if math.isfinite(starts) else None
