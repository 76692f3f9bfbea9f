"""A learner's attempts at an exam: the one to resume, and whether there may be another."""

import hashlib
from dataclasses import dataclass

from grpc import StatusCode
from sqlalchemy import Connection, select

from stepwell.client import CallError
from stepwell.runtime.db.sql import fetch_by_keys, insert_new, keyed_query
from stepwell.runtime.db.store import Transaction
from stepwell.runtime.sessions.session_store import SessionStore
from stepwell.v1 import cat_pb2 as cat
from stepwell_cat_selector.tables import attempts

_COUNTS = keyed_query(select(attempts), attempts.c.learner)


def exam_key(settings: cat.TestSettings, section_id: str) -> str:
    """Return the key that all attempts at one exam share. It is stored, so it must not change between releases."""
    named: object
    if settings.exam or section_id:
        named = ["name", settings.exam] if settings.exam else ["section", section_id]
    else:
        named = [
            *(settings.selector, settings.max_items, settings.target_se, settings.time_limit_seconds),
            settings.pass_mark if settings.HasField("pass_mark") else None,
            sorted((target.concept, target.share) for target in settings.targets),
            sorted(sorted(group.items) for group in settings.enemies),
            sorted(settings.exclude),
        ]
    return hashlib.sha256(ascii(named).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class ExamAttempts:
    """A learner's attempts. `counted` is the stored number, and `tests` are all theirs in the course, of any exam."""

    course: str
    learner: str
    exam: str
    counted: int
    tests: list[cat.Test]

    @property
    def open(self) -> list[cat.Test]:
        """The unfinished attempts at this exam, the latest first."""
        found = (test for test in self._at_this_exam if not test.stop_reason)
        return sorted(found, key=lambda test: -test.started.ToMicroseconds())

    def next_number(self, most: int) -> int:
        """Return the next attempt's number. Raises `CallError` if `most` have been used; 0 is no limit."""
        used = max(self.counted, len(self._at_this_exam))
        if most and used >= most:
            raise CallError(
                StatusCode.FAILED_PRECONDITION,
                f"The learner has had {used:,} attempt{'s' * (used != 1)} at this exam, and max_attempts is {most:,}.",
            )
        return used + 1

    def claim(self, transaction: Transaction, attempt: int) -> None:
        """Count the attempt. Raises `CallError` if another call has started one since these were read."""
        key = {"course": self.course, "learner": self.learner, "exam": self.exam}
        if self.counted:
            counting = attempts.update().filter_by(**key, started=self.counted).values(started=attempt)
            is_ours = bool(transaction.connection.execute(counting).rowcount)
        else:
            row = {**key, "created": transaction.now, "started": attempt}
            is_ours = bool(insert_new(transaction.connection, attempts, [row]))
        if not is_ours:
            raise CallError(StatusCode.ABORTED, "The learner has just started this exam elsewhere. Try again.")

    def release(self, transaction: Transaction, learner: str) -> None:
        """Uncount the attempt of the `learner` who has handed their test over."""
        theirs = {"course": self.course, "learner": learner, "exam": self.exam}
        transaction.connection.execute(attempts.update().filter_by(**theirs).values(started=attempts.c.started - 1))
        transaction.connection.execute(attempts.delete().filter_by(**theirs, started=0))

    @property
    def _at_this_exam(self) -> list[cat.Test]:
        return [test for test in self.tests if exam_key(test.settings, test.section_id) == self.exam]


def read_attempts(
    tests: SessionStore[cat.Test], exams: list[tuple[str, str, str]], connection: Connection
) -> list[ExamAttempts]:
    """Return the attempts for each course, learner and exam key, from one snapshot."""
    learners = [exam[:2] for exam in exams]
    counts = {(row.course, row.learner, row.exam): row.started for row in fetch_by_keys(connection, _COUNTS, learners)}
    found = zip(exams, tests.read_theirs(learners, connection), strict=True)
    return [ExamAttempts(*key, counts.get(key, 0), theirs) for key, theirs in found]
