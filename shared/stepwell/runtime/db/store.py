"""One service's view of its database: transactions that save state and events together."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from sqlalchemy import Connection

from stepwell.client.calls import traceparent
from stepwell.runtime.db.database import Database, DatabaseDown
from stepwell.runtime.db.formats import M
from stepwell.runtime.jobs.signals import Signal
from stepwell.runtime.messaging.outbox import NewEvent, add_events
from stepwell.runtime.messaging.topics import Topic
from stepwell.runtime.settings import Settings, load_settings

T = TypeVar("T")

# A write outlives a call that has timed out, so the limit on calls does not bound these.
_MAX_PENDING_WRITES = 1_000


def now() -> float:
    """Return the Unix time in seconds, cut to whole microseconds so that it survives an event's header."""
    return time.time_ns() // 1000 / 1e6


@dataclass
class Transaction:
    """A write in progress. `events` go to the outbox with it, and `after_commit` then runs in the event loop."""

    connection: Connection
    service: str
    trace: str = ""
    now: float = field(default_factory=now)
    events: defaultdict[tuple[str, str], list[NewEvent]] = field(default_factory=lambda: defaultdict(list))
    """By topic and course."""
    after_commit: list[Callable[[], object]] = field(default_factory=list)

    def publish(
        self, topic: Topic[M], course: str, learner: str, message: M, trace: str = "", began: float = 0
    ) -> None:
        """Add an event to the outbox. It exists only if the transaction commits.

        A transaction that serves several requests says which one's `trace` the event belongs to.
        """
        event = learner, began or self.now, trace or self.trace, message.SerializeToString()
        self.events[topic.name, course].append(event)


@dataclass(eq=False)
class Store:
    """One service's access to the database. `published` fires when it has committed events.

    Under load, those `linger` in the outbox for up to so many seconds, to go to Kafka together.
    """

    database: Database
    service: str
    settings: Settings = field(default_factory=load_settings)
    linger: float = 0
    published: Signal = field(default_factory=Signal)
    outbox_is_full: bool = False
    _writes: int = 0

    async def read(self, work: Callable[[Connection], T]) -> T:
        return await self.database.read(work)

    async def write(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in one transaction with its events, and return its result. It may run more than once."""
        if self._writes >= _MAX_PENDING_WRITES:
            raise DatabaseDown("too many transactions are waiting for it")
        # Consumers must hear of a commit even if the caller has given up waiting for it.
        return await asyncio.shield(self._write(work))

    async def write_in_turn(self, work: Callable[[Transaction], T]) -> T:
        """Do as `write` does, for one of the many transactions of bulk work, which give way to calls."""
        async with self.database.bulk_turns.take():
            return await self.write(work)

    async def _write(self, work: Callable[[Transaction], T]) -> T:
        trace = traceparent()

        def run(connection: Connection) -> tuple[T, Transaction]:
            transaction = Transaction(connection, self.service, trace)
            result = work(transaction)
            if transaction.events:
                add_events(connection, self.service, transaction.now, transaction.events)
            return result, transaction

        self._writes += 1
        try:
            result, committed = await self.database.write(run)
        finally:
            self._writes -= 1
        for topic in {topic for topic, _ in committed.events}:
            self.database.published[topic].fire()
        if committed.events:
            self.published.fire()
        for action in committed.after_commit:
            action()
        return result
