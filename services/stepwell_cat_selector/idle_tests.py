"""Ending the tests that were left idle. A result needs the course's model, so no cleanup job can do that alone."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from grpc import StatusCode
from sqlalchemy import Connection, exists, select, tuple_

from stepwell.client import CallError
from stepwell.runtime.db.formats import STEPPED
from stepwell.runtime.db.sql import AnyRow
from stepwell.runtime.db.store import Store, Transaction
from stepwell.runtime.jobs.leases import is_transient
from stepwell.runtime.settings import Settings
from stepwell_cat_selector.tables import deadlines, tests

logger = logging.getLogger(__name__)

_BATCH = 32
_c = tests.c


class IdleTests:
    """`expire` ends the test that has this course, id and version."""

    def __init__(self, store: Store, expire: Callable[[str, str, int], Awaitable[object]]) -> None:
        self._store = store
        self._expire = expire
        self._idle_since = 0.0
        self._is_due = asyncio.Event()

    def schedule(self, transaction: Transaction, settings: Settings) -> bool:
        """Have `serve` go through the idle tests once. This is a cleanup job."""
        self._idle_since = transaction.now - 3600 * settings.idle_hours
        transaction.after_commit.append(self._is_due.set)
        return False

    async def serve(self) -> None:
        while await self._is_due.wait():
            self._is_due.clear()
            place = 0.0, ""
            while rows := await self._store.read(partial(_idle_after, place, self._idle_since)):
                await asyncio.gather(*map(self._try_to_expire, rows))
                place = rows[-1].created, rows[-1].id

    async def _try_to_expire(self, row: AnyRow) -> None:
        try:
            await self._expire(row.course, row.id, row.version)
        except CallError as error:
            if not (is_transient(error) or error.code in (StatusCode.ABORTED, StatusCode.NOT_FOUND)):
                logger.warning("An idle test of %r could not be ended: %s", row.course, error)


def _idle_after(place: tuple[float, str], since: float, connection: Connection) -> Sequence[AnyRow]:
    # A test with a deadline ends by its own clock, however long it is left.
    has_deadline = exists().where(deadlines.c.course == _c.course, deadlines.c.test == _c.id)
    idle = ~_c.finished, _c.created < since, _c.changed < since, _c.format <= STEPPED, ~has_deadline
    query = select(_c.course, _c.id, _c.version, _c.created).where(*idle, tuple_(_c.created, _c.id) > place)
    return connection.execute(query.order_by(_c.created, _c.id).limit(_BATCH)).all()
