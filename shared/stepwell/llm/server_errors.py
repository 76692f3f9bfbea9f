"""Reading a server's error: its class of failure, its cause and its remedy.

A status says too little: no credit is a 429 at OpenAI and a 400 at Anthropic, and Ollama's 500 may never pass. So the
error's code and words come first. They can quote the prompt or the key, and only our own words are ever shown.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Self

from pydantic_core import from_json

from stepwell.llm.error_causes import CAUSES, Cause
from stepwell.llm.failures import LlmError, LlmFailure
from stepwell.llm.request import LlmRequest

HEADERS = frozenset({"retry-after", "retry-after-ms", "date", "x-should-retry"})
"""The headers of a response that are read."""
_FORMAT = re.compile(r"response_format|json[ _]schema|json_object|parse grammar")


@dataclass(frozen=True)
class _ErrorBody:
    """What an error says, in lower case. `status` is the one that it gives as its code, if any."""

    message: str
    codes: frozenset[str] = frozenset()
    parameter: str = ""
    status: int | None = None

    @classmethod
    def of(cls, content: bytes) -> Self:
        """Read `{"error": {...}}`, `{"error": "..."}`, an error with no wrapping, or any other text."""
        text = content.decode(errors="replace").lower()
        try:
            body = from_json(text)
        except ValueError:
            return cls(text)
        error = body.get("error", body) if isinstance(body, dict) else body
        if not isinstance(error, dict):
            return cls(error if isinstance(error, str) else text)
        details: dict[str, Any] = error["details"] if isinstance(error.get("details"), dict) else {}
        code = str(error.get("code"))
        return cls(
            str(error.get("message") or error.get("detail") or ""),
            frozenset({code, str(error.get("type")), str(details.get("error_code"))}),
            str(error.get("param") or ""),
            int(code) if re.fullmatch("[45][0-9][0-9]", code) else None,
        )


def classify_error(status: int, headers: Mapping[str, str], content: bytes, request: LlmRequest) -> LlmError:
    """Return the failure that a response stands for. A status of 200 is an error sent in place of a completion."""
    if 300 <= status < 400:
        why = f"the server redirects, and a redirect is never followed (status {status})"
        return LlmError(LlmFailure.NOT_FOUND, why, "Set STEPWELL_LLM_URL to the final address, which may be https.")
    body, shown = _ErrorBody.of(content), f"(status {status})"
    if status < 300:
        status = body.status or 500
    cause = _known_cause(status, body, request)
    if cause is None:
        said = f"{body.parameter} {body.message}"
        # Some servers answer a format that they lack with a 500.
        lacks_feature = status == 501 or (status == 500 and _FORMAT.search(said))
        if lacks_feature or (status < 500 and status not in (409, 499)):
            return _rejection(said, shown, request)
        cause = Cause(LlmFailure.SERVER, "the server failed")
    is_lasting = cause.is_lasting or headers.get("x-should-retry") == "false"
    why = f"{cause.why} {shown}"
    return LlmError(cause.kind, why, cause.remedy, retry_after=_retry_after(headers), is_lasting=is_lasting)


def _known_cause(status: int, body: _ErrorBody, request: LlmRequest) -> Cause | None:
    prompt = f"{request.system}\n{request.prompt.data}".lower()

    def is_named(cause: Cause) -> bool:
        if body.codes.intersection(cause.codes):
            return True
        # Words that the prompt holds may be a quotation, and what one learner types must not open the breaker.
        return bool(cause.words and re.search(cause.words, body.message) and not re.search(cause.words, prompt))

    by_status = (cause for cause in CAUSES if status in cause.statuses)
    return next(filter(is_named, CAUSES), None) or next(by_status, None)


def _rejection(said: str, shown: str, request: LlmRequest) -> LlmError:
    """Return the failure for a refused request. Unless an option is at fault, another dialect may be tried."""
    words = set(re.findall(r"\w+", said))
    named = [option for option in request.options if option.lower() in words and option != "temperature"]
    # A server that quotes the whole request names every option.
    if named and not (_FORMAT.search(said) or words & {"messages", "temperature", "max_tokens"}):
        why = f"the server refuses the option {named[0]} {shown}"
        return LlmError(LlmFailure.REJECTED, why, "Change it in STEPWELL_LLM_OPTIONS, or take it out.")
    return LlmError(LlmFailure.REJECTED, f"the server refuses the request {shown}", complaint=said)


def _retry_after(headers: Mapping[str, str]) -> float:
    """Return the seconds that the server asks to be left alone, or 0. A date is read by the server's own clock."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", headers.get(name, "")):
            return float(headers[name]) / per_second
    if (until := _http_date(headers.get("retry-after", ""))) is None:
        return 0
    return max(0, (until - (_http_date(headers.get("date", "")) or datetime.now(UTC))).total_seconds())


def _http_date(text: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)
