"""Time limits: each learner's extra time, a test's deadline, and which tests are due to be looked at."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from stepwell.limits import EXTRA_PERCENT, TIME_LIMIT_SECONDS, check_range
from stepwell.runtime.db.batching import Batcher
from stepwell.runtime.db.sql import AnyRow, fetch_by_keys, keyed_query, upsert
from stepwell.runtime.db.store import Store, Transaction, now
from stepwell.runtime.transport.idempotency import apply_once
from stepwell.v1 import cat_pb2 as cat
from stepwell_cat_selector.tables import deadlines, extra_times

_BATCH = 64
_EXTRA = keyed_query(select(extra_times), extra_times.c.learner)


class TimeLimits:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.extra_time: Batcher[tuple[str, str], cat.ExtraTime] = Batcher(
            lambda learners: store.read(lambda connection: _extra_times(connection, learners))
        )

    async def set_extra_time(self, request: cat.SetExtraTimeRequest, checked: float) -> cat.SetExtraTimeResponse:
        """Store extra time, dated `checked`: before the course was found, so that a deletion since still covers it."""
        extra, who = request.extra_time, {"course": request.course, "learner": request.learner}
        check_range("percent of extra time", extra.percent, 0, EXTRA_PERCENT)
        check_range("number of extra seconds", extra.seconds, 0, TIME_LIMIT_SECONDS)

        def replace(transaction: Transaction) -> cat.SetExtraTimeResponse:
            transaction.connection.execute(extra_times.delete().filter_by(**who))
            row = {**who, "created": checked, "percent": extra.percent, "seconds": extra.seconds}
            upsert(transaction.connection, extra_times, [row] if extra.percent or extra.seconds else [])
            return cat.SetExtraTimeResponse(extra_time=extra)

        return await apply_once(self._store, request, cat.SetExtraTimeResponse, replace, request.learner)

    async def is_overdue(self, test: cat.Test) -> bool:
        """Update an open test's deadline with its learner's extra time, and return whether that has passed."""
        limit, has_end = test.settings.time_limit_seconds, test.settings.HasField("ends_by")
        if test.stop_reason or not (limit or has_end):
            return False
        asked, ends = now(), [test.settings.ends_by.ToMicroseconds()] if has_end else []
        if limit:
            extra = await self.extra_time((test.course, test.learner))
            ends.append(test.started.ToMicroseconds() + limit * (100 + extra.percent) * 10**4 + extra.seconds * 10**6)
        test.deadline.FromMicroseconds(min(ends))
        return asked > _deadline_seconds(test)

    async def due(self) -> Sequence[AnyRow]:
        """Return some of the tests whose deadline, as last known, has passed."""
        query = select(deadlines).where(deadlines.c.due < now()).order_by(deadlines.c.due).limit(_BATCH)
        return await self._store.read(lambda connection: connection.execute(query).all())

    async def reschedule(self, row: AnyRow, test: cat.Test | None) -> None:
        """Move a stored deadline to that of its test, or delete it if the test is finished or gone."""
        key = {"course": row.course, "test": row.test}
        due = _deadline_seconds(test) if test and not test.stop_reason else None
        change = deadlines.delete() if due is None else deadlines.update().values(due=due)
        await self._store.write(lambda transaction: transaction.connection.execute(change.filter_by(**key)).rowcount)


def store_deadline(transaction: Transaction, test: cat.Test) -> None:
    """Store a new test's deadline, if it has one, so that it is ended on time."""
    if test.HasField("deadline"):
        row = {"course": test.course, "test": test.id, "created": transaction.now, "due": _deadline_seconds(test)}
        upsert(transaction.connection, deadlines, [row])


def _deadline_seconds(test: cat.Test) -> float:
    return test.deadline.ToMicroseconds() / 1e6


def _extra_times(connection: Connection, learners: list[tuple[str, str]]) -> list[cat.ExtraTime]:
    found = {(row.course, row.learner): row for row in fetch_by_keys(connection, _EXTRA, learners)}
    return [
        cat.ExtraTime(percent=found[who].percent, seconds=found[who].seconds) if who in found else cat.ExtraTime()
        for who in learners
    ]
