"""Time limits: each learner's extra time, a test's deadline, and which tests are due to be looked at."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from stepwell.errors import InputError
from stepwell.limits import EXTRA_PERCENT, TIME_LIMIT_SECONDS, check_range
from stepwell.runtime.db.batching import Batcher
from stepwell.runtime.db.sql import AnyRow, fetch_by_keys, keyed_query, upsert
from stepwell.runtime.db.store import Store, Transaction, now
from stepwell.runtime.transport.idempotency import apply_once
from stepwell.v1 import cat_pb2 as cat
from stepwell_cat_selector.settings import check_time_limits
from stepwell_cat_selector.tables import deadlines, extra_times, moved_limits

_BATCH = 64
_EXTRA = keyed_query(select(extra_times), extra_times.c.learner)
_MOVED = keyed_query(select(moved_limits), moved_limits.c.learner)


class TimeLimits:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.extra_time: Batcher[tuple[str, str], cat.ExtraTime] = Batcher(
            lambda learners: store.read(lambda connection: _extra_times(connection, learners))
        )
        self._moved: Batcher[tuple[str, str, str], AnyRow | None] = Batcher(
            lambda tests: store.read(lambda connection: _moved_limits(connection, tests))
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

    async def move_deadline(self, request: cat.MoveDeadlineRequest, test: cat.Test) -> cat.MoveDeadlineResponse:
        check_time_limits(request)
        if not test.settings.exam:
            raise InputError("Only a test that has an exam's name can have its deadline moved.")
        # Dated like the test, so that an erasure of the one covers the other.
        about = {"course": test.course, "test": test.id, "created": test.started.ToMicroseconds() / 1e6}
        ends_by = request.ends_by.ToMicroseconds() if request.HasField("ends_by") else None
        row = {"number": request.number, "seconds": request.time_limit_seconds, "ends_by": ends_by}

        def move(transaction: Transaction) -> cat.MoveDeadlineResponse:
            upsert(
                transaction.connection, moved_limits, [{**about, "learner": test.learner, **row}], if_greater="number"
            )
            upsert(transaction.connection, deadlines, [{**about, "due": transaction.now}])
            return cat.MoveDeadlineResponse()

        return await apply_once(self._store, request, cat.MoveDeadlineResponse, move, test.learner)

    async def is_overdue(self, test: cat.Test) -> bool:
        """Update an open test's deadline with any move and any extra time, and return whether that has passed."""
        if test.stop_reason:
            return False
        asked, settings = now(), test.settings
        if settings.exam and test.version and (moved := await self._moved((test.course, test.learner, test.id))):
            _apply_move(moved, test)
        limit, ends = settings.time_limit_seconds, []
        if settings.HasField("ends_by"):
            ends.append(settings.ends_by.ToMicroseconds())
        elif not limit:
            return False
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
        """Move a stored deadline to that of its test, or delete it if the test has none, or is finished or gone."""
        # A move since the row was read has made it due again.
        key = {"course": row.course, "test": row.test, "due": row.due}
        due = _deadline_seconds(test) if test and test.HasField("deadline") and not test.stop_reason else None
        change = deadlines.delete() if due is None else deadlines.update().values(due=due)
        await self._store.write(lambda transaction: transaction.connection.execute(change.filter_by(**key)).rowcount)


def store_deadline(transaction: Transaction, test: cat.Test) -> None:
    """Store a new test's deadline, if it has one, so that it is ended on time."""
    if test.HasField("deadline"):
        row = {"course": test.course, "test": test.id, "created": transaction.now, "due": _deadline_seconds(test)}
        upsert(transaction.connection, deadlines, [row])


def _deadline_seconds(test: cat.Test) -> float:
    return test.deadline.ToMicroseconds() / 1e6


def _moved_limits(connection: Connection, tests: list[tuple[str, str, str]]) -> list[AnyRow | None]:
    rows = fetch_by_keys(connection, _MOVED, [test[:2] for test in tests])
    found = {(row.course, row.learner, row.test): row for row in rows}
    return [found.get(test) for test in tests]


def _apply_move(moved: AnyRow, test: cat.Test) -> None:
    test.ClearField("deadline")
    test.settings.ClearField("ends_by")
    test.settings.time_limit_seconds = moved.seconds
    if moved.ends_by is not None:
        test.settings.ends_by.FromMicroseconds(moved.ends_by)


def _extra_times(connection: Connection, learners: list[tuple[str, str]]) -> list[cat.ExtraTime]:
    found = {(row.course, row.learner): row for row in fetch_by_keys(connection, _EXTRA, learners)}
    return [
        cat.ExtraTime(percent=found[who].percent, seconds=found[who].seconds) if who in found else cat.ExtraTime()
        for who in learners
    ]
