"""Keeps attempts up to date when nobody asks: by events, and by looking at open ones, which makes good a lost event."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

from sqlalchemy import Connection, select

from stepwell.client import CallError
from stepwell.runtime.db.database import DatabaseDown
from stepwell.runtime.db.sql import AnyRow, fetch_by_keys, keyed_query
from stepwell.runtime.db.store import Store, Transaction, now
from stepwell.runtime.jobs.signals import Signal, wait_at_most
from stepwell.runtime.messaging.topics import RECOMMENDATIONS, TESTS, TURNS, Event
from stepwell.runtime.service import EventConsumer
from stepwell.v1.cat_pb2 import Test
from stepwell.v1.events_pb2 import ExerciseRecommended, TurnTaken
from stepwell.v1.tutor_pb2 import MOVE_FINISH
from stepwell_classroom.assignments.grading import (
    attempt_rows,
    lock_assignment,
    lock_attempts,
    record_of,
    regrade,
    write_attempt,
)
from stepwell_classroom.assignments.lifecycle import AttemptLifecycle, next_check
from stepwell_classroom.assignments.store import find_assignments, read_grades
from stepwell_classroom.assignments.tables import assignments, attempts
from stepwell_classroom.assignments.work.tests import EXAM_PREFIX, apply_test
from stepwell_classroom.platforms.scores import queue_scores

logger = logging.getLogger(__name__)

_BATCH = 16
_POLL_SECONDS = 2
_RETRY_SECONDS = 20
_OPEN = keyed_query(select(attempts).where(attempts.c.check_at.is_not(None)), attempts.c.learner)


class AttemptFollower:
    """Fire `due` when an attempt or a release of scores may have come due."""

    def __init__(self, store: Store, lifecycle: AttemptLifecycle) -> None:
        self._store = store
        self._lifecycle = lifecycle
        self.due = Signal()
        self.consumers = (
            EventConsumer(TESTS, _apply_tests, linger=0.25),
            EventConsumer(RECOMMENDATIONS, self._note_recommendations, linger=1),
            EventConsumer(TURNS, self._note_turns, linger=1),
        )

    async def serve(self) -> None:
        while True:
            noted = self.due.next()
            due, released = await self._store.read(_find_due)
            if due:
                await asyncio.gather(*map(self._look_at, await self._store.write(partial(_claim, due))))
            for row in released:
                await self._store.write_in_turn(partial(_send_held_scores, row.course, row.id))
            if len(due) < _BATCH:
                await wait_at_most(noted, _POLL_SECONDS)

    async def _look_at(self, row: AnyRow) -> None:
        """Bring a claimed attempt up to date. After a failure it is due again soon, and holds up no other."""
        try:
            standing = await self._lifecycle.standing(row.course, row.assignment, row.learner)
            for record in (one for one in standing.records if one.attempt.number == row.number):
                await self._lifecycle.refresh(standing.assignment, record, scheduled=True)
        except (CallError, DatabaseDown):
            pass
        except Exception:
            logger.exception("An attempt at an assignment could not be brought up to date")

    def _note_recommendations(self, transaction: Transaction, events: Sequence[Event[ExerciseRecommended]]) -> None:
        self._make_due(transaction, ((e.message.course, e.message.learner, e.message.path_id) for e in events))

    def _note_turns(self, transaction: Transaction, events: Sequence[Event[TurnTaken]]) -> None:
        last = (event.message for event in events if event.message.move == MOVE_FINISH)
        self._make_due(transaction, ((turn.course, turn.learner, turn.dialogue_id) for turn in last))

    def _make_due(self, transaction: Transaction, sessions: Iterable[tuple[str, str, str]]) -> None:
        """Have the open attempts looked at that own these sessions, each given by its course, learner and id."""
        moved, keys = set(sessions), set()
        for row in list(fetch_by_keys(transaction.connection, _OPEN, (session[:2] for session in moved))):
            attempt = record_of(row).attempt
            ids = attempt.path_id, *(problem.dialogue_id for problem in attempt.problems)
            if any((row.course, row.learner, one) in moved for one in ids):
                keys.add((row.course, row.assignment, row.learner))
        if keys:
            lock_attempts(transaction, keys)
            transaction.after_commit.append(self.due.fire)
        for course, assignment, learner in keys:
            theirs = attempts.update().filter_by(course=course, assignment=assignment, learner=learner)
            transaction.connection.execute(theirs.where(attempts.c.check_at.is_not(None)).values(check_at=now()))


def _apply_tests(transaction: Transaction, events: Sequence[Event[Test]]) -> None:
    """Give finished and rescored tests to their attempts. A test that no attempt started counts for nothing."""
    tests: defaultdict[tuple[str, str], defaultdict[str, list[Test]]] = defaultdict(lambda: defaultdict(list))
    for test in (event.message for event in events if event.message.settings.exam.startswith(EXAM_PREFIX)):
        tests[test.course, test.settings.exam.removeprefix(EXAM_PREFIX)][test.learner].append(test)
    if not tests:
        return
    lock_attempts(transaction, [(*key, learner) for key, theirs in tests.items() for learner in theirs])
    for assignment in find_assignments(transaction.connection, tests):
        theirs = tests[assignment.course, assignment.id]
        for row in attempt_rows(transaction.connection, assignment.course, assignment.id, theirs):
            record = record_of(row)
            for test in theirs[row.learner]:
                apply_test(test, record)
            if record != record_of(row):
                write_attempt(transaction, row.course, record, next_check(record, assignment, transaction.now))
        regrade(transaction, assignment, theirs)


def look_at_finished(transaction: Transaction) -> None:
    """Have every finished attempt looked at once more, since events of rescored tests were lost."""
    transaction.connection.execute(attempts.update().filter_by(check_at=None).values(check_at=transaction.now))


def _find_due(connection: Connection) -> tuple[Sequence[AnyRow], Sequence[AnyRow]]:
    """Return some of the attempts that are due to be looked at, and the assignments whose scores are due to go."""
    c = attempts.c
    due = select(*attempts.primary_key).where(c.check_at <= now()).order_by(c.check_at).limit(_BATCH)
    released = select(assignments.c.course, assignments.c.id).where(assignments.c.release_at <= now())
    return connection.execute(due).all(), connection.execute(released).all()


def _claim(due: Sequence[AnyRow], transaction: Transaction) -> list[AnyRow]:
    """Put off the next look at those that no other replica has taken, and return them."""
    lock_attempts(transaction, [(row.course, row.assignment, row.learner) for row in due])
    taking = attempts.update().where(attempts.c.check_at <= transaction.now)
    taking = taking.values(check_at=transaction.now + _RETRY_SECONDS)
    return [row for row in due if transaction.connection.execute(taking.filter_by(**row._asdict())).rowcount]


def _send_held_scores(course: str, assignment_id: str, transaction: Transaction) -> None:
    connection = transaction.connection
    lock_assignment(transaction, course, assignment_id)
    release = assignments.update().filter_by(course=course, id=assignment_id).values(release_at=None)
    if connection.execute(release.where(assignments.c.release_at <= transaction.now)).rowcount:
        (assignment,) = find_assignments(connection, [(course, assignment_id)])
        queue_scores(transaction, assignment, read_grades(connection, course, assignment_id))
