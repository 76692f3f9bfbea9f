"""The hooks that a host gives the LLM layer: an observer for metrics, and a count of each course's tokens."""

from typing import Protocol

from stepwell.llm.failures import LlmFailure


class LlmObserver:
    """Is told what happens, and never a prompt or a reply. This base class does nothing."""

    def on_request(self, role: str, seconds: float, failure: LlmFailure | None) -> None:
        """Note a request that was sent. With no `failure` the model wrote something, which has yet to be checked."""

    def on_tokens(self, course: str, prompt_tokens: int, reply_tokens: int) -> None:
        """Note tokens that were used on the server."""

    def on_reply(self, role: str) -> None:
        """Note that an agent got a usable reply."""

    def on_fallback(self, role: str, failure: LlmFailure, why: str) -> None:
        """Note that an agent got no usable reply. `why` gives the cause and its remedy."""


class DailyTokenCounter(Protocol):
    async def spent_today(self, course: str) -> int: ...
    def add(self, course: str, tokens: int) -> None: ...
