"""Claiming deliveries under a lease, so that one replica at a time sends each, and saving what came of the tries."""

import random
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, func, select

from stepwell.runtime.db.formats import FORMAT
from stepwell.runtime.db.sql import Query
from stepwell.runtime.db.store import Transaction
from stepwell.runtime.jobs.cleanup import DAY
from stepwell.v1.deliveries_pb2 import DELIVERY_STATE_DELIVERED, DELIVERY_STATE_FAILED
from stepwell_classroom.deliveries.outbox import Delivery, DeliveryFailed, requeued
from stepwell_classroom.deliveries.tables import deliveries

LEASE_SECONDS = 30
GIVE_UP_SECONDS = 3 * DAY
LONGEST_PAUSE_SECONDS = 3600
_SHORTEST_PAUSE_SECONDS = 2

_c = deliveries.c


@dataclass(frozen=True)
class Claim:
    """The right to send one version of a delivery, until the lease `expires`."""

    delivery: Delivery
    version: int
    queued: float
    lease: str
    expires: float


@dataclass(frozen=True)
class Outcome:
    claim: Claim
    failure: DeliveryFailed | None
    ends_outage: bool = False
    """Its target had been failing, so the others that wait for it need wait no longer."""


def pause_before_retry(waited: float, retry_after: float) -> float:
    """Return the seconds until the next try: about a quarter of the time waited so far, or what the target asks."""
    pause = min(max(waited / 4, _SHORTEST_PAUSE_SECONDS), LONGEST_PAUSE_SECONDS)
    return max(pause * random.uniform(0.5, 1), min(retry_after, DAY))


def _targets_query() -> Query:
    """Return the query for each target's earliest `due`. It hops from target to target, however long their queues."""
    pending = _c.kind == bindparam("kind"), _c.due.is_not(None)
    first = select(_c.target).where(*pending).order_by(_c.target).limit(1)
    targets = select(first.scalar_subquery().label("name")).cte("targets", recursive=True)
    following = first.where(_c.target > targets.c.name).correlate(targets).scalar_subquery()
    targets = targets.union_all(select(following).where(targets.c.name.is_not(None)))
    earliest = select(func.min(_c.due)).where(*pending, _c.target == targets.c.name).scalar_subquery()
    return select(targets.c.name, earliest.label("due")).where(targets.c.name.is_not(None))


_TARGETS = _targets_query()


def pending_targets(kind: str, connection: Connection) -> dict[str, float]:
    """Return the targets that have pending deliveries, each with the time at which the first can be claimed."""
    return {row.name: row.due for row in connection.execute(_TARGETS, {"kind": kind})}


def claim(transaction: Transaction, kind: str, wanted: Mapping[str, int]) -> list[Claim]:
    """Claim up to so many of each target's due deliveries, those that have waited longest."""
    connection, lease, expires = transaction.connection, uuid.uuid4().hex, transaction.now + LEASE_SECONDS
    due = select(deliveries).where(_c.kind == kind, _c.due <= transaction.now, _c.format <= FORMAT).order_by(_c.due)
    rows = [
        row
        for target, most in wanted.items()
        for row in connection.execute(due.filter_by(target=target).limit(most).with_for_update(skip_locked=True)).all()
    ]
    if rows:
        take = deliveries.update().where(_c.course == bindparam("its"), _c.id == bindparam("key"))
        connection.execute(take.values(lease=lease, due=expires), [{"its": row.course, "key": row.id} for row in rows])
    return [
        Claim(
            Delivery(row.id, kind, row.course, row.learner, row.target, row.subject, row.payload),
            row.version,
            row.queued,
            lease,
            expires,
        )
        for row in rows
    ]


def settle(transaction: Transaction, outcomes: Iterable[Outcome]) -> None:
    """Save what came of these tries, and end their leases."""
    for outcome in outcomes:
        _settle(transaction, outcome)


def _settle(transaction: Transaction, outcome: Outcome) -> None:
    connection, now, held, failure = transaction.connection, transaction.now, outcome.claim, outcome.failure
    delivery = held.delivery
    row = deliveries.update().filter_by(course=delivery.course, id=delivery.id)
    waiting = deliveries.update().filter_by(kind=delivery.kind, target=delivery.target, lease=None)
    tried = {"lease": None, "tried": now, "tries": _c.tries + 1, "problem": failure.reason if failure else ""}
    if failure and failure.retry and now - held.queued < GIVE_UP_SECONDS:
        result: dict[str, object] = {"due": now + pause_before_retry(now - held.queued, failure.retry_after)}
    else:
        result = {"due": None, "state": DELIVERY_STATE_FAILED if failure else DELIVERY_STATE_DELIVERED}
    if not connection.execute(row.filter_by(lease=held.lease, version=held.version).values(tried | result)).rowcount:
        # A newer payload has waited for this try. Or the lease ran out, and this one may have arrived after it.
        if not connection.execute(row.filter_by(lease=held.lease).values(lease=None, due=now)).rowcount:
            connection.execute(row.where(_c.version > held.version).values(requeued(now)))
    elif failure and failure.retry and result["due"] is None:
        # A target that is down gets few tries, so the rest of a long queue would never come to their last.
        as_old = waiting.where(_c.due.is_not(None), _c.queued <= now - GIVE_UP_SECONDS)
        connection.execute(as_old.values(result | {"problem": failure.reason}))
    if outcome.ends_outage:
        connection.execute(waiting.where(_c.due > now).values(due=now))
