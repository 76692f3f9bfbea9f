"""The outbox: queueing what is to be sent, in the transaction that causes it, and reading how it went."""

import hashlib
import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from google.protobuf.timestamp_pb2 import Timestamp
from sqlalchemy import ColumnElement, bindparam, case, select

from stepwell.client.convert.messages import set_time
from stepwell.runtime.db.formats import FORMAT
from stepwell.runtime.db.sql import AnyRow, Values, insert_missing, insert_new
from stepwell.runtime.db.store import Transaction
from stepwell.v1.deliveries_pb2 import DELIVERY_STATE_FAILED, DELIVERY_STATE_PENDING, DeliveryReport
from stepwell_classroom.deliveries.tables import deliveries

KINDS = "score", "webhook"
UNDELIVERED = DELIVERY_STATE_PENDING, DELIVERY_STATE_FAILED

_c = deliveries.c
REPORTS = select(*(column for column in _c if column is not _c.payload))
"""The query for the rows of `report_of`."""


@dataclass(frozen=True)
class Delivery:
    """Something to send. The deliveries of one `target` slow down together when it fails, and hold up no others."""

    id: str
    kind: str
    course: str
    learner: str
    target: str
    subject: str
    payload: bytes

    @classmethod
    def of(
        cls, kind: str, course: str, learner: str, target: str, subject: str, payload: bytes, event: str = ""
    ) -> "Delivery":
        """Return a delivery whose id follows from all but its payload. `event` tells apart those on one subject."""
        digest = hashlib.sha256(json.dumps([kind, course, learner, target, subject, event]).encode()).hexdigest()
        return cls(digest[:32], kind, course, learner, target, subject, payload)


class DeliveryFailed(Exception):
    """A try failed. With `retry` there will be another, no sooner than in `retry_after` seconds.

    The course's managers see the reason. With `only_this`, the target is up, and has turned down this one message.
    """

    def __init__(self, reason: str, retry: bool, retry_after: float = 0, *, only_this: bool = False) -> None:
        super().__init__(reason)
        self.reason, self.retry, self.retry_after, self.only_this = reason, retry, retry_after, only_this

    def reworded(self, reason: str) -> "DeliveryFailed":
        return DeliveryFailed(reason, self.retry, self.retry_after, only_this=self.only_this)


def enqueue_all(transaction: Transaction, batch: Iterable[Delivery]) -> None:
    """Queue payloads. Each replaces the one with its id, and if that is on its way, is sent after it."""
    latest = dict(sorted({(one.course, one.id): one for one in batch}.items()))
    rows = [_new_row(transaction, one, transaction.now) for one in latest.values()]
    new = set(insert_new(transaction.connection, deliveries, rows))
    known = [{"its": one.course, "key": one.id, "new": one.payload} for key, one in latest.items() if key not in new]
    if known:
        replace = deliveries.update().where(_c.course == bindparam("its"), _c.id == bindparam("key"))
        values = {**requeued(transaction.now), "payload": bindparam("new"), "format": FORMAT}
        transaction.connection.execute(replace.values(values), known)


def enqueue_once(transaction: Transaction, batch: Iterable[tuple[Delivery, float]]) -> None:
    """Queue the deliveries whose ids are new. With each comes when its cause began, which an erasure goes by."""
    insert_missing(transaction.connection, deliveries, [_new_row(transaction, one, began) for one, began in batch])


def requeued(now: float) -> dict[str, object]:
    """Return the changes that have a row sent afresh: now, or once the try that is on its way has ended."""
    due = case((_c.lease.is_(None), now), else_=_c.due)
    return {"version": _c.version + 1, "state": DELIVERY_STATE_PENDING, "queued": now, "due": due, "tries": 0}


def drop_deliveries(
    transaction: Transaction, course: str, kind: str, *, target: str | None = None, subject: str | None = None
) -> None:
    """Delete the deliveries, sent or not, to a target or on a subject that is gone."""
    transaction.connection.execute(deliveries.delete().where(*matching(course, kind, target, subject)))


def matching(
    course: str, kind: str | None, target: str | None, subject: str | None, learners: Collection[str] | None = None
) -> list[ColumnElement[bool]]:
    """Return the conditions of the filters that are not None."""
    filters = {_c.course: course, _c.kind: kind, _c.target: target, _c.subject: subject}
    conditions = [column == value for column, value in filters.items() if value is not None]
    return conditions if learners is None else [*conditions, _c.learner.in_(learners)]


def report_of(row: AnyRow) -> DeliveryReport:
    return DeliveryReport(
        id=row.id,
        kind=row.kind,
        target=row.target,
        learner=row.learner,
        subject=row.subject,
        state=row.state,
        queued=as_time(row.queued),
        tries=row.tries,
        last_try=as_time(row.tried),
        next_try=None if row.lease else as_time(row.due),
        problem=row.problem,
    )


def as_time(seconds: float | None) -> Timestamp | None:
    if seconds is None:
        return None
    set_time(time := Timestamp(), seconds)
    return time


def _new_row(transaction: Transaction, delivery: Delivery, created: float) -> Values:
    given = {name: getattr(delivery, name) for name in ("course", "id", "kind", "target", "learner", "subject")}
    return given | {
        "format": FORMAT,
        "payload": delivery.payload,
        "version": 1,
        "state": DELIVERY_STATE_PENDING,
        "queued": transaction.now,
        "due": transaction.now,
        "tries": 0,
        "problem": "",
        "created": created,
    }
