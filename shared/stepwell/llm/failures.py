"""The ways in which asking a model can fail."""

from enum import StrEnum


class LlmFailure(StrEnum):
    # Nothing was sent.
    BUSY = "busy"
    BREAKER = "breaker"
    BUDGET = "budget"
    # The server gave no reply.
    TIMEOUT = "timeout"
    UNREACHABLE = "unreachable"
    SERVER = "server"
    RATE_LIMIT = "rate_limit"
    QUOTA = "quota"
    DENIED = "denied"
    NOT_FOUND = "not_found"
    CANNOT_RUN = "cannot_run"
    REJECTED = "rejected"
    # The model gave one that cannot be used.
    REFUSAL = "refusal"
    TRUNCATED = "truncated"
    EMPTY = "empty"
    INVALID = "invalid"


TRANSIENT = frozenset({LlmFailure.UNREACHABLE, LlmFailure.SERVER, LlmFailure.RATE_LIMIT})
"""Worth another try."""

OUTAGES = TRANSIENT | {LlmFailure.QUOTA, LlmFailure.DENIED, LlmFailure.NOT_FOUND, LlmFailure.CANNOT_RUN}
"""Any other prompt would fail too."""

_THINKING_REMEDY = (
    "If the model reasons before it replies, raise STEPWELL_LLM_THINKING_TOKENS. Otherwise try another model."
)
_REMEDIES = {
    LlmFailure.BUSY: "Raise STEPWELL_LLM_CONCURRENCY.",
    LlmFailure.BREAKER: "The log says why.",
    LlmFailure.BUDGET: "Raise STEPWELL_LLM_DAILY_TOKENS.",
    LlmFailure.TIMEOUT: "Use a faster model, or raise STEPWELL_LLM_DEADLINE_SECONDS.",
    LlmFailure.UNREACHABLE: "Check STEPWELL_LLM_URL, and that the server is running.",
    LlmFailure.SERVER: "Read the server's log, or the provider's status page.",
    LlmFailure.RATE_LIMIT: "Lower STEPWELL_LLM_CONCURRENCY, or have the provider raise the limit.",
    LlmFailure.QUOTA: "Add credit, or check the account's billing.",
    LlmFailure.DENIED: "Check STEPWELL_LLM_KEY.",
    LlmFailure.NOT_FOUND: "Check STEPWELL_LLM_MODEL, and STEPWELL_LLM_URL, which usually ends in /v1.",
    LlmFailure.CANNOT_RUN: "Read the server's log.",
    LlmFailure.REJECTED: "Check STEPWELL_LLM_MODEL and STEPWELL_LLM_OPTIONS, and read the server's log.",
    LlmFailure.REFUSAL: "If it happens often, try another model or provider.",
    LlmFailure.TRUNCATED: _THINKING_REMEDY,
    LlmFailure.EMPTY: _THINKING_REMEDY,
    LlmFailure.INVALID: "Try a stronger model, or a server that enforces a JSON schema.",
}


class LlmError(Exception):
    """A failed request. Its text is the cause and then the `remedy`, by default that of its kind, and is safe to show.

    A server's `complaint` is not: it can quote the prompt or the key. What `is_lasting` is not tried again.
    """

    def __init__(
        self,
        kind: LlmFailure,
        why: str,
        remedy: str = "",
        *,
        complaint: str = "",
        retry_after: float = 0,
        is_lasting: bool = False,
    ) -> None:
        super().__init__(f"{why}. {remedy or _REMEDIES[kind]}")
        self.kind = kind
        self.complaint = complaint
        self.retry_after = retry_after
        self.is_transient = kind in TRANSIENT and not is_lasting
