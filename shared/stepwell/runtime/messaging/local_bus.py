"""The bus of a single process: consumers read the outbox itself.

SQLite commits one transaction at a time, so positions commit in order and a cursor misses nothing.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from stepwell.runtime.db.database import Database
from stepwell.runtime.db.store import Store
from stepwell.runtime.db.tables import outbox
from stepwell.runtime.jobs.tasks import run_with_restarts
from stepwell.runtime.messaging.inbox import BULK_EVENTS, Inbox
from stepwell.runtime.messaging.outbox import EVENT_COUNT, unpack
from stepwell.runtime.messaging.topics import DEAD_LETTERS, ERASURES, FINDINGS, TOPICS, EventRecord, Topic
from stepwell.runtime.observability import metrics
from stepwell.runtime.service import EventListener

_PRUNE_SECONDS = 2.0
_AFTER = (outbox.c.topic == bindparam("topic"), outbox.c.position > bindparam("after"))
_NEXT_ROWS = select(outbox).where(*_AFTER).order_by(outbox.c.position)
_LAG = select(EVENT_COUNT).where(*_AFTER)
_PRUNE = outbox.delete().where(outbox.c.topic == bindparam("of_topic"), outbox.c.position <= bindparam("passed"))


def _last_position(topic: str, course: str, connection: Connection) -> int:
    return connection.scalar(select(func.max(outbox.c.position)).filter_by(topic=topic, course=course)) or 0


@dataclass
class _Cursor:
    """One reader's position in one topic of the outbox."""

    topic: str
    position: int
    deliver: Callable[[Sequence[EventRecord]], Awaitable[None]]
    pause_after: Callable[[float, int], float] = lambda *_: 0.05
    is_idle: bool = False

    async def follow(self, database: Database) -> None:
        while True:
            published, start = database.published[self.topic].next(), time.monotonic()
            records, last, is_behind = await database.read(self._next_records)
            if records:
                await self.deliver(records)
            self.position = last
            if not is_behind:
                await asyncio.sleep(self.pause_after(time.monotonic() - start, len(records)) if records else 0)
                # Only this process writes events, so there is no need to poll.
                self.is_idle = True
                await published.wait()
                self.is_idle = False

    def _next_records(self, connection: Connection) -> tuple[list[EventRecord], int, bool]:
        """Return the next batch, the position of its last row, and whether more may be left."""
        records: list[EventRecord] = []
        last = self.position
        with connection.execute(_NEXT_ROWS, {"topic": self.topic, "after": last}) as rows:
            for row in rows:
                records += unpack(row)
                last = row.position
                if len(records) >= BULK_EVENTS:
                    break
        # After a restart, the first row may be applied in part.
        return [record for record in records if record.position > self.position], last, len(records) >= BULK_EVENTS


class LocalBus:
    """Delivers the outbox's events to this process's consumers and listeners, and then deletes them."""

    def __init__(
        self, database: Database, inboxes: Sequence[Inbox[Any]], listeners: Sequence[EventListener[Any]]
    ) -> None:
        self._database = database
        self._cursors = {
            inbox: _Cursor(inbox.consumer.topic.name, 0, inbox.deliver, inbox.consumer.pause_after) for inbox in inboxes
        }
        # These have their own tables, so here their topics are only emptied.
        unread: list[Topic[Any]] = [DEAD_LETTERS, FINDINGS]
        self._listeners = [*listeners, *(EventListener(topic, lambda _: None) for topic in unread)]

    def checks(self) -> dict[str, bool]:
        return {}

    async def flush(self) -> None:
        """Nothing leaves this process."""

    async def catch_up(self, store: Store, course: str) -> None:
        for cursor in (cursor for inbox, cursor in self._cursors.items() if inbox.store is store):
            last = await store.read(partial(_last_position, cursor.topic, course))
            while cursor.position < last:  # noqa: ASYNC110
                await asyncio.sleep(0.02)

    async def run(self) -> None:
        for inbox, cursor in self._cursors.items():
            await inbox.resume()
            cursor.position = inbox.applied.get(0, 0)
        cursors = list(self._cursors.values())
        for listener in self._listeners:

            async def deliver(records: Sequence[EventRecord], listener: EventListener[Any] = listener) -> None:
                listener.handle_records(records)

            cursors.append(_Cursor(listener.topic.name, 0, deliver))
        async with asyncio.TaskGroup() as tasks:
            for cursor in cursors:
                tasks.create_task(run_with_restarts(cursor.follow, self._database))
            tasks.create_task(run_with_restarts(self._prune, cursors))

    async def _prune(self, cursors: Sequence[_Cursor]) -> None:
        """Delete the events that all their readers have passed."""
        pruned: dict[str, int] = {}

        def delete(connection: Connection) -> None:
            moved = passed.items() - pruned.items()
            connection.execute(_PRUNE, [{"of_topic": topic, "passed": position} for topic, position in moved])

        while True:
            await asyncio.sleep(_PRUNE_SECONDS)
            await self._report_lag()
            passed: dict[str, int] = {}
            for cursor in cursors:
                passed[cursor.topic] = min(cursor.position, passed.get(cursor.topic, cursor.position))
            if passed != pruned:
                is_bulk = all(TOPICS[topic].is_bulk for topic, _ in passed.items() - pruned.items())
                async with self._database.bulk_turns.take() if is_bulk else nullcontext():
                    await self._database.write(delete)
                # The write-ahead log would keep the erased rows until it was written over.
                if passed[ERASURES.name] == pruned.get(ERASURES.name, 0) or await self._database.truncate_wal():
                    pruned = passed

    async def _report_lag(self) -> None:
        def count(connection: Connection) -> dict[Inbox[Any], int]:
            return {inbox: connection.scalars(_LAG, place).one() for inbox, place in busy.items()}

        busy = {
            inbox: {"topic": cursor.topic, "after": max(cursor.position, inbox.applied.get(0, 0))}
            for inbox, cursor in self._cursors.items()
            if not cursor.is_idle
        }
        lags = await self._database.read(count) if busy else {}
        for inbox in self._cursors:
            metrics.CONSUMER_LAG.labels(*inbox.labels).set(lags.get(inbox, 0))
