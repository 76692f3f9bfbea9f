"""A cache of the banks last shown. A revision and a model never change, but each page fetches the log's counts.

The modules that draw take a second to load, so they are imported in a thread, when first needed.
"""

import asyncio
import hashlib
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from grpc import StatusCode

from stepwell.client.convert.messages import response_frame
from stepwell.client.courses import fetch_content, fetch_model
from stepwell.v1.course_pb2 import Content, Course, Model
from stepwell.v1.psychometrics_pb2 import StreamLogRequest
from stepwell.v1.statistics_pb2 import GetLogStatisticsRequest, GetLogStatisticsResponse
from stepwell_gateway.console.page_context import PageContext
from stepwell_gateway.errors import reply_or_none

if TYPE_CHECKING:
    from stepwell_gateway.console.bank_view import BankView, ItemEvidence

_MAX_RESPONSES = 300_000
"""A larger log is not read for an item's page."""
_CACHE_SIZE = 8
_ANALYSIS_WAIT_SECONDS = 1.0
_STATISTICS_WAIT_SECONDS = 5.0
_POLL_SECONDS = 5.0
"""A page that is waiting for something asks again within this time."""
_T = TypeVar("_T")


class _TaskCache(Generic[_T]):
    """The latest results by course version. Concurrent requests share one task, and one that failed is run again."""

    def __init__(self) -> None:
        self._tasks: dict[tuple[str, int, int, bytes], asyncio.Task[_T]] = {}

    def get(self, course: Course, make: Callable[[], Coroutine[Any, Any, _T]], log: bytes = b"") -> asyncio.Future[_T]:
        key = course.name, course.revision, course.model, log
        task = self._tasks.pop(key, None)
        if task is None or (task.done() and (task.cancelled() or task.exception())):
            task = asyncio.create_task(make())
        self._tasks = dict([*self._tasks.items(), (key, task)][-_CACHE_SIZE:])
        return asyncio.shield(task)


class BankCache:
    def __init__(self) -> None:
        self._banks: _TaskCache[BankView] = _TaskCache()
        self._evidence: _TaskCache[dict[str, ItemEvidence]] = _TaskCache()
        self._reading = asyncio.Lock()
        self._awaited: dict[str, tuple[bytes, float]] = {}

    async def bank(self, ctx: PageContext) -> "BankView":
        """Return the course's bank, with the log's figures if the service has counted them in time."""
        bank, log = await asyncio.gather(self.bank_without_statistics(ctx), _statistics(ctx))
        return bank if log is None else await asyncio.to_thread(bank.with_log, log)

    async def bank_without_statistics(self, ctx: PageContext) -> "BankView":
        client, course = ctx.client, ctx.course
        ctx.backend.require("StreamContent", course.name)

        async def make() -> "BankView":
            content = await fetch_content(client, course.name, course.revision)
            fit = await fetch_model(client, course.name, course.model) if course.model else Model()
            return await asyncio.to_thread(_build_bank, content, fit)

        return await self._banks.get(course, make)

    async def item_evidence(self, ctx: PageContext, bank: "BankView") -> "dict[str, ItemEvidence] | None":
        """Return each item's evidence, or None while the log is still being analysed in the background."""
        course = ctx.course
        ctx.backend.require("StreamLog", course.name)
        if not (bank.log and bank.log.responses <= _MAX_RESPONSES):
            return {}
        # A page that is polling keeps its analysis. In a busy course, the log would change before any was ready.
        log, until = self._awaited.pop(course.name, (b"", 0.0))
        log = log if time.monotonic() < until else hashlib.sha256(bank.log.SerializeToString()).digest()
        with suppress(TimeoutError):
            found = self._evidence.get(course, lambda: self._analyze_log(ctx, bank), log)
            return await asyncio.wait_for(found, _ANALYSIS_WAIT_SECONDS)
        self._awaited[course.name] = log, time.monotonic() + _POLL_SECONDS
        return None

    async def _analyze_log(self, ctx: PageContext, bank: "BankView") -> "dict[str, ItemEvidence]":
        async with self._reading:
            parts, size = [response_frame([])], 0
            async for part in ctx.client.stream_log(StreamLogRequest(course=ctx.course.name, current_questions=True)):
                if (size := size + len(part.responses)) > _MAX_RESPONSES:
                    return {}
                parts.append(await asyncio.to_thread(response_frame, part.responses))
            return await asyncio.to_thread(bank.item_evidence, parts)


async def _statistics(ctx: PageContext) -> GetLogStatisticsResponse | None:
    if not ctx.may("GetLogStatistics"):
        return None
    request = GetLogStatisticsRequest(course=ctx.course.name)
    call = ctx.client.get_log_statistics(request, within=_STATISTICS_WAIT_SECONDS)
    return await reply_or_none(call, StatusCode.DEADLINE_EXCEEDED)


def bank_cache(ctx: PageContext) -> BankCache:
    banks: BankCache = ctx.request.app.state.banks
    return banks


def _build_bank(content: Content, fit: Model) -> "BankView":
    from stepwell_gateway.console.bank_view import BankView

    return BankView(content, fit)
