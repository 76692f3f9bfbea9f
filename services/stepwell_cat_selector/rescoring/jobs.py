"""Rescoring the queued tests in the background, in any replica.

An event says only that a test's answers have changed. The marks are then fetched as they are by now, so events may come
twice or out of order.
"""

import asyncio
import logging
import time
import uuid
from collections.abc import Mapping, Sequence
from functools import partial

from grpc import StatusCode

from stepwell.client import CallError, Client
from stepwell.limits import BATCH
from stepwell.runtime.db.sql import AnyRow
from stepwell.runtime.db.store import Store, Transaction
from stepwell.runtime.jobs.leases import is_transient
from stepwell.runtime.jobs.signals import Signal, wait_at_most
from stepwell.runtime.messaging.topics import CORRECTIONS, TESTS, Event
from stepwell.runtime.service import EventConsumer
from stepwell.runtime.sessions.session_store import SessionChange, SessionStore
from stepwell.v1 import cat_pb2 as cat
from stepwell.v1.events_pb2 import MarksCorrected
from stepwell.v1.psychometrics_pb2 import GetMarksRequest, ResponseMark
from stepwell_cat_selector import tables
from stepwell_cat_selector.rescoring import queue
from stepwell_cat_selector.rescoring.marks import rescore
from stepwell_cat_selector.results import complete_result, has_percent
from stepwell_cat_selector.session import public_view
from stepwell_cat_selector.session_loader import CatSessionLoader

logger = logging.getLogger(__name__)

_POLL_SECONDS = 1.0


class RescoringJobs:
    def __init__(self, store: Store, client: Client, loader: CatSessionLoader) -> None:
        self._store = store
        self._client = client
        self._loader = loader
        self._noted = Signal()
        # Not the lifecycle's store, whose metrics would count a test as finished once more.
        self._tests = SessionStore(store, tables.tests, cat.Test, lambda _: None)
        self.consumer = EventConsumer(CORRECTIONS, self._note)

    async def serve(self) -> None:
        """Keep rescoring. Each batch is followed by a pause as long as itself, which is left to live answers."""
        while True:
            noted, start = self._noted.next(), time.monotonic()
            if not await self._store.read(queue.has_due):
                await wait_at_most(noted, _POLL_SECONDS)
                continue
            rows = await self._store.write_in_turn(queue.claim_due)
            for course in {row.course for row in rows}:
                theirs = [row for row in rows if row.course == course]
                try:
                    await self._rescore_all(course, theirs)
                except CallError as error:
                    _log_failure(course, error)
            await asyncio.sleep(min(time.monotonic() - start, _POLL_SECONDS))

    def _note(self, transaction: Transaction, events: Sequence[Event[MarksCorrected]]) -> None:
        queue.note_corrections(transaction, events)
        transaction.after_commit.append(self._noted.fire)

    async def _rescore_all(self, course: str, rows: Sequence[AnyRow]) -> None:
        """Rescore one course's tests. One that fails stays claimed, and is tried again when the claim runs out."""
        tests = await asyncio.gather(*map(self._stored_test, rows))
        ids = [asked.response_id for test in tests if test for asked in test.asked]
        marks: dict[str, ResponseMark] = {}
        for start in range(0, len(ids), BATCH):
            request = GetMarksRequest(course=course, response_ids=ids[start : start + BATCH])
            reply = await self._client.get_marks(request)
            if reply.regrading:
                # Some replies still have their old marks.
                await self._store.write_in_turn(partial(queue.postpone, rows, _POLL_SECONDS / 4))
                return
            marks |= {mark.response_id: mark for mark in reply.marks}
        saving = (self._rescore(row, test, marks) for row, test in zip(rows, tests, strict=True))
        for error in filter(None, await asyncio.gather(*saving, return_exceptions=True)):
            _log_failure(course, error)

    async def _stored_test(self, row: AnyRow) -> cat.Test | None:
        try:
            return await self._tests.get(row.course, row.test)
        except CallError as error:
            if error.code is not StatusCode.NOT_FOUND:
                raise
        return None

    async def _rescore(self, row: AnyRow, test: cat.Test | None, marks: Mapping[str, ResponseMark]) -> None:
        if test is None or not await self._apply(test, marks):
            await self._store.write_in_turn(partial(queue.settle, row, test))
            return

        def with_save(transaction: Transaction) -> None:
            if not queue.settle(row, test, transaction):
                raise CallError(StatusCode.CANCELLED, "The test's answers have been corrected again.")

        async def step() -> SessionChange[cat.EndTestResponse]:
            return SessionChange(cat.EndTestResponse(), test, [(TESTS, public_view(test))], with_save=with_save)

        test.version += 1
        request = cat.EndTestRequest(course=test.course, test_id=test.id, request_id=uuid.uuid4().hex)
        await self._tests.change(request, cat.EndTestResponse, step)

    async def _apply(self, test: cat.Test, marks: Mapping[str, ResponseMark]) -> bool:
        session = await self._loader.load_to_score(test)
        if not has_percent(test):
            await asyncio.to_thread(complete_result, session)
        return await asyncio.to_thread(rescore, session, marks)


def _log_failure(course: str, error: BaseException) -> None:
    lost_a_race = isinstance(error, CallError) and error.code in (StatusCode.CANCELLED, StatusCode.ABORTED)
    level = logging.DEBUG if lost_a_race or is_transient(error) else logging.ERROR
    logger.log(level, "A test of %r was not rescored, and will be tried again", course, exc_info=error)
