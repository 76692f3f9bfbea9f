"""One request to an OpenAI-compatible server. Only this module loads `openai`."""

import ssl
from functools import lru_cache
from typing import Any

import httpx2
import openai
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from stepwell.errors import InputError
from stepwell.llm.failures import LlmError, LlmFailure
from stepwell.llm.reply_validation import Completion
from stepwell.llm.request import LlmRequest, RequestDialect, estimate_tokens
from stepwell.llm.server_errors import HEADERS, classify_error
from stepwell.llm.settings import LlmSettings

_MAX_BYTES = 1 << 20
_CONNECT_SECONDS = 5
# Gateways pass on their providers' own words for these.
_FINISHES = {"refusal": "content_filter", "max_tokens": "length", "model_context_window_exceeded": "length"}


class _Message(BaseModel):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None
    tool_calls: list[Any] | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    error: dict[str, Any] | None = None
    finish_reason: str | None = None


class _Envelope(BaseModel):
    choices: list[_Choice] | None = None
    error: dict[str, Any] | str | None = None
    usage: dict[str, Any] | None = None


class _TooLarge(openai.OpenAIError):
    pass


class _Transport(httpx2.AsyncHTTPTransport):
    """Sends our headers alone, since `openai` adds any that OPENAI_* variables name, and reads only so much."""

    def __init__(self, settings: LlmSettings) -> None:
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=settings.concurrency)
        super().__init__(verify=_ssl_context(settings.url), limits=limits)
        self._key = settings.key

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        headers = {"Content-Type": "application/json", "Accept": "application/json", "Accept-Encoding": "identity"}
        headers["User-Agent"] = "stepwell"
        if self._key:
            headers["Authorization"] = f"Bearer {self._key.get_secret_value()}"
        content = await request.aread()
        ours = httpx2.Request("POST", request.url, headers=headers, content=content, extensions=request.extensions)
        response = await super().handle_async_request(ours)
        body = bytearray()
        try:
            async for chunk in response.aiter_raw():
                body += chunk
                if len(body) > _MAX_BYTES:
                    raise _TooLarge
        finally:
            await response.aclose()
        kept = [(name, value) for name, value in response.headers.raw if name.decode().lower() in HEADERS]
        return httpx2.Response(response.status_code, headers=kept, content=bytes(body))


def _ssl_context(url: str) -> ssl.SSLContext:
    if not url.lower().startswith("https:"):
        # It is never used, and the authorities are slow to load.
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        return httpx2.create_ssl_context()
    except OSError:
        raise InputError("SSL_CERT_FILE is wrong: it must name a PEM file of certificates.") from None


class LlmHttpClient:
    def __init__(self, settings: LlmSettings) -> None:
        self._client = openai.AsyncOpenAI(
            base_url=settings.url,
            api_key="set by the transport",
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=httpx2.AsyncClient(transport=_Transport(settings), trust_env=False, follow_redirects=False),
        )

    async def close(self) -> None:
        await self._client.close()

    @staticmethod
    @lru_cache(maxsize=256)
    def schema_of(reply: type[BaseModel]) -> dict[str, Any]:
        """Return a reply's JSON schema as strict servers demand it: every property required, and no others allowed."""
        return dict(openai.pydantic_function_tool(reply)["function"]["parameters"])

    async def send(self, request: LlmRequest, dialect: RequestDialect) -> Completion:
        try:
            response = await self._client.post("/chat/completions", cast_to=httpx2.Response, body=dialect.body(request))
        except openai.APIStatusError as error:
            raise classify_error(error.status_code, error.response.headers, error.response.content, request) from None
        except _TooLarge:
            raise LlmError(LlmFailure.INVALID, "the server sent more than a megabyte") from None
        except (openai.OpenAIError, httpx2.HTTPError, OSError) as error:
            raise _connection_error(str(error.__cause__ or error)) from None
        return _parse_completion(response, request)


def _connection_error(said: str) -> LlmError:
    if "CERTIFICATE_VERIFY_FAILED" in said:
        remedy = "Renew it, or set SSL_CERT_FILE to the certificate of its authority."
        return LlmError(LlmFailure.UNREACHABLE, "the server's certificate is not trusted", remedy, is_lasting=True)
    return LlmError(LlmFailure.UNREACHABLE, "the connection failed")


def _parse_completion(response: httpx2.Response, request: LlmRequest) -> Completion:
    """Return the completion in a response with a good status, or raise the error that came in its place."""
    try:
        envelope = _Envelope.model_validate_json(response.content)
    except ValidationError:
        envelope = _Envelope()
    choice = envelope.choices[0] if envelope.choices else _Choice()
    finish = _FINISHES.get(choice.finish_reason or "", choice.finish_reason or "stop")
    if (error := envelope.error or choice.error) or finish in ("error", "abort"):
        raise classify_error(response.status_code, response.headers, to_json({"error": error or ""}), request)
    if choice.message is None and finish != "content_filter":
        remedy = "Check STEPWELL_LLM_URL, which usually ends in /v1, and any proxy before the server."
        raise LlmError(LlmFailure.SERVER, "what the server sent is not a chat completion", remedy)
    message = choice.message or _Message()
    text = message.content or ""
    if isinstance(text, list):
        text = "".join(str(part.get("text", "")) for part in text if part.get("type") == "text")

    def count(name: str, estimate: int) -> int:
        told = (envelope.usage or {}).get(name)
        return told if isinstance(told, int) and 0 < told < 1 << 24 else estimate

    return Completion(
        text,
        "content_filter" if message.refusal else "tool_calls" if message.tool_calls else finish,
        count("prompt_tokens", request.prompt_tokens),
        count("completion_tokens", estimate_tokens(text)),
    )
