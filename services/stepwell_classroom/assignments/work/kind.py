"""What a kind of work must do for an attempt."""

from collections.abc import Callable
from typing import Protocol, TypeAlias

from stepwell.client.convert.messages import set_time
from stepwell.runtime.courses.cache import CourseSnapshot
from stepwell.v1.assignments_pb2 import Assignment, AttemptRecord

Update: TypeAlias = Callable[[AttemptRecord], None]
"""Applies what another service said to the stored attempt, which may have moved on. A repeat changes nothing."""


class Work(Protocol):
    """Calls the service that runs the work. No method changes a stored attempt, or runs in a transaction."""

    async def check(self, assignment: Assignment, bank: CourseSnapshot) -> None:
        """Fill in the defaults that depend on the bank. Raise if the bank cannot meet the settings."""

    def prepare(self, record: AttemptRecord, assignment: Assignment, bank: CourseSnapshot) -> None:
        """Give a new attempt its settings."""

    async def start(self, course: str, record: AttemptRecord, item: str) -> Update:
        """Start the session that the learner is to go on with, unless it is open. A repeat starts no second one."""

    async def observe(self, assignment: Assignment, record: AttemptRecord, *, ending: bool) -> Update:
        """Find out how far the learner has come by the close. With `ending`, end the sessions and the attempt."""


def no_update(_: AttemptRecord) -> None:
    pass


def start_request_id(record: AttemptRecord, *step: str) -> str:
    """Return the id of a request that starts a session, which is the same on every replica and after a crash."""
    return "-".join(("attempt", str(record.nonce), *step))


def begin(record: AttemptRecord, started: float) -> None:
    """Make a reserved attempt count as used."""
    if not record.attempt.HasField("started"):
        set_time(record.attempt.started, started)
        set_time(record.worked, started)
