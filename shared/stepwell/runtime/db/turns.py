"""Turns for the transactions of bulk work, so that a call's write waits behind one of them at most."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

_LONGEST_REST_SECONDS = 0.1
_BUSY_SECONDS = 0.25


class BulkTurns:
    """Gives one turn at a time.

    While other writes come too, it rests before a turn for as long as the last one took, and runs `tidy` meanwhile.
    Calls then have SQLite's writer and the GIL to themselves for half of the time.
    """

    def __init__(self, tidy: Callable[[], Awaitable[object]]) -> None:
        self._tidy = tidy
        self._lock = asyncio.Lock()
        self._writes = 0
        self._writes_if_alone = math.inf
        self._busy_until = -math.inf
        self._rest = 0.0

    @property
    def is_busy(self) -> bool:
        """Whether another write came during this turn or a recent one."""
        return self._writes > self._writes_if_alone or time.monotonic() < self._busy_until

    def count_write(self) -> None:
        self._writes += 1

    @asynccontextmanager
    async def take(self) -> AsyncIterator[None]:
        """Wait for a turn, in which to make one write."""
        async with self._lock:
            self._writes_if_alone = self._writes + 1
            if self.is_busy:
                await asyncio.gather(self._tidy(), asyncio.sleep(self._rest))
            start = time.monotonic()
            try:
                yield
            finally:
                self._rest = min(time.monotonic() - start, _LONGEST_REST_SECONDS)
                if self._writes > self._writes_if_alone:
                    self._busy_until = time.monotonic() + _BUSY_SECONDS
                self._writes_if_alone = math.inf
