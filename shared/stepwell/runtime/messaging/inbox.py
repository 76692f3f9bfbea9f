"""Delivering events to a consumer: its work, its dead letters and its offsets are saved in one transaction.

An event that can never be applied becomes a dead letter. Any other fault is retried for as long as it lasts, and blocks
the consumer until it passes or an operator parks the event.
"""

import asyncio
import logging
import math
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Generic

from sqlalchemy import Connection, select

from stepwell.errors import InputError
from stepwell.runtime.db.database import DatabaseDown
from stepwell.runtime.db.formats import M
from stepwell.runtime.db.sql import fetch, upsert
from stepwell.runtime.db.store import Store, Transaction
from stepwell.runtime.db.tables import offsets
from stepwell.runtime.erasure import erased_at, erased_here_at, lock_courses
from stepwell.runtime.messaging import dead_letters
from stepwell.runtime.messaging.dead_letters import RejectedEvent
from stepwell.runtime.messaging.gaps import record_gap
from stepwell.runtime.messaging.topics import ERASURES, Event, EventRecord
from stepwell.runtime.observability import metrics, tracing
from stepwell.runtime.service import EventConsumer

logger = logging.getLogger(__name__)

BULK_EVENTS = 500
"""A batch of this many holds SQLite's one writer for so long that it gives way to calls."""
_MAX_BACKOFF_SECONDS = 5.0


class OffsetsRewound(Exception):
    """The database has lost work that this consumer saved, as after a failover. It must resume from there."""


class Inbox(Generic[M]):
    """Feeds one consumer of one service from either bus. `applied` has the last position applied in each partition."""

    def __init__(self, store: Store, consumer: EventConsumer[M]) -> None:
        self.store = store
        self.consumer = consumer
        self.labels = store.service, consumer.topic.name
        self.log = ""
        self.applied: dict[int, int] = {}
        self._offsets = select(offsets.c.log, offsets.c.partition, offsets.c.position).filter_by(
            service=store.service, topic=consumer.topic.name
        )
        for metric in metrics.BY_CONSUMER:
            metric.labels(*self.labels)

    def saved_positions(self, connection: Connection) -> dict[int, int]:
        return {row.partition: row.position for row in fetch(connection, self._offsets) if row.log == self.log}

    async def resume(self) -> None:
        """Load the saved offsets into `applied`."""
        self.applied = await self.store.read(self.saved_positions)

    async def move(self, places: Mapping[int, int], gaps: Sequence[str]) -> None:
        """Save the last position to count as applied in some partitions, with the reason for each gap on the way."""
        applied = dict(self.applied)

        def save(transaction: Transaction) -> None:
            self._save_offsets(transaction, places, applied)
            for reason in gaps:
                record_gap(transaction, self.consumer.topic.name, reason)

        await self.store.write(save)
        self.applied |= places

    async def deliver(self, records: Sequence[EventRecord]) -> None:
        """Apply each record, or make it a dead letter. Retry a fault for as long as it lasts. Raise OffsetsRewound."""
        with tracing.consumer_spans(*self.labels, records):
            await self._deliver(records)

    async def _deliver(self, records: Sequence[EventRecord]) -> None:
        pause, parked = 0.05, None
        is_bulk = (self.consumer.topic.is_bulk or len(records) >= BULK_EVENTS) and not self.store.database.is_shared
        last = {record.partition: record.position for record in records}
        while True:
            start = time.perf_counter()
            try:
                apply = partial(self._apply_and_save_offsets, records, last, dict(self.applied), parked)
                rejected = await (self.store.write_in_turn if is_bulk else self.store.write)(apply)
                break
            except OffsetsRewound:
                raise
            except DatabaseDown:
                metrics.CONSUMER_ERRORS.labels(*self.labels).inc()
            except Exception as error:
                metrics.CONSUMER_ERRORS.labels(*self.labels).inc()
                if len(records) > 1:
                    # Halving finds the record at fault, and lets those before it through.
                    await self._deliver(records[: len(records) // 2])
                    return await self._deliver(records[len(records) // 2 :])
                logger.exception("%s is blocked on the topic %s. See: stepwell events blocked", *self.labels)
                parked = await self._report_blockage(RejectedEvent(records[0], _failure_reason(error)))
            await asyncio.sleep(0.05 if parked else pause)
            pause = min(2 * pause, _MAX_BACKOFF_SECONDS)
        self.applied |= last
        metrics.CONSUMER_SECONDS.labels(*self.labels).observe(time.perf_counter() - start)
        metrics.EVENTS.labels(*self.labels).inc(len(records))
        metrics.DEAD_LETTERS.labels(*self.labels).inc(rejected)

    async def _report_blockage(self, blockage: RejectedEvent) -> RejectedEvent | None:
        """Show an operator the event that keeps failing. Return it if they have parked it."""
        with suppress(DatabaseDown):
            if await self.store.write(lambda tx: dead_letters.record_blockage(tx, self.consumer.topic.name, blockage)):
                return blockage
        return None

    def _apply_and_save_offsets(
        self,
        records: Sequence[EventRecord],
        last: dict[int, int],
        applied: dict[int, int],
        parked: RejectedEvent | None,
        transaction: Transaction,
    ) -> int:
        rejections = [parked] if parked else self.apply(transaction, records)
        dead_letters.dead_letter(transaction, self.consumer.topic.name, rejections)
        self._save_offsets(transaction, last, applied)
        return len(rejections)

    def _save_offsets(self, transaction: Transaction, last: Mapping[int, int], applied: Mapping[int, int]) -> None:
        """Save positions. Raise OffsetsRewound if the saved ones are behind those that were `applied` before."""
        if self.store.database.is_shared:
            saved = self.saved_positions(transaction.connection)
            if any(saved.get(partition, -1) < applied.get(partition, -1) for partition in last):
                raise OffsetsRewound
        ours = {"service": transaction.service, "topic": self.consumer.topic.name, "log": self.log}
        places = [ours | {"partition": partition, "position": last[partition]} for partition in sorted(last)]
        upsert(transaction.connection, offsets, places)

    def apply(self, transaction: Transaction, records: Sequence[EventRecord]) -> list[RejectedEvent]:
        """Decode and apply the records, dropping those that an erasure covers. Return the rejected ones."""
        events: list[Event[M]] = []
        rejections: list[RejectedEvent] = []
        for record in records:
            try:
                events.append(self.consumer.topic.decode(record))
            except InputError as error:
                rejections.append(RejectedEvent(record, str(error)))
        lock_courses(transaction, {event.record.course for event in events}, alone=self.consumer.topic is ERASURES)
        # A deletion that is read again must not take a course that has since been loaded under its name.
        erasure_times = erased_here_at if self.consumer.topic is ERASURES else erased_at
        if erased := erasure_times(transaction, ((r.course, who) for r in records for who in (r.learner, ""))):

            def is_later(record: EventRecord) -> bool:
                return record.began > max(erased.get((record.course, who), -math.inf) for who in (record.learner, ""))

            events = [event for event in events if is_later(event.record)]
            rejections = [rejection for rejection in rejections if is_later(rejection.record)]
        if events:
            rejections += self.consumer.apply(transaction, events) or ()
        return rejections

    async def replay_dead_letters(self) -> None:
        """Apply the dead letters that an operator has asked for. One that fails again is dead again."""
        topic = self.consumer.topic.name

        def replay_some(transaction: Transaction, most: int, failure: str = "") -> bool:
            asked = dead_letters.letters_to_replay(transaction, topic, most)
            if failure:
                failures = dict.fromkeys(asked, failure)
            else:
                numbers = {id(record): number for number, record in asked.items()}
                failures = {numbers[id(r.record)]: r.reason for r in self.apply(transaction, list(asked.values()))}
            dead_letters.settle_replays(transaction, list(asked), failures)
            return bool(asked)

        most, more = 200, True
        while more:
            try:
                more = await self.store.write(partial(replay_some, most=most))
            except DatabaseDown:
                raise
            except Exception as error:
                if most == 1:
                    await self.store.write(partial(replay_some, most=1, failure=_failure_reason(error)))
                most = 1


def _failure_reason(error: Exception) -> str:
    # Later lines of a database's message can quote the rows of other learners.
    return f"{type(error).__name__}: {error}".partition("\n")[0]
