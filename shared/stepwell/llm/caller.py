"""What an agent uses: it asks for a typed reply, and gets it in time or gets None."""

import asyncio
import re
from collections.abc import Callable
from time import monotonic
from typing import TYPE_CHECKING, Self

from pydantic import BaseModel

from stepwell.llm.accounting import DailyTokenCounter, LlmObserver
from stepwell.llm.failures import LlmError, LlmFailure
from stepwell.llm.prompt import Prompt
from stepwell.llm.reply_cache import ReplyCache
from stepwell.llm.reply_validation import Completion, R, parse_reply
from stepwell.llm.request import JsonMode, LlmRequest, PendingCall
from stepwell.llm.settings import LlmSettings, from_environment

if TYPE_CHECKING:
    from stepwell.llm.dispatcher import LlmDispatcher


class Llm:
    """The LLM of a process. Without a `budget`, tokens are counted but not limited."""

    def __init__(
        self,
        settings: LlmSettings | None = None,
        *,
        cache: ReplyCache | None = None,
        sink: LlmObserver | None = None,
        budget: DailyTokenCounter | None = None,
    ) -> None:
        self.settings = settings or from_environment()
        self._cache = cache
        self._observer = sink or LlmObserver()
        self._dispatcher: LlmDispatcher | None = None
        if self.settings.url:
            # `openai` takes a second to load: here, and not inside someone's deadline.
            from stepwell.llm import dispatcher

            self._dispatcher = dispatcher.LlmDispatcher(self.settings, self._observer, budget)

    @property
    def enabled(self) -> bool:
        return self._dispatcher is not None

    def caller(self, course: str, within: float | None = None, off: bool = False) -> "LlmCaller":
        """Return a caller whose one deadline, at most `within` seconds from now, covers all that it asks."""
        most = self.settings.deadline_seconds
        return LlmCaller(self, course, monotonic() + (most if within is None else min(within, most)), off)

    def mode(self, role: str) -> JsonMode | None:
        """Return how the role's model is asked for JSON, or None until it has replied."""
        model = self._dispatcher.models[self.settings.model_for(role)] if self._dispatcher else None
        return model.dialect.mode if model and model.seconds is not None else None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._dispatcher:
            await self._dispatcher.close()


class LlmCaller:
    """Asks for one course, under one deadline. A reply from the cache adds the `tokens` that it first cost."""

    def __init__(self, llm: Llm, course: str, deadline: float, off: bool) -> None:
        self._llm = llm
        self._dispatcher = None if off else llm._dispatcher
        self._course = course
        self._deadline = deadline
        self.tokens = 0
        self.failures: list[tuple[str, LlmFailure]] = []

    @property
    def enabled(self) -> bool:
        return self._dispatcher is not None

    @property
    def seconds_left(self) -> float:
        return max(self._deadline - monotonic(), 0)

    async def ask(
        self,
        role: str,
        prompt: Prompt,
        reply: type[R],
        check: Callable[[R], object] | None = None,
        max_tokens: int = 300,
    ) -> R | None:
        """Return a valid reply, or None if there is none in time. `check` rejects a reply by raising ValueError."""
        if self._dispatcher is None:
            return None
        try:
            completion = await self._complete(self._dispatcher, role, prompt, reply, max_tokens)
            answer = parse_reply(completion, reply, check, max_tokens)
        except LlmError as failure:
            self.failures.append((role, failure.kind))
            self._llm._observer.on_fallback(role, failure.kind, str(failure))
            return None
        self._llm._observer.on_reply(role)
        return answer

    async def _complete(
        self, dispatcher: "LlmDispatcher", role: str, prompt: Prompt, reply: type[BaseModel], max_tokens: int
    ) -> Completion:
        settings, cache = self._llm.settings, self._llm._cache
        name, schema = re.sub(r"[^A-Za-z0-9_-]", "_", reply.__name__)[:64], dispatcher.http.schema_of(reply)
        cap = max_tokens + settings.thinking_tokens
        request = LlmRequest(settings.model_for(role), prompt, name, schema, cap, settings.options)
        if cache and (kept := await asyncio.to_thread(cache.get, request.digest)):
            self._charge(kept.tokens)
            return kept
        completion = await dispatcher.complete(PendingCall(self._course, role, request, self._deadline, self._charge))
        if cache:
            kept = await asyncio.to_thread(cache.put, request.digest, completion)
            self._charge(kept.tokens - completion.tokens)
            return kept
        return completion

    def _charge(self, tokens: int) -> None:
        self.tokens += tokens
