"""Batching, so that concurrent requests share one trip to the database."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Sequence
from contextvars import Context
from itertools import islice
from typing import Generic, TypeVar

from stepwell.runtime.db.database import DatabaseDown

T = TypeVar("T")
R = TypeVar("R")

_LULL_SECONDS = 0.004
_MAX_GATHERING_SECONDS = 0.04
_CROWD = 3


class Batcher(Generic[T, R]):
    """Hands `work` all that arrived while its last batch ran, so a lone request waits for nothing.

    A batch has a high fixed cost. So among three or more concurrent requests, it starts only at a lull in their
    arrivals, or after 40 ms. That is needless, and `gathers` turns it off, where they all come from another batch.
    `spacing` returns the least seconds from one batch's start to the next, for requests that are worth a longer wait.

    `work` returns a result or an exception for each request. If it raises, it must have changed nothing: the requests
    are then tried one by one, so that only the one at fault fails.
    """

    def __init__(
        self,
        work: Callable[[list[T]], Awaitable[Sequence[R | Exception]]],
        *,
        most: int = 256,
        gathers: bool = True,
        spacing: Callable[[], float] = lambda: 0,
    ) -> None:
        self._gathers = gathers
        self._spacing = spacing
        self._last_start = -math.inf
        self._work = work
        self._most = most
        self._waiting: dict[asyncio.Future[R], T] = {}
        self._worker: asyncio.Task[None] | None = None
        self._last_size = 0

    async def __call__(self, request: T) -> R:
        if self._worker is None or self._worker.done():
            # A batch belongs to no one request's trace.
            self._worker = asyncio.create_task(self._drain(), context=Context())
        result: asyncio.Future[R] = self._worker.get_loop().create_future()
        self._waiting[result] = request
        try:
            return await result
        finally:
            # While the database stalls, requests that have timed out must not pile up.
            self._waiting.pop(result, None)

    async def _drain(self) -> None:
        while self._waiting:
            if (early := self._last_start + self._spacing() - time.monotonic()) > 0:
                await asyncio.sleep(early)
            elif self._gathers and max(self._last_size, len(self._waiting)) >= _CROWD:
                await self._gather()
            self._last_size, self._last_start = len(self._waiting), time.monotonic()
            taken = [(self._waiting.pop(result), result) for result in list(islice(self._waiting, self._most))]
            if batch := [(request, result) for request, result in taken if not result.cancelled()]:
                await self._run(batch)

    async def _gather(self) -> None:
        seen, until = 0, time.monotonic() + _MAX_GATHERING_SECONDS
        while seen < (seen := len(self._waiting)) < self._most and time.monotonic() < until:  # noqa: ASYNC110
            await asyncio.sleep(_LULL_SECONDS)

    async def _run(self, batch: list[tuple[T, asyncio.Future[R]]]) -> None:
        try:
            outcomes = await self._work([request for request, _ in batch])
        except Exception as error:
            if len(batch) > 1 and not isinstance(error, DatabaseDown):
                for one in batch:
                    await self._run([one])
                return
            outcomes = [error] * len(batch)
        for (_, result), outcome in zip(batch, outcomes, strict=True):
            if result.cancelled():
                continue
            if isinstance(outcome, Exception):
                result.set_exception(outcome)
            else:
                result.set_result(outcome)
