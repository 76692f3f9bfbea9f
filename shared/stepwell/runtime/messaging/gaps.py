"""Gaps: the times when Kafka lost events before a consumer had applied them.

A gap is kept for ever, since a service that has to make up for it may be down for any time. It raises an alert until an
operator clears it.
"""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sqlalchemy import Connection, select

from stepwell.errors import InputError
from stepwell.runtime.db.sql import AnyRow, insert_all, insert_missing
from stepwell.runtime.db.store import Transaction, now
from stepwell.runtime.db.tables import gaps, letters, logs
from stepwell.runtime.messaging.dead_letters import LetterStatus
from stepwell.runtime.messaging.topics import Topic
from stepwell.runtime.settings import Settings

logger = logging.getLogger(__name__)


def open_log(topic: str, place: str, topic_id: str, transaction: Transaction) -> str:
    """Return the name under which a consumer keeps its offsets. Record a gap if the topic is not the one it last read.

    `place` names the Kafka cluster and the prefix. Alone, it is the name of the first log, as in release 0.1.0.
    """
    connection, ours = transaction.connection, {"service": transaction.service, "topic": topic}
    identity = f"{place}/{topic_id}"
    insert_missing(connection, logs, [ours | {"identity": identity, "log": place, "complete": 0.0}])
    known = connection.execute(select(logs).filter_by(**ours).with_for_update()).one()
    if known.identity == identity:
        return str(known.log)
    record_gap(transaction, topic, "The topic was made again or moved. What the old one still held is lost.")
    connection.execute(logs.update().filter_by(**ours).values(identity=identity, log=identity))
    # No other copy of such an event is left.
    blocking = letters.update().filter_by(**ours, status=LetterStatus.BLOCKING)
    connection.execute(blocking.values(status=LetterStatus.DEAD))
    return identity


def mark_complete(topic: str, log: str, time: float, transaction: Transaction) -> None:
    """Record that each event published before this time has been applied, or is in a gap that has been recorded."""
    ours = logs.update().filter_by(service=transaction.service, topic=topic, log=log)
    transaction.connection.execute(ours.where(logs.c.complete < time).values(complete=time))


def record_gap(transaction: Transaction, topic: str, reason: str) -> None:
    ours = {"service": transaction.service, "topic": topic}
    since = transaction.connection.scalars(select(logs.c.complete).filter_by(**ours)).one()
    insert_all(transaction.connection, gaps, [ours | {"reason": reason, "since": since, "found": transaction.now}])
    message = "%s may have missed events of the topic %s. %s See: stepwell events gaps"
    transaction.after_commit.append(partial(logger.error, message, transaction.service, topic, reason))


def repair_job(topic: Topic[Any], repair: Callable[[Transaction], None]) -> Callable[[Transaction, Settings], bool]:
    """Return the cleanup job that calls `repair` once after the service has had a gap in this topic."""

    def repair_gaps(transaction: Transaction, _: Settings) -> bool:
        ours = gaps.update().filter_by(service=transaction.service, topic=topic.name, repaired=None)
        if transaction.connection.execute(ours.values(repaired=transaction.now)).rowcount:
            repair(transaction)
        return False

    return repair_gaps


def uncleared_gaps(connection: Connection) -> Sequence[AnyRow]:
    return connection.execute(select(gaps).filter_by(cleared=None).order_by(gaps.c.number)).all()


def clear_gaps(connection: Connection, numbers: Sequence[int] | None) -> int:
    """End the alert for these gaps, or for all if `numbers` is None. Return how many there were."""
    clear = gaps.update().filter_by(cleared=None).values(cleared=now()).returning(gaps.c.number)
    cleared = set(connection.scalars(clear if numbers is None else clear.where(gaps.c.number.in_(numbers))))
    if missing := sorted(set(numbers or ()) - cleared):
        raise InputError(f"There is no gap {missing[0]}. List them with: stepwell events gaps")
    return len(cleared)
