"""Errors in the shapes that real servers give them."""

import json

import pytest

from stepwell.llm import dispatcher
from stepwell.llm.accounting import LlmObserver
from tests.llm.hint_agent import GOOD, in_turn, outcome
from tests.support.scripted_llm.server import KEY, Raw, completion, error

BAD = "invalid_request_error"
QUESTION = "private-question"
# Requests sent, and whether the breaker counts it. A request that is refused is sent in each of three formats.
RETRIED, OUTAGE, ONCE, EVERY_FORMAT = (3, True), (1, True), (1, False), (3, False)


def openai(status, message, code=None, kind=BAD, param=None):
    return error(status, message, type=kind, param=param, code=code)


def anthropic(status, message, kind=BAD, **more):
    return Raw(status, {"type": "error", "error": {"type": kind, "message": message, **more}, "request_id": "req_1"})


def ollama(status, message):
    return openai(status, message, kind={400: BAD, 404: "not_found_error"}.get(status, "api_error"))


def llama_cpp(status, message, kind=BAD):
    return error(status, message, code=status, type=kind)


def vllm(status, message, kind="BadRequestError"):
    return Raw(status, {"object": "error", "message": message, "type": kind, "param": None, "code": status})


def limited(headers):
    return Raw(429, openai(429, "Rate limit reached.", "rate_limit_exceeded", "requests").body, headers)


# fmt: off
ERRORS = {
    "openai: bad key": (
        openai(401, f"Incorrect API key provided: {KEY}.", "invalid_api_key"), "denied", OUTAGE, "STEPWELL_LLM_KEY"),
    "openai: address": (openai(401, "IP not authorized", "ip_not_authorized"), "denied", OUTAGE, "allowlist"),
    "openai: scope": (
        openai(401, "You have insufficient permissions. Missing scopes: model.request."),
        "denied", OUTAGE, "lacks permission"),
    "openai: region": (
        openai(403, "Country, region, or territory not supported", "unsupported_country_region_territory"),
        "denied", OUTAGE, "country or region"),
    "openai: project may not use the model": (
        openai(403, "Project `proj_1` does not have access to model `gpt-4o`", "model_not_found"),
        "denied", OUTAGE, "lacks permission"),
    "openai: unknown model": (
        openai(404, "The model `gpt-9` does not exist or you do not have access to it.", "model_not_found"),
        "not_found", OUTAGE, "no such model"),
    "openai: no chat model": (
        openai(404, "This is not a chat model and thus not supported in the v1/chat/completions endpoint."),
        "cannot_run", OUTAGE, "to a chat model"),
    "openai: no credit": (
        openai(429, "You exceeded your current quota.", "credit_balance_exhausted", "insufficient_quota"),
        "quota", OUTAGE, "Add credit"),
    "openai: spend limit": (
        openai(429, "You exceeded your current quota.", "project_spend_limit_exceeded", "insufficient_quota"),
        "quota", OUTAGE, "Raise the limit"),
    "openai: billing not active": (
        openai(429, "Your account is not active.", "billing_not_active", "billing_not_active"),
        "quota", OUTAGE, "billing"),
    "openai: rate limit that speaks of billing": (
        openai(429, "Rate limit reached on requests per min (RPM). See /account/billing.", "rate_limit_exceeded"),
        "rate_limit", RETRIED, "Lower STEPWELL_LLM_CONCURRENCY"),
    "openai: limit for the day": (
        openai(429, "Rate limit reached on requests per day (RPD): Limit 200, Used 200.", "rate_limit_exceeded"),
        "rate_limit", OUTAGE, "for the day"),
    "openai: one request over the rate limit": (
        openai(429, "Request too large for gpt-4.1 on tokens per min (TPM): Limit 30000.", "rate_limit_exceeded"),
        "rejected", ONCE, "tokens for a minute"),
    "openai: overload": (
        openai(503, "Try again later.", "server_is_overloaded", "service_unavailable_error"),
        "server", RETRIED, "overloaded"),
    "openai: fault": (openai(500, "The server had an error.", kind="server_error"), "server", RETRIED, "status page"),
    "openai: context": (
        openai(400, "This model's maximum context length is 4097 tokens.", "context_length_exceeded"),
        "rejected", ONCE, "context size"),
    "openai: cap too high": (
        openai(400, "max_tokens is too large: 20480.", "invalid_value", param="max_tokens"),
        "rejected", ONCE, "Lower STEPWELL_LLM_THINKING_TOKENS"),
    "openai: cap spent on reasoning": (
        openai(400, "Could not finish the message because max_tokens or model output limit was reached."),
        "truncated", ONCE, "raise STEPWELL_LLM_THINKING_TOKENS"),
    "openai: option": (
        openai(400, "The requested service tier is not allowed for this project.", param="service_tier"),
        "rejected", ONCE, "option service_tier"),
    "openai: flagged prompt": (
        openai(400, "Invalid prompt: your prompt was flagged.", "invalid_prompt"), "refusal", ONCE, "content filter"),
    "openai: refusal": (completion(None, refusal="I can't help with that."), "refusal", ONCE, "declined"),
    "openai: cut off": (completion('{"hi', "length"), "truncated", ONCE, "raise STEPWELL_LLM_THINKING_TOKENS"),
    "openai: max_tokens": (
        openai(400, "Use 'max_completion_tokens' instead.", "unsupported_parameter", param="max_tokens"),
        "ok", "max_tokens", ""),
    "openai: schema": (
        openai(400, "'response_format' of type 'json_schema' is not supported.", param="response_format"),
        "ok", "json_schema", ""),
    "anthropic: bad key": (
        anthropic(401, "invalid x-api-key", "authentication_error"), "denied", OUTAGE, "STEPWELL_LLM_KEY"),
    "anthropic: permission": (anthropic(403, "No permission.", "permission_error"), "denied", OUTAGE, "permission"),
    "anthropic: billing": (anthropic(402, "Check your payment.", "billing_error"), "quota", OUTAGE, "billing"),
    "anthropic: no credit": (
        anthropic(400, "Your credit balance is too low to access the Anthropic API."), "quota", OUTAGE, "Add credit"),
    "anthropic: own spend limit": (
        openai(400, "You have reached your specified workspace API usage limits.", BAD),
        "quota", OUTAGE, "Raise the limit"),
    "anthropic: tier's spend limit": (
        anthropic(429, "Usage is paused.", "rate_limit_error", details={"error_code": "enforced_spend_limit_reached"}),
        "quota", OUTAGE, "Raise the limit"),
    "anthropic: rate limit": (
        anthropic(429, "This request would exceed your rate limit. Reduce the prompt length.", "rate_limit_error"),
        "rate_limit", RETRIED, "rate limit"),
    "anthropic: overload": (anthropic(529, "Overloaded", "overloaded_error"), "server", RETRIED, "overloaded"),
    "anthropic: time-out": (anthropic(504, "Timed out.", "timeout_error"), "server", RETRIED, "gave up waiting"),
    "anthropic: unknown model": (
        anthropic(404, "model: claude-0", "not_found_error"), "not_found", OUTAGE, "no such model"),
    "anthropic: context": (
        anthropic(400, "prompt is too long: 200251 tokens > 200000 maximum"), "rejected", ONCE, "model's context"),
    "anthropic: size": (anthropic(413, "Too many bytes.", "request_too_large"), "rejected", ONCE, "request's size"),
    "anthropic: cap too high": (
        anthropic(400, "max_tokens: 100300 > 64000, which is the maximum allowed number of output tokens"),
        "rejected", ONCE, "Lower STEPWELL_LLM_THINKING_TOKENS"),
    "anthropic: filter": (
        anthropic(400, "Output blocked by content filtering policy"), "refusal", ONCE, "content filter"),
    "anthropic: refusal": (completion("", "refusal"), "refusal", ONCE, "declined"),
    "anthropic: temperature": (anthropic(400, "`temperature` is deprecated for this model."), "ok", "temperature", ""),
    "ollama: not signed in": (ollama(401, "unauthorized"), "denied", OUTAGE, "STEPWELL_LLM_KEY"),
    "ollama: not pulled": (
        ollama(404, 'model "qwen3" not found, try pulling it first'), "not_found", OUTAGE, "ollama pull"),
    "ollama: no /v1": (Raw(404, "404 page not found"), "not_found", OUTAGE, "ends in /v1"),
    "ollama: other host": (Raw(403), "denied", OUTAGE, "from this machine"),
    "ollama: memory": (
        ollama(500, "model requires more system memory (5.3 GiB) than is available (3.3 GiB)"),
        "cannot_run", OUTAGE, "too little memory"),
    "ollama: memory of the GPU": (
        ollama(500, "llama-server process has terminated: cudaMalloc failed: out of memory"),
        "cannot_run", OUTAGE, "smaller model"),
    "ollama: bad file": (
        ollama(500, "llama-server process has terminated: error loading model"), "cannot_run", OUTAGE, "not load"),
    "ollama: crash": (ollama(500, "model runner has unexpectedly stopped"), "server", RETRIED, "stopped"),
    "ollama: full queue": (
        ollama(503, "server busy, please try again.  maximum pending requests exceeded"),
        "server", RETRIED, "overloaded"),
    "ollama: cancelled": (ollama(499, "request canceled"), "server", RETRIED, "server's log"),
    "ollama: cloud out of reach": (Raw(502, {"error": "bad gateway"}), "server", RETRIED, "status 502"),
    "ollama: embeddings only": (ollama(400, '"bge-m3" does not support chat'), "cannot_run", OUTAGE, "chat model"),
    "ollama: no reasoning": (ollama(400, '"phi3" does not support thinking'), "rejected", ONCE, "LLM_OPTIONS"),
    "ollama: context": (
        ollama(400, "the prompt is longer than the context length currently available to the model"),
        "rejected", ONCE, "OLLAMA_CONTEXT_LENGTH"),
    "ollama: schema": (
        ollama(500, 'invalid format: "x"; expected "json" or a valid JSON Schema object'), "ok", "json_schema", ""),
    "llama.cpp: bad key": (llama_cpp(401, "Invalid API Key", "authentication_error"), "denied", OUTAGE, "LLM_KEY"),
    "llama.cpp: loading": (llama_cpp(503, "Loading model", "unavailable_error"), "server", RETRIED, "still loading"),
    "llama.cpp: unknown model": (llama_cpp(400, "model 'x' not found"), "not_found", OUTAGE, "no such model"),
    "llama.cpp: unloaded": (llama_cpp(400, "model is not loaded"), "not_found", OUTAGE, "Load it"),
    "llama.cpp: context": (
        llama_cpp(400, "request (4390 tokens) exceeds the available context size", "exceed_context_size_error"),
        "rejected", ONCE, "--ctx-size"),
    "llama.cpp: context, as a 500": (
        llama_cpp(500, "Context size has been exceeded.", "server_error"), "rejected", ONCE, "--ctx-size"),
    "llama.cpp: unparsed reply": (
        llama_cpp(500, "Failed to parse input at pos 0: out of memory", "server_error"), "invalid", ONCE, "wrote"),
    "vllm: bad key": (Raw(401, {"error": "Unauthorized"}), "denied", OUTAGE, "STEPWELL_LLM_KEY"),
    "vllm: unknown model": (
        vllm(404, "The model `x` does not exist.", "NotFoundError"), "not_found", OUTAGE, "no such model"),
    "vllm: context": (vllm(400, "max_tokens must be at least 1, got -186."), "rejected", ONCE, "--max-model-len"),
    "vllm: no template": (
        vllm(400, "default chat template is no longer allowed, so you must provide a chat template"),
        "cannot_run", OUTAGE, "chat template"),
    "vllm: no system role": (vllm(400, "System role not supported"), "cannot_run", OUTAGE, "system message"),
    "vllm: aborted": (completion('{"hi', "abort"), "server", RETRIED, "server failed"),
    "200: error with a status": (error(200, "Pay first.", code=402), "quota", OUTAGE, "(status 200). Add credit"),
    "200: error with a type": (anthropic(200, "Overloaded", "overloaded_error"), "server", RETRIED, "overloaded"),
    "200: error as text": (Raw(200, {"error": "CUDA error: out of memory"}), "cannot_run", OUTAGE, "memory"),
    "200: error in the choice": (
        Raw(200, {"choices": [{"finish_reason": "error", "message": {}, "error": {"code": 429, "message": "Busy."}}]}),
        "rate_limit", RETRIED, "rate limit"),
    "200: filtered, with no message": (
        Raw(200, {"choices": [{"finish_reason": "content_filter"}]}), "refusal", ONCE, "declined"),
    "200: a page": (Raw(200, "<html>Sign in</html>"), "server", RETRIED, "STEPWELL_LLM_URL"),
    "200: no choices": (Raw(200, {"choices": []}), "server", RETRIED, "not a chat completion"),
    "wait: seconds": (limited({"Retry-After": "3600"}), "rate_limit", OUTAGE, "rate limit"),
    "wait: milliseconds": (limited({"retry-after-ms": "3600000"}), "rate_limit", OUTAGE, "rate limit"),
    "wait: milliseconds come first": (
        limited({"retry-after-ms": "1", "Retry-After": "3600"}), "rate_limit", RETRIED, "rate limit"),
    "wait: date": (limited({"Retry-After": "Fri, 31 Dec 2100 23:59:59 GMT"}), "rate_limit", OUTAGE, "rate limit"),
    "wait: date with no zone": (limited({"Retry-After": "Fri Dec 31 23:59:59 2100"}), "rate_limit", OUTAGE, "limit"),
    "wait: past date": (limited({"Retry-After": "Sun, 06 Nov 1994 08:49:37 GMT"}), "rate_limit", RETRIED, "limit"),
    "wait: nonsense": (Raw(503, b"\xff", {"Retry-After": "soon"}), "server", RETRIED, "status 503"),
    "wait: told not to retry": (Raw(500, headers={"x-should-retry": "false"}), "server", OUTAGE, "status 500"),
    "other: redirect": (Raw(308), "not_found", OUTAGE, "final address"),
    "other: quotes the key and the prompt": (
        openai(400, f"Bad: {KEY} {QUESTION}"), "rejected", EVERY_FORMAT, "read the server's log"),
}
# fmt: on


class Reports(LlmObserver):
    def __init__(self):
        self.said = []

    def on_fallback(self, role, failure, why):
        self.said.append(why)


@pytest.mark.parametrize(("reply", "kind", "handling", "words"), ERRORS.values(), ids=ERRORS)
async def test_an_error_is_classed_handled_and_explained(
    server, connect, monkeypatch, caplog, reply, kind, handling, words
):
    """For a parameter that Stepwell can do without, `handling` is its name."""
    monkeypatch.setattr(dispatcher, "_RETRY_PAUSES", (0, 0))
    reports = Reports()
    llm = connect(sink=reports, breaker_failures=1, breaker_seconds=600, options={"service_tier": "flex"})
    server.reply = in_turn(reply, GOOD) if kind == "ok" else lambda _: reply
    assert await outcome(llm, QUESTION) == kind
    if kind == "ok":
        assert [f'"{handling}"' in json.dumps(request.body) for request in server.requests] == [True, False]
        return
    sent, [report] = len(server.requests), reports.said
    server.reply = lambda _: GOOD
    assert (sent, await outcome(llm) == "breaker") == handling
    assert words in report
    assert (report in caplog.text) == (handling[1] or kind == "rejected")
    assert not any(secret in report + caplog.text for secret in (KEY, QUESTION))


async def test_what_a_learner_types_is_not_taken_for_the_servers_own_words(server, connect):
    server.reply = lambda request: vllm(400, f"1 validation error: {request.body}")
    llm = connect(breaker_failures=1, options={"seed": 7})
    for typed in ("my credit balance is too low", "insufficient_quota", 'model "x" not found', "out of memory"):
        assert await outcome(llm, typed) == "rejected"
    assert "response_format" not in server.requests[-1].body
