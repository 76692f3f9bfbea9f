"""Getting a completion by a deadline: the queue, the budget, the breaker, and the only layer of retries."""

import asyncio
import logging
import random
from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from time import monotonic

from stepwell.llm.accounting import DailyTokenCounter, LlmObserver
from stepwell.llm.circuit_breaker import CircuitBreaker
from stepwell.llm.failures import OUTAGES, LlmError, LlmFailure
from stepwell.llm.http_client import LlmHttpClient
from stepwell.llm.reply_validation import Completion
from stepwell.llm.request import PendingCall, RequestDialect
from stepwell.llm.settings import LlmSettings

logger = logging.getLogger(__name__)

_RETRY_PAUSES = (0.2, 0.6)


@dataclass
class _ModelState:
    """What has been learned of one model on the server. `seconds` is how long its last reply took."""

    breaker: CircuitBreaker
    dialect: RequestDialect = field(default_factory=RequestDialect)
    seconds: float | None = None
    logged_rejections: set[str] = field(default_factory=set)


class LlmDispatcher:
    """Sends requests to one server, within the limit on concurrency, the daily budget and each model's breaker."""

    def __init__(self, settings: LlmSettings, observer: LlmObserver, budget: DailyTokenCounter | None) -> None:
        self._settings = settings
        self._observer = observer
        self._budget = budget
        self._slots = asyncio.Semaphore(settings.concurrency)
        self._promised: Counter[str] = Counter()
        self.http = LlmHttpClient(settings)
        self.models: defaultdict[str, _ModelState] = defaultdict(
            lambda: _ModelState(CircuitBreaker(settings.breaker_failures, settings.breaker_seconds))
        )

    async def close(self) -> None:
        """Drop the connections. What comes next may run in another event loop."""
        used, self.http = self.http, LlmHttpClient(self._settings)
        self._slots = asyncio.Semaphore(self._settings.concurrency)
        await used.close()

    async def complete(self, call: PendingCall) -> Completion:
        """Return the model's completion by the deadline, or raise `LlmError`."""
        model = self.models[call.request.model]
        _check_breaker(model.breaker)
        if monotonic() >= call.deadline:
            raise LlmError(LlmFailure.TIMEOUT, "no time was left to ask")
        began = None
        try:
            async with asyncio.timeout(call.deadline - monotonic()), self._slots, self._reserve_tokens(call):
                _check_breaker(model.breaker)
                if monotonic() >= call.deadline:
                    raise TimeoutError
                began = monotonic()
                model.breaker.admit(began)
                completion = await self._send_with_retries(call, model)
        except TimeoutError:
            if began is None:
                raise LlmError(LlmFailure.BUSY, "the deadline passed in the queue") from None
            failure = LlmError(LlmFailure.TIMEOUT, "no reply came by the deadline")
            if monotonic() - began >= self._min_meaningful_wait(model):
                _record_failure(model, call, failure)
            raise failure from None
        except LlmError as failure:
            if failure.kind in OUTAGES:
                _record_failure(model, call, failure)
            elif failure.kind is LlmFailure.REJECTED and str(failure) not in model.logged_rejections:
                model.logged_rejections.add(str(failure))
                logger.warning("A request to the language model %s was rejected: %s", call.request.model, failure)
            raise
        if model.breaker.is_open:
            logger.info("The language model %s answers again", call.request.model)
        model.breaker.record_success()
        return completion

    def _min_meaningful_wait(self, model: _ModelState) -> float:
        """Return the seconds that a call must have waited for its time-out to count against the server."""
        return min(self._settings.deadline_seconds / 2, max(1, 2 * (model.seconds or 0)))

    @asynccontextmanager
    async def _reserve_tokens(self, call: PendingCall) -> AsyncIterator[None]:
        """Reserve the most that the call can cost, so that calls made at once cannot overrun the budget."""
        course, most = call.course, call.request.prompt_tokens + call.request.max_tokens
        if self._budget:
            spent = await self._budget.spent_today(course)
            if spent + self._promised[course] + most > self._settings.daily_tokens:
                raise LlmError(LlmFailure.BUDGET, "the course has used its tokens for the day")
        self._promised[course] += most
        try:
            yield
        finally:
            self._promised -= Counter({course: most})

    async def _send_with_retries(self, call: PendingCall, model: _ModelState) -> Completion:
        first = dialect = model.dialect
        pauses = iter(_RETRY_PAUSES)
        while True:
            try:
                completion = await self._send(call, model, dialect)
            except LlmError as failure:
                if failure.complaint and (simpler := dialect.fallback(failure.complaint)):
                    dialect = simpler
                    continue
                if not failure.is_transient or (pause := next(pauses, None)) is None:
                    raise
                pause = max(failure.retry_after, pause * random.uniform(0.5, 1))
                if monotonic() + pause >= call.deadline:
                    raise
                await asyncio.sleep(pause)
            else:
                # Only a reply proves that the parameter was at fault, and not this one prompt.
                if dialect not in (first, model.dialect):
                    model.dialect = dialect
                    logger.info("The language model %s is asked with %s", call.request.model, dialect)
                return completion

    async def _send(self, call: PendingCall, model: _ModelState, dialect: RequestDialect) -> Completion:
        began = monotonic()
        try:
            completion = await self.http.send(call.request, dialect)
        except LlmError as failure:
            self._observer.on_request(call.role, monotonic() - began, failure.kind)
            raise
        except asyncio.CancelledError:
            # The server has the prompt, and may well charge for it.
            self._spend(call, call.request.prompt_tokens, 0)
            if monotonic() >= call.deadline - 0.01:
                self._observer.on_request(call.role, monotonic() - began, LlmFailure.TIMEOUT)
            raise
        model.seconds = monotonic() - began
        self._observer.on_request(call.role, model.seconds, None)
        self._spend(call, completion.prompt_tokens, completion.reply_tokens)
        return completion

    def _spend(self, call: PendingCall, prompt_tokens: int, reply_tokens: int) -> None:
        call.charge(prompt_tokens + reply_tokens)
        self._observer.on_tokens(call.course, prompt_tokens, reply_tokens)
        if self._budget:
            self._budget.add(call.course, prompt_tokens + reply_tokens)


def _check_breaker(breaker: CircuitBreaker) -> None:
    if breaker.blocks(monotonic()):
        raise LlmError(LlmFailure.BREAKER, "the model is left alone after several failures")


def _record_failure(model: _ModelState, call: PendingCall, failure: LlmError) -> None:
    was_open = model.breaker.is_open
    model.breaker.record_failure(monotonic(), failure.retry_after)
    if model.breaker.is_open and not was_open:
        logger.warning("The language model %s is down (%s): %s", call.request.model, failure.kind, failure)
