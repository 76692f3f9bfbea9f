"""What a service consists of: its API, tables, consumers, listeners and background work."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Generic

from google.protobuf.descriptor import FileDescriptor, ServiceDescriptor
from sqlalchemy import MetaData

from stepwell.client import Client
from stepwell.errors import InputError
from stepwell.runtime.archive.layout import ArchiveLayout
from stepwell.runtime.db.formats import M, NewerFormat
from stepwell.runtime.db.store import Store, Transaction
from stepwell.runtime.jobs.cleanup import CleanupJob
from stepwell.runtime.messaging.dead_letters import RejectedEvent
from stepwell.runtime.messaging.topics import Event, EventRecord, Topic


@dataclass(frozen=True)
class EventConsumer(Generic[M]):
    """Applies a topic's events, in batches, in one replica of the service. An event may arrive more than once.

    A consumer that nobody waits for can `linger` that many seconds, or under load four times as long, to gather
    larger batches.
    """

    topic: Topic[M]
    apply: Callable[[Transaction, Sequence[Event[M]]], Iterable[RejectedEvent] | None]
    linger: float = 0

    def pause_after(self, seconds: float, events: int) -> float:
        """Return the seconds to pause after a batch of so many events that took `seconds`.

        Much of a small batch's cost is fixed, so under load even an urgent consumer lets the next one fill.
        """
        return min(self.linger + 2 * seconds + 0.004 * events, max(4 * self.linger, 0.1))


@dataclass(frozen=True)
class EventListener(Generic[M]):
    """Handles a topic's new events in every replica. It may miss some, or get old ones, so they are only hints."""

    topic: Topic[M]
    handle: Callable[[M], None]

    def handle_records(self, records: Iterable[EventRecord]) -> None:
        for record in records:
            with suppress(InputError, NewerFormat):
                self.handle(self.topic.decode(record).message)

    @staticmethod
    def merge_by_topic(listeners: Sequence["EventListener[Any]"]) -> list["EventListener[Any]"]:
        """Return one listener for each topic, which calls all of that topic's listeners."""

        def handle_in_all(topic: Topic[Any], message: Any) -> None:
            for listener in listeners:
                if listener.topic is topic:
                    listener.handle(message)

        return [EventListener(topic, partial(handle_in_all, topic)) for topic in {one.topic for one in listeners}]


@dataclass(frozen=True)
class ServiceParts:
    """The parts of a running service.

    `servicer` has a method for each gRPC call, in snake case, from the request to the reply. `tasks` run for as long as
    the service does. A consumer of erasures replaces the default one.
    """

    servicer: object
    consumers: Sequence[EventConsumer[Any]] = ()
    listeners: Sequence[EventListener[Any]] = ()
    tasks: Sequence[Callable[[], Awaitable[None]]] = ()
    cleanup_jobs: Sequence[CleanupJob] = ()

    @staticmethod
    def joined(parts: Sequence["ServiceParts"]) -> "ServiceParts":
        """Return all these parts as one. A topic's consumers run in turn, in one transaction."""
        consumers = [consumer for part in parts for consumer in part.consumers]
        by_topic = {one.topic: [other for other in consumers if other.topic is one.topic] for one in consumers}
        servicers = [part.servicer for part in parts]
        calls = {name: getattr(one, name) for one in servicers for name in dir(one) if not name.startswith("_")}
        return ServiceParts(
            SimpleNamespace(**calls),
            [
                EventConsumer(topic, partial(_apply_in_turn, same), min(one.linger for one in same))
                for topic, same in by_topic.items()
            ],
            [listener for part in parts for listener in part.listeners],
            [task for part in parts for task in part.tasks],
            [job for part in parts for job in part.cleanup_jobs],
        )


def _apply_in_turn(
    consumers: Sequence[EventConsumer[M]], transaction: Transaction, events: Sequence[Event[M]]
) -> list[RejectedEvent]:
    return [rejected for consumer in consumers for rejected in consumer.apply(transaction, events) or ()]


@dataclass(frozen=True)
class Service:
    """The definition of a service, from which the host runs it.

    `build` runs in the event loop, once the tables are up to date. Its client reaches the other services, and retries
    one that is down for `retries_for` seconds. A service with a learner waiting leaves that at 0, to fall back at once.
    `linger` is that of its `Store`.
    """

    name: str
    proto: FileDescriptor
    tables: MetaData
    migrations: Path
    build: Callable[[Store, Client], Awaitable[ServiceParts]]
    retries_for: float = 0
    linger: float = 0.25
    archiving: ArchiveLayout = field(default_factory=ArchiveLayout)

    @property
    def api(self) -> ServiceDescriptor:
        (api,) = self.proto.services_by_name.values()
        return api
