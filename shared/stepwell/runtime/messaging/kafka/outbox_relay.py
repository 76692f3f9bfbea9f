"""The outbox relay, which publishes events to Kafka at least once, and in order for each learner.

A relay locks some buckets, deletes their oldest rows, and commits only when the brokers have acknowledged them. An
event that Kafka will never take becomes a dead letter in the same transaction.
"""

import asyncio
import logging
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import TypeAlias

from aiokafka import AIOKafkaProducer, codec, errors
from sqlalchemy import ARRAY, Connection, Integer, any_, bindparam, func, select

from stepwell.runtime.db.sql import AnyRow, fetch, lock_number, pipeline_of
from stepwell.runtime.db.store import Store
from stepwell.runtime.db.tables import outbox
from stepwell.runtime.jobs.signals import wait_at_most
from stepwell.runtime.messaging import dead_letters
from stepwell.runtime.messaging.dead_letters import RejectedEvent
from stepwell.runtime.messaging.delays import note_publication
from stepwell.runtime.messaging.kafka.brokers import Brokers, close_quietly
from stepwell.runtime.messaging.kafka.cloudevents import cloudevent_headers, partition_key, row_headers
from stepwell.runtime.messaging.kafka.topic_ids import KafkaTopic
from stepwell.runtime.messaging.outbox import PACKED_BUCKETS, SINGLE_BUCKETS, unpack
from stepwell.runtime.messaging.topics import RESPONSES, EventRecord
from stepwell.runtime.observability import metrics

logger = logging.getLogger(__name__)

_Outgoing: TypeAlias = tuple[bytes, list[tuple[str, bytes]], EventRecord, AnyRow]
"""An event's key and headers, itself, and its row."""
_Refused: TypeAlias = list[tuple[AnyRow, RejectedEvent]]

_BATCH_ROWS, _BATCH_BYTES = 2_000, 2**20
_WORTHWHILE_EVENTS, _USUAL_PAUSE_SECONDS = 30, 0.05
_IDLE_SECONDS = 3
_SEND_TIMEOUT_SECONDS = 5
_ALL = len(PACKED_BUCKETS)
_TOO_LARGE = errors.MessageSizeTooLargeError, errors.RecordListTooLargeError
_TOPIC_REFUSED = errors.TopicAuthorizationFailedError, errors.InvalidTopicError, errors.InvalidTimestampError
# If this commit is lost, the events are only published again.
_LOCK = """SELECT bucket, set_config('synchronous_commit', 'off', true) FROM unnest($1::int[]) bucket
WHERE pg_try_advisory_xact_lock($2::int, bucket) LIMIT $3"""
_SIZE = func.length(outbox.c.payload)
_OLDEST = (
    select(outbox.c.position, (func.sum(_SIZE).over(order_by=outbox.c.position, rows=(None, 0)) - _SIZE).label("ahead"))
    .where(outbox.c.service == bindparam("owner"), outbox.c.bucket == any_(bindparam("buckets", type_=ARRAY(Integer))))
    .order_by(outbox.c.position)
    .limit(_BATCH_ROWS)
    .subquery()
)
_FITTING = select(_OLDEST.c.position).where(_OLDEST.c.ahead < _BATCH_BYTES)
_CLAIM = outbox.delete().where(outbox.c.position.in_(_FITTING)).returning(outbox)
# aiokafka has no setting for LZ4's level. Its default of 9 takes several times as long as 1.
codec.lz4_encode.__defaults__ = (1,)


class OutboxRelay:
    def __init__(self, store: Store, brokers: Brokers) -> None:
        self._store = store
        self._brokers = brokers
        self._locks = lock_number("outbox", store.service) >> 32
        self._published = metrics.PUBLISHED.labels(store.service)
        self.is_idle = False
        self.is_failing = False

    async def run(self, topics: Mapping[str, KafkaTopic]) -> None:
        """Publish for ever. `topics` has those that can be used, by their names without the prefix."""
        # An idempotent producer could not go on after a refusal. With one batch in flight, a partition keeps its order.
        producer = AIOKafkaProducer(
            **self._brokers.impatient_options, acks="all", compression_type="lz4", max_batch_size=2**19
        )
        try:
            await producer.start()
            share = _ALL
            while True:
                published, self.is_idle = self._store.published.next(), False
                held, sent, is_behind = await self._publish_batch(producer, topics, share)
                self.is_failing = False
                # With a backlog, leave some buckets to the other replicas.
                share = _ALL // 4 if is_behind else _ALL
                if not is_behind:
                    await asyncio.sleep(self._pause_after(sent) if held == _ALL else 0.02)
                    if held == _ALL:
                        self.is_idle = not published.is_set()
                        # The time-out finds what a replica left behind.
                        await wait_at_most(published, _IDLE_SECONDS)
        except Exception:
            self.is_failing = True
            raise
        finally:
            self.is_idle = False
            await close_quietly(producer.stop())
            # Left alone, a producer that could not flush would go on trying.
            await close_quietly(producer._sender.close())
            await close_quietly(producer.client.close())

    def _pause_after(self, events: int) -> float:
        """Return the seconds for which to let the next batch fill, as most of a small one's cost is fixed.

        One call publishes few events, so a lone caller's hardly wait.
        """
        longest = self._store.linger * min(1, _WORTHWHILE_EVENTS / max(events, 1))
        return min(0.005 * max(events, 1) ** 2, max(longest, _USUAL_PAUSE_SECONDS))

    async def _publish_batch(
        self, producer: AIOKafkaProducer, topics: Mapping[str, KafkaTopic], share: int
    ) -> tuple[int, int, bool]:
        """Publish from up to `share` buckets. Return the numbers of buckets and events, and whether more are left."""
        loop, service = asyncio.get_running_loop(), self._store.service

        def relay(connection: Connection) -> tuple[int, Sequence[AnyRow], _Refused]:
            shuffled = random.sample(PACKED_BUCKETS, _ALL)
            held = [bucket for bucket, _ in pipeline_of(connection).rows(_LOCK, (shuffled, self._locks, share))]
            # A statement of its own sees all that the buckets' last holder did. Any relay takes single events, and
            # waits on their rows' locks for another that has taken them, so no later event overtakes them.
            if not (rows := fetch(connection, _CLAIM, owner=service, buckets=[*SINGLE_BUCKETS, *held]) if held else ()):
                return len(held), (), []
            if answered := [row.time for row in rows if row.topic == RESPONSES.name]:
                note_publication(connection, service, min(answered))
            sending = self._send(producer, topics, sorted(rows, key=attrgetter("position")))
            refused = asyncio.run_coroutine_threadsafe(sending, loop).result(_SEND_TIMEOUT_SECONDS + 1)
            dead_letters.keep_unsent(connection, refused)
            return len(held), rows, refused

        held, rows, refused = await self._store.database.write(relay, apart=True)
        for topic, reason in {(row.topic, rejection.reason) for row, rejection in refused}:
            logger.error("Events of the topic %s were set aside. %s See: stepwell events dead", topic, reason)
        for row, _ in refused:
            metrics.DEAD_LETTERS.labels(service, row.topic).inc()
        events = sum(row.events or 1 for row in rows)
        self._published.inc(events - len(refused))
        return held, events, len(rows) == _BATCH_ROWS or sum(len(row.payload) for row in rows) >= _BATCH_BYTES

    async def _send(
        self, producer: AIOKafkaProducer, topics: Mapping[str, KafkaTopic], rows: Sequence[AnyRow]
    ) -> _Refused:
        refused: _Refused = []
        by_partition: defaultdict[tuple[str, int], list[_Outgoing]] = defaultdict(list)
        for row in rows:
            topic, events = row.topic, unpack(row)
            if topic not in topics:
                reason = "Not published: the topic is unknown or forbidden, and could not be created."
                refused += [(row, RejectedEvent(event, reason)) for event in events]
                continue
            shared, count = row_headers(row.service, topic, events[0].format, row.time), topics[topic].partitions
            for event in events:
                key, number = partition_key(event.course, event.learner)
                by_partition[topic, number % count].append((key, cloudevent_headers(shared, event), event, row))
        async with asyncio.timeout(_SEND_TIMEOUT_SECONDS):
            sendings = (self._send_in_order(producer, *place, events) for place, events in by_partition.items())
            for outcome in await asyncio.gather(*sendings, return_exceptions=True):
                if isinstance(outcome, BaseException):
                    raise outcome
                refused += outcome
        return refused

    async def _send_in_order(
        self, producer: AIOKafkaProducer, topic: str, partition: int, events: Sequence[_Outgoing]
    ) -> _Refused:
        """Send events to one partition, and return those that were refused. Halving a batch finds the one at fault."""
        refused: _Refused = []
        most = len(events)
        while events:
            batch = producer.create_batch()
            for key, headers, event, _ in events[:most]:
                if batch.append(timestamp=None, key=key, value=event.payload, headers=headers) is None:
                    break
            count = batch.record_count()
            try:
                await (await producer.send_batch(batch, self._brokers.topic(topic), partition=partition))
                most *= 2
            except (*_TOO_LARGE, *_TOPIC_REFUSED) as error:
                if count > 1 and isinstance(error, _TOO_LARGE):
                    most = count // 2
                    continue
                reason = f"Not published: Kafka answered {error.message}."
                refused += [(row, RejectedEvent(event, reason)) for _, _, event, row in events[:count]]
            events = events[count:]
        return refused
