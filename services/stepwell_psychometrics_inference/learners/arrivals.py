"""Waiting for the responses that a call names in `after`. One query looks for those of all waiting calls."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextvars import Context
from functools import partial
from typing import TypeAlias, TypeVar

from sqlalchemy import Connection

from stepwell.runtime.db.store import Store
from stepwell.runtime.jobs.signals import wait_at_most
from stepwell.runtime.messaging.topics import MASTERY
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell_psychometrics_inference.courses.catalog import get_courses
from stepwell_psychometrics_inference.learners.estimates import stored_ids

Estimate = TypeVar("Estimate", psy.GetLearnerResponse, psy.PredictResponse)
_Request: TypeAlias = psy.GetLearnerRequest | psy.PredictRequest

_POLL_SECONDS = 0.05
"""How soon a response is noticed that another replica has stored."""


class ResponseArrivals:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._stored = store.database.published[MASTERY.name]
        self._waiting: dict[asyncio.Event, _Request] = {}
        self._watcher: asyncio.Task[None] | None = None

    async def until_fresh(
        self, request: _Request, estimate: Callable[[], Awaitable[Estimate]], seconds: float
    ) -> Estimate:
        """Return an estimate that includes the responses in the request's `after`, or a stale one when time is up."""
        if request.after:
            self._waiting[arrived := asyncio.Event()] = request
            if self._watcher is None or self._watcher.done():
                self._watcher = asyncio.create_task(self._watch(), context=Context())
            try:
                await wait_at_most(arrived, seconds)
            finally:
                self._waiting.pop(arrived, None)
        return await estimate()

    async def _watch(self) -> None:
        while self._waiting:
            stored, waiting = self._stored.next(), dict(self._waiting)
            try:
                ready = await self._store.read(partial(_arrived, list(waiting.values())))
            except Exception:
                # Each call meets the fault in its own estimate, and reports it.
                ready = [True] * len(waiting)
            for arrived, is_ready in zip(waiting, ready, strict=True):
                if is_ready:
                    self._waiting.pop(arrived, None)
                    arrived.set()
            if self._waiting:
                await wait_at_most(stored, _POLL_SECONDS)


def _arrived(requests: Sequence[_Request], connection: Connection) -> list[bool]:
    wanted: defaultdict[str, list[str]] = defaultdict(list)
    for request in requests:
        wanted[request.course] += request.after
    here = {course: stored_ids(connection, course, ids) for course, ids in wanted.items()}
    # Nothing will arrive for a course that does not exist.
    gone = {
        name
        for name, course in zip(here, get_courses(list(here), connection), strict=True)
        if isinstance(course, Exception)
    }
    return [request.course in gone or here[request.course].issuperset(request.after) for request in requests]
