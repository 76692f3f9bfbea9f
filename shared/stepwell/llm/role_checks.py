"""`stepwell llm check`: trying a model on each agent's job."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from statistics import fmean
from time import monotonic

from stepwell.llm.accounting import LlmObserver
from stepwell.llm.caller import Llm, LlmCaller
from stepwell.llm.failures import OUTAGES, LlmFailure
from stepwell.llm.prompt import Prompt
from stepwell.llm.reply_validation import R
from stepwell.llm.request import JsonMode
from stepwell.llm.settings import LlmSettings

_PATIENCE, _LONGEST_WAIT_SECONDS = 10, 300
"""A reply may take so many times the deadline, so that a slow model is timed and not only cut off."""
_LOADING_RATIO = 3
"""A model's first reply that takes so many times its slowest other one is taken to include loading the model."""


@dataclass(frozen=True)
class RoleCheckResult:
    """One role's result. `seconds` is a reply's mean time. A `problem` with no `failure` is a valid but wrong reply."""

    role: str
    model: str
    passed: bool
    problem: str | None
    failure: LlmFailure | None
    seconds: float | None
    tokens: int
    mode: JsonMode | None


class _CheckObserver(LlmObserver):
    def __init__(self) -> None:
        self.replies: list[tuple[str, float]] = []
        self.failures: dict[str, tuple[LlmFailure, str]] = {}

    def on_request(self, role: str, seconds: float, failure: LlmFailure | None) -> None:
        if failure is None:
            self.replies.append((role, seconds))

    def on_fallback(self, role: str, failure: LlmFailure, why: str) -> None:
        self.failures.setdefault(role, (failure, f"It failed ({failure}): {why}"))


class _CheckCaller(LlmCaller):
    """Gives each request the whole deadline, since a check's cases are no one task."""

    async def ask(
        self,
        role: str,
        prompt: Prompt,
        reply: type[R],
        check: Callable[[R], object] | None = None,
        max_tokens: int = 300,
    ) -> R | None:
        self._deadline = monotonic() + self._llm.settings.deadline_seconds
        return await super().ask(role, prompt, reply, check, max_tokens)


async def check_roles(
    settings: LlmSettings,
    checks: Mapping[str, Callable[[LlmCaller], Awaitable[str | None]]],
    on_progress: Callable[[int], None],
) -> list[RoleCheckResult]:
    """Run each role's check, one at a time so that none waits for another. A check returns its problem, if any.

    A role that is not tried, because its model is down or has never replied in time, has the failure that showed it.
    """
    wait = max(settings.deadline_seconds, min(_PATIENCE * settings.deadline_seconds, _LONGEST_WAIT_SECONDS))
    too_late = (
        f"It failed (timeout): no reply came in {wait:g} s, so the server hangs, or the model is far too slow for the "
        f"deadline of {settings.deadline_seconds:g} s. Use a faster model, or set "
        f"STEPWELL_LLM_DEADLINE_SECONDS={2 * wait:g} and check again."
    )
    observer = _CheckObserver()
    rows: list[RoleCheckResult] = []
    outages: dict[str, tuple[LlmFailure | None, str | None]] = {}
    async with Llm(settings.model_copy(update={"deadline_seconds": wait}), sink=observer) as llm:
        for role, check in checks.items():
            model, caller = settings.model_for(role), _CheckCaller(llm, "check", monotonic() + wait, off=False)
            failure, problem = outages.get(model, (None, None))
            if failure is not LlmFailure.TIMEOUT or llm.mode(role):
                wrong = await check(caller)
                failure, problem = observer.failures.get(role, (None, wrong))
            if failure is LlmFailure.BREAKER:
                failure, problem = outages.get(model, (failure, problem))
            elif failure is LlmFailure.TIMEOUT:
                outages[model] = failure, (problem := too_late)
            elif failure in OUTAGES:
                outages[model] = failure, problem
            rows.append(
                RoleCheckResult(role, model, not problem, problem, failure, None, caller.tokens, llm.mode(role))
            )
            on_progress(len(rows))
    seconds = mean_seconds(observer.replies, settings)
    return [replace(row, seconds=seconds.get(row.role)) for row in rows]


def mean_seconds(replies: list[tuple[str, float]], settings: LlmSettings) -> dict[str, float]:
    """Return each role's mean time, from the role and time of each reply in order, less any time to load a model."""
    by_role: dict[str, list[float]] = {}
    for model in {settings.model_for(role) for role, _ in replies}:
        (first_role, first), *rest = (reply for reply in replies if settings.model_for(reply[0]) == model)
        slowest = max((seconds for _, seconds in rest), default=first)
        for role, seconds in ((first_role, slowest if first > _LOADING_RATIO * slowest else first), *rest):
            by_role.setdefault(role, []).append(seconds)
    return {role: fmean(times) for role, times in by_role.items()}
