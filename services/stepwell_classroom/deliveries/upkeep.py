"""The outbox's gauges, and deleting the events that are done with. A score's row stays, as it shows its state."""

import asyncio
from itertools import product

from sqlalchemy import func, select

from stepwell.runtime.db.sql import delete_batch
from stepwell.runtime.db.store import Store, Transaction, now
from stepwell.runtime.jobs.cleanup import DAY
from stepwell.runtime.observability import metrics
from stepwell.runtime.settings import Settings
from stepwell.v1.deliveries_pb2 import DELIVERY_STATE_DELIVERED, DELIVERY_STATE_FAILED, DELIVERY_STATE_PENDING
from stepwell_classroom.deliveries.events import KIND
from stepwell_classroom.deliveries.outbox import KINDS, UNDELIVERED
from stepwell_classroom.deliveries.tables import deliveries

_DAYS_DELIVERED = 7
_GAUGE_SECONDS = 5
_c = deliveries.c
_TOTALS = (
    select(_c.state, _c.kind, func.count(), func.min(_c.queued))
    .where(_c.state.in_(UNDELIVERED))
    .group_by(_c.state, _c.kind)
)


def delete_old_events(transaction: Transaction, settings: Settings) -> bool:
    """Delete delivered events after a week, and failed ones after `keep_days`. Return whether more may be left."""
    kept = {
        DELIVERY_STATE_DELIVERED: min(_DAYS_DELIVERED, settings.keep_days),
        DELIVERY_STATE_FAILED: settings.keep_days,
    }
    old = ((_c.state == state) & (_c.queued < transaction.now - days * DAY) for state, days in kept.items())
    return any(delete_batch(transaction.connection, deliveries, _c.kind == KIND, is_old) for is_old in old)


async def report_gauges(store: Store) -> None:
    while True:
        rows = await store.read(lambda connection: connection.execute(_TOTALS).all())
        totals = {(state, kind): (count, now() - oldest) for state, kind, count, oldest in rows}
        for state, kind in product(UNDELIVERED, KINDS):
            count, age = totals.get((state, kind), (0, 0))
            metrics.DELIVERIES.labels(kind, "pending" if state == DELIVERY_STATE_PENDING else "failed").set(count)
            if state == DELIVERY_STATE_PENDING:
                metrics.DELIVERY_AGE.labels(kind).set(age)
        await asyncio.sleep(_GAUGE_SECONDS)
