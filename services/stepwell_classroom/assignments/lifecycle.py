"""The life of an attempt: reserving and starting it, bringing it up to date, and ending it.

An attempt is reserved before its session is started, and the reservation fixes that request's id. So two starts at
once, or a start that is repeated after a crash, share one attempt and one session.
"""

import asyncio
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from grpc import StatusCode
from sqlalchemy import Connection

from stepwell.assignments.conditions import State
from stepwell.client import CallError
from stepwell.client.convert.messages import set_time
from stepwell.errors import InputError
from stepwell.runtime.courses.cache import CourseSnapshot
from stepwell.runtime.db.store import Transaction, now
from stepwell.runtime.transport.idempotency import apply_once, saved_reply
from stepwell.v1.assignments_pb2 import Assignment, AttemptRecord, StartAttemptRequest, StartAttemptResponse
from stepwell_classroom.assignments import rules
from stepwell_classroom.assignments.grading import attempt_rows, lock_attempts, record_of, regrade, write_attempt
from stepwell_classroom.assignments.store import read_assignment
from stepwell_classroom.assignments.tables import attempts
from stepwell_classroom.assignments.views import check_is_set_for, shown_attempt
from stepwell_classroom.assignments.work.kind import Update, Work
from stepwell_classroom.assignments.work.practice import PracticeWork
from stepwell_classroom.assignments.work.problems import ProblemWork, chosen_problem
from stepwell_classroom.assignments.work.tests import TestWork
from stepwell_classroom.context import Context

_RESERVED_SECONDS = 120
_ENDED_AT_ONCE = 16
_POLL_SECONDS = {"test": 60, "practice": 5, "problems": 5}
_LONGEST_POLL_SECONDS = 3600
_REFUSALS = {
    State.UPCOMING: "This assignment has not opened yet.",
    State.DONE: "All the attempts at this assignment have been used.",
    State.CLOSED: "This assignment has closed.",
}


@dataclass
class Standing:
    """An assignment with all of one learner's attempts at it, in order. The last may be only reserved."""

    assignment: Assignment
    learner: str
    records: list[AttemptRecord]

    @classmethod
    def read(cls, course: str, assignment_id: str, learner: str, connection: Connection) -> "Standing":
        assignment = read_assignment(connection, course, assignment_id)
        return cls(
            assignment, learner, list(map(record_of, attempt_rows(connection, course, assignment_id, [learner])))
        )

    @property
    def begun(self) -> list[AttemptRecord]:
        return list(filter(rules.has_begun, self.records))


class AttemptLifecycle:
    def __init__(self, context: Context) -> None:
        self._store = context.store
        self._courses = context.courses
        self.work: dict[str | None, Work] = {
            "test": TestWork(context.client),
            "practice": PracticeWork(context.client, context.courses),
            "problems": ProblemWork(context.client, context.courses),
        }

    async def standing(self, course: str, assignment_id: str, learner: str) -> Standing:
        return await self._store.read(partial(Standing.read, course, assignment_id, learner))

    async def start(self, request: StartAttemptRequest) -> StartAttemptResponse:
        if first := await saved_reply(self._store, request, StartAttemptResponse):
            return first
        course, bank = request.course, await self._courses.current(request.course)
        standing = await self.standing(course, request.assignment_id, request.learner)
        if request.item and not standing.assignment.HasField("problems"):
            raise InputError("This assignment is not a set of problems. Leave out the item.")
        for record in filter(rules.is_open, standing.begun):
            await self.refresh(standing.assignment, record)
        assignment, record = await self._store.write(partial(self._reserve, request, bank))
        work, resumed = self.work[record.WhichOneof("work")], rules.has_begun(record)
        try:
            updates = [await work.start(course, record, request.item)]
        except (CallError, InputError) as error:
            if isinstance(error, InputError) or not (error.is_passing or error.code is StatusCode.ABORTED):
                await self._store.write(partial(_release, course, record))
            raise
        item = chosen_problem(record, request.item).item if record.HasField("problems") else ""
        if record.HasField("practice"):
            # What the learner has mastered already counts from the start.
            updates[0](record)
            updates.append(await work.observe(assignment, record, ending=False))

        def save(transaction: Transaction) -> StartAttemptResponse:
            stored = _change(transaction, assignment, record, updates, transaction.now)
            dialogue = next((one.dialogue_id for one in stored.attempt.problems if one.item == item), "")
            attempt = shown_attempt(stored, assignment, transaction.now, whole=False)
            return StartAttemptResponse(attempt=attempt, resumed=resumed, dialogue_id=dialogue)

        return await apply_once(self._store, request, StartAttemptResponse, save, request.learner)

    async def refresh(
        self, assignment: Assignment, record: AttemptRecord, *, ending: bool = False, scheduled: bool = False
    ) -> AttemptRecord:
        """Bring an attempt up to date, and return it. It ends with `ending`, or if the assignment has closed.

        A `scheduled` look also sets the time of the next, and frees a reservation whose session never started.
        """
        course, asked = assignment.course, now()
        closes = rules.conditions_of(assignment, record.attempt.learner).closes
        is_closing = rules.is_open(record) and asked >= closes
        ending = is_closing or (ending and rules.is_open(record))
        try:
            update = await self.work[record.WhichOneof("work")].observe(assignment, record, ending=ending)
        except CallError as error:
            if error.code is not StatusCode.NOT_FOUND:
                raise
            update = _abandon
        updates = [_note_close, update] if is_closing and not record.HasField("test") else [update]
        update(seen := rules.copy_of(record))
        if seen == record and not scheduled:
            return record
        if not rules.has_begun(seen):
            await self._store.write(partial(_release, course, record, unless_renewed_since=asked))
            return record
        return await self._store.write(lambda transaction: _change(transaction, assignment, record, updates, asked))

    async def end_sessions(self, deleted: Assignment, records: Sequence[AttemptRecord]) -> None:
        """End the sessions of a deleted assignment, as an open test keeps its learner from practice and the tutor."""
        for start in range(0, len(records), _ENDED_AT_ONCE):
            some = records[start : start + _ENDED_AT_ONCE]
            # One that cannot be ended now ends at its deadline, or when it has been idle.
            with suppress(CallError):
                await asyncio.gather(
                    *(self.work[one.WhichOneof("work")].observe(deleted, one, ending=True) for one in some)
                )

    async def refresh_open(self, standing: Standing) -> None:
        """Bring a learner's open attempt up to date. While its service is down, it stays as last known."""
        for record in filter(rules.is_open, standing.begun):
            await self.try_to_refresh(standing.assignment, record)

    async def try_to_refresh(self, assignment: Assignment, record: AttemptRecord) -> None:
        try:
            record.CopyFrom(rules.copy_of(await self.refresh(assignment, record)))
        except CallError as error:
            if not (error.is_passing or error.code is StatusCode.ABORTED):
                raise

    def _reserve(
        self, request: StartAttemptRequest, bank: CourseSnapshot, transaction: Transaction
    ) -> tuple[Assignment, AttemptRecord]:
        """Return the attempt to go on with, which is new if the learner has none open. Raise if they may not."""
        key = request.course, request.assignment_id, request.learner
        lock_attempts(transaction, [key])
        standing = Standing.read(*key, transaction.connection)
        assignment, begun = standing.assignment, standing.begun
        check_is_set_for(transaction.connection, assignment, request.learner)
        theirs = rules.conditions_of(assignment, request.learner)
        state = theirs.state(transaction.now, len(begun), has_open=any(map(rules.is_open, begun)))
        if state in _REFUSALS:
            raise CallError(StatusCode.FAILED_PRECONDITION, _REFUSALS[state])
        if state is State.IN_PROGRESS:
            return assignment, begun[-1]
        if len(standing.records) > len(begun):
            record = standing.records[-1]
        else:
            record = AttemptRecord(nonce=secrets.randbits(53))
            record.attempt.assignment_id, record.attempt.learner = assignment.id, request.learner
            record.attempt.number = len(begun) + 1
            self.work[assignment.WhichOneof("work")].prepare(record, assignment, bank)
        write_attempt(transaction, request.course, record, transaction.now + _RESERVED_SECONDS)
        return assignment, record


def next_check(record: AttemptRecord, assignment: Assignment, time: float) -> float | None:
    """Return when to look at an attempt next: the later the longer it has been idle, and at the close at the latest."""
    if not rules.is_open(record):
        return None
    idle, shortest = time - rules.time_of(record, "worked", time), _POLL_SECONDS[record.WhichOneof("work") or ""]
    closes = rules.conditions_of(assignment, record.attempt.learner).closes
    return min(time + min(max(idle, shortest), _LONGEST_POLL_SECONDS), max(closes, time + 1))


def _change(
    transaction: Transaction, seen: Assignment, known: AttemptRecord, updates: list[Update], asked: float
) -> AttemptRecord:
    """Apply what was `asked` of other services at that time to the attempt as it is stored now, and return it."""
    course, assignment_id, learner = seen.course, seen.id, known.attempt.learner
    lock_attempts(transaction, [(course, assignment_id, learner)])
    assignment = read_assignment(transaction.connection, course, assignment_id)
    rows = attempt_rows(transaction.connection, course, assignment_id, [learner])
    if (row := next((row for row in rows if record_of(row).nonce == known.nonce), None)) is None:
        raise CallError(StatusCode.ABORTED, "The attempt has just been removed. Try again.")
    record = record_of(row)
    for update in updates:
        update(record)
    rules.reopen_if_put_off(record, assignment, transaction.now)
    # The answers may lack what an event has reported since, and they follow the assignment as it was `seen`.
    has_news = asked < (row.check_at or 0) <= transaction.now or assignment.version != seen.version
    is_due = has_news and rules.is_open(record)
    write_attempt(
        transaction, course, record, transaction.now if is_due else next_check(record, assignment, transaction.now)
    )
    regrade(transaction, assignment, [learner])
    return record


def _release(course: str, known: AttemptRecord, transaction: Transaction, unless_renewed_since: float = 0) -> None:
    """Delete an attempt if it is only reserved."""
    learner, assignment_id = known.attempt.learner, known.attempt.assignment_id
    lock_attempts(transaction, [(course, assignment_id, learner)])
    for row in attempt_rows(transaction.connection, course, assignment_id, [learner]):
        record = record_of(row)
        is_renewed = (
            unless_renewed_since and row.check_at and row.check_at > unless_renewed_since + _RESERVED_SECONDS / 2
        )
        if record.nonce == known.nonce and not rules.has_begun(record) and not is_renewed:
            key = {"course": course, "learner": learner, "assignment": assignment_id, "number": row.number}
            transaction.connection.execute(attempts.delete().filter_by(**key))


def _note_close(record: AttemptRecord) -> None:
    record.ended_by_close |= rules.is_open(record)


def _abandon(record: AttemptRecord) -> None:
    """Finish an attempt whose session has been deleted, with the score that it has."""
    if rules.has_begun(record) and rules.is_open(record):
        set_time(record.attempt.finished, now())
