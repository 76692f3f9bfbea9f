"""The counts of exposure, kept in the database so that a ceiling holds across replicas and restarts.

A replica chooses by its own copy, and adds what it has used to the stored count in batches. No call waits for a lock.
"""

import asyncio
import math
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial

import numpy as np
from sqlalchemy import Connection, bindparam, select

from stepwell.arrays import Floats
from stepwell.cat.constraints.exposure_control import ExposureControl, add_debts
from stepwell.cat.pick_kernels import MAX_SAVED_ALLOWANCE
from stepwell.runtime.db.batching import Batcher
from stepwell.runtime.db.database import DatabaseDown
from stepwell.runtime.db.formats import FORMAT, decode_message
from stepwell.runtime.db.sql import acquire_locks, delete_batch, fetch, lock_number, upsert
from stepwell.runtime.db.store import Store, Transaction, now
from stepwell.runtime.erasure import erased_at, lock_courses
from stepwell.runtime.jobs.cleanup import DAY
from stepwell.runtime.settings import Settings
from stepwell.v1.cat_pb2 import ExposureCount
from stepwell_cat_selector.tables import exposure

_FRESH_SECONDS = 0.02
_ALONE_SECONDS = 0.25
"""The pause between saves, while no other replica has changed those counts for `_SHARED_SECONDS`."""
_SHARED_SECONDS = 60
_PAUSE_FACTOR = 4
"""A replica pauses for this many times as long as its last save took, so that many replicas cannot jam one row."""
_LAST_SAVE_SECONDS = 2
_STORED = select(exposure).filter_by(course=bindparam("course"), ceiling=bindparam("ceiling"))


@dataclass(eq=False)
class LocalExposure:
    """This replica's count for one course and ceiling. `read` is when it last read the other replicas' uses.

    `changed` is the stored row's time as last seen here. Any other shows that a replica shares the count.
    """

    course: str
    ceiling: float
    exposure: ExposureControl = field(default_factory=ExposureControl)
    read: float = -math.inf
    changed: float = 0
    shared_until: float = -math.inf


class ExposureCounts:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.of = lru_cache(maxsize=4096)(LocalExposure)
        self._unsaved: dict[LocalExposure, float] = {}
        self._has_unsaved = asyncio.Event()
        self._share: Batcher[LocalExposure, None] = Batcher(self._sync_all)

    async def refresh(self, count: LocalExposure | None) -> None:
        """Read other replicas' uses, before choosing. A count that is in steady use is kept fresh by its saves."""
        if count and count not in self._unsaved and time.monotonic() > count.read + _FRESH_SECONDS:
            await self._share(count)

    def mark_unsaved(self, count: LocalExposure | None) -> None:
        """Have the count saved soon, after choosing."""
        if count:
            self._unsaved.setdefault(count, now())
            self._has_unsaved.set()

    async def serve(self) -> None:
        """Save changed counts until cancelled, and then once more."""
        try:
            while True:
                await self._has_unsaved.wait()
                began = time.monotonic()
                counts = list(self._unsaved)
                await self._save()
                pause = _FRESH_SECONDS if any(began < count.shared_until for count in counts) else _ALONE_SECONDS
                await asyncio.sleep(max(pause, min(_PAUSE_FACTOR * (time.monotonic() - began), 1)))
        except asyncio.CancelledError:
            with suppress(DatabaseDown, TimeoutError):
                await asyncio.wait_for(self._save(), _LAST_SAVE_SECONDS)
            raise

    async def _save(self) -> None:
        await asyncio.gather(*map(self._share, list(self._unsaved)))
        if not self._unsaved:
            self._has_unsaved.clear()

    async def _sync_all(self, asked: list[LocalExposure]) -> list[None]:
        counts, began = list(dict.fromkeys(asked)), time.monotonic()
        changes = {count: count.exposure.unshared.copy() for count in counts if count in self._unsaved}
        if changes:
            since = {count: self._unsaved[count] for count in changes}
            common = await self._store.write(partial(_add_changes, counts, changes, since))
        else:
            common = await self._store.read(lambda connection: [_read_debts(connection, count) for count in counts])
        for count, debts in zip(counts, common, strict=True):
            count.exposure.adopt(np.zeros(0) if debts is None else debts, changes.get(count, np.zeros(0)))
            count.read = began
            if not count.exposure.unshared.any():
                self._unsaved.pop(count, None)
        return [None] * len(asked)


def _read_debts(connection: Connection, count: LocalExposure) -> Floats | None:
    if not (rows := fetch(connection, _STORED, course=count.course, ceiling=count.ceiling)):
        return None
    (row,) = rows
    if row.changed != count.changed:
        count.changed, count.shared_until = row.changed, time.monotonic() + _SHARED_SECONDS
    counted = decode_message(ExposureCount, row.format, row.counted)
    debts = np.full(counted.items, -MAX_SAVED_ALLOWANCE)
    debts[list(counted.places)] = counted.debts
    return debts


def _add_changes(
    counts: list[LocalExposure],
    changes: dict[LocalExposure, Floats],
    since: dict[LocalExposure, float],
    transaction: Transaction,
) -> list[Floats | None]:
    """Store each count's change, and return its debts. A change from before its course was deleted is dropped."""
    lock_courses(transaction, (count.course for count in changes))
    acquire_locks(transaction.connection, (lock_number("exposure", count.course) for count in changes))
    common = []
    for count in counts:
        debts, whole = _read_debts(transaction.connection, count), (count.course, "")
        if count in changes and (debts is not None or erased_at(transaction, [whole]).get(whole, 0) < since[count]):
            debts = add_debts(np.zeros(0) if debts is None else debts, changes[count])
            places = np.flatnonzero(debts > -MAX_SAVED_ALLOWANCE)
            counted = ExposureCount(items=len(debts), places=places.tolist(), debts=debts[places].tolist())
            about = {"course": count.course, "ceiling": count.ceiling, "created": since[count]}
            kept = {"changed": transaction.now, "format": FORMAT, "counted": counted.SerializeToString()}
            upsert(transaction.connection, exposure, [about | kept])
            count.changed = transaction.now
        common.append(debts)
    return common


def delete_old_counts(transaction: Transaction, settings: Settings) -> bool:
    return delete_batch(
        transaction.connection, exposure, exposure.c.changed < transaction.now - DAY * settings.keep_days
    )
