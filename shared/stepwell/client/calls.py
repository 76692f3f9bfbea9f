"""How one call is made: with a deadline, a request id, and retries that cannot apply it twice."""

import asyncio
import random
import secrets
import time
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar, cast

import grpc
from google.protobuf.message import Message
from grpc import StatusCode
from opentelemetry import trace

from stepwell.client.channels import RenewingChannel
from stepwell.limits import PAGE_SIZE
from stepwell.v1 import classroom_pb2, psychometrics_pb2

Request = TypeVar("Request", bound=Message)
Reply = TypeVar("Reply", bound=Message)

ADMITTED = "stepwell-admitted"
"""The header with which a service asks for the rest of a stream of requests, once it has accepted the first."""

# A server that is stopping cancels the calls that it has not yet taken up.
# A deadline that passes before the caller's own is that of the server's call to another service.
_RETRYABLE = frozenset(
    {StatusCode.UNAVAILABLE, StatusCode.RESOURCE_EXHAUSTED, StatusCode.CANCELLED, StatusCode.DEADLINE_EXCEEDED}
)


class CallError(Exception):
    """A call was refused, or got no reply. `code` is its gRPC status."""

    def __init__(self, code: StatusCode, message: str) -> None:
        super().__init__(message)
        self.code = code

    @property
    def is_passing(self) -> bool:
        """Whether the same request may succeed later."""
        return self.code in _RETRYABLE

    @property
    def is_about_key(self) -> bool:
        """Whether the API key was missing or refused."""
        return self.code in (StatusCode.UNAUTHENTICATED, StatusCode.PERMISSION_DENIED)


def traceparent(span: trace.Span | None = None) -> str:
    """Return the W3C header for a span, by default the current one. It is empty outside any trace."""
    context = (span or trace.get_current_span()).get_span_context()
    return f"00-{context.trace_id:032x}-{context.span_id:016x}-{context.trace_flags:02x}" if context.is_valid else ""


@dataclass(frozen=True)
class ServiceEndpoint:
    """The channel to one service, with the API key and the seconds for which to retry."""

    channel: RenewingChannel
    address: str
    retry_for: float
    key: Callable[[], str | None]

    def metadata(self) -> tuple[tuple[str, str], ...]:
        headers = [("authorization", f"Bearer {key}")] if (key := self.key()) else []
        if parent := traceparent():
            headers.append(("traceparent", parent))
        return tuple(headers)

    def call_error(self, error: grpc.aio.AioRpcError) -> CallError:
        if error.code() is StatusCode.UNAVAILABLE:
            why = (error.details() or "").rpartition("last error: ")[2].removeprefix("UNKNOWN: ")
            return CallError(error.code(), f"Stepwell is not available at {self.address}: {why}")
        return CallError(error.code(), error.details() or error.code().name)


class _Backoff:
    def __init__(self, endpoint: ServiceEndpoint, timeout: float) -> None:
        self._endpoint = endpoint
        self._deadline = self._last_start = time.monotonic() + timeout
        self._pause = 0.02

    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    async def pause_after(self, error: grpc.aio.AioRpcError) -> None:
        """Wait before the next attempt, or raise if there is to be none."""
        self._endpoint.channel.note_failure(error.code())
        # Counted from the first failure, as a frozen replica takes longer to fail than most callers retry for.
        now = time.monotonic()
        self._last_start = min(self._last_start, now + self._endpoint.retry_for)
        if error.code() not in _RETRYABLE or now + self._pause > self._last_start:
            raise self._endpoint.call_error(error) from None
        await asyncio.sleep(self._pause * random.uniform(0.5, 1))
        self._pause = min(2 * self._pause, 1.0)


class _Call(Generic[Request, Reply]):
    """The gRPC method that takes this request, unless `path` names another."""

    _CHANNEL_METHOD: ClassVar[str]

    def __init__(
        self, endpoint: ServiceEndpoint, request: type[Request], reply: type[Reply], timeout: float = 10, path: str = ""
    ) -> None:
        if not path:
            method = request.DESCRIPTOR.name.removesuffix("Request")
            # These two services keep some of their messages in other files.
            files: tuple[Any, ...] = request.DESCRIPTOR.file, psychometrics_pb2.DESCRIPTOR, classroom_pb2.DESCRIPTOR
            services = (service for file in files for service in file.services_by_name.values())
            path = f"/{next(one for one in services if method in one.methods_by_name).full_name}/{method}"
        self._endpoint = endpoint
        self._timeout = timeout
        self._make: Callable[..., Request] = request
        self._has_request_id = "request_id" in request.DESCRIPTOR.fields_by_name
        self._stub = partial(endpoint.channel.start, self._CHANNEL_METHOD, path, reply.FromString)

    def _send(self, attempts: _Backoff, *payload: bytes) -> Any:
        return self._stub(*payload, timeout=attempts.seconds_left(), metadata=self._endpoint.metadata())


class UnaryCall(_Call[Request, Reply]):
    """A call with one reply."""

    _CHANNEL_METHOD = "unary_unary"

    async def __call__(self, request: Request, *, within: float | None = None) -> Reply:
        """Make the call, with a deadline `within` seconds from now. A request with no `request_id` is given one."""
        payload = request.SerializeToString()
        if self._has_request_id and not getattr(request, "request_id", ""):
            # Serialised messages merge when joined, which leaves the caller's own request free for reuse.
            payload += self._make(request_id=secrets.token_hex(16)).SerializeToString()
        attempts = _Backoff(self._endpoint, self._timeout if within is None else within)
        while True:
            try:
                return cast(Reply, await self._send(attempts, payload))
            except grpc.aio.AioRpcError as error:
                await attempts.pause_after(error)


class ClientStreamingCall(_Call[Request, Reply]):
    """A call whose request comes in parts."""

    _CHANNEL_METHOD = "stream_unary"

    async def __call__(self, parts: Callable[[], Iterable[Request]], *, within: float | None = None) -> Reply:
        """Send the requests that `parts` returns, calling it again for each attempt. If it raises, cancel the call."""
        attempts = _Backoff(self._endpoint, within or self._timeout)
        while True:
            call = self._send(attempts)
            try:
                unsent = iter(parts())
                await call.write(next(unsent).SerializeToString())
                # gRPC would report a write that crosses a refusal as a fault, and lose the refusal's message.
                if (await call.initial_metadata()).get(ADMITTED):
                    with suppress(asyncio.InvalidStateError):
                        for part in unsent:
                            await call.write(part.SerializeToString())
                        await call.done_writing()
                return cast(Reply, await call)
            except grpc.aio.AioRpcError as error:
                await attempts.pause_after(error)
            finally:
                call.cancel()


class ServerStreamingCall(_Call[Request, Reply]):
    """A call whose reply comes in parts."""

    _CHANNEL_METHOD = "unary_stream"

    async def __call__(self, request: Request, *, within: float | None = None) -> AsyncIterator[Reply]:
        """Yield the parts of the reply. The call is retried only if it fails before the first."""
        attempts, started = _Backoff(self._endpoint, within or self._timeout), False
        while True:
            try:
                async for part in self._send(attempts, request.SerializeToString()):
                    started = True
                    yield part
                return
            except grpc.aio.AioRpcError as error:
                if started:
                    raise self._endpoint.call_error(error) from None
                await attempts.pause_after(error)


async def all_entries(call: UnaryCall[Any, Any], request: Any, field: str) -> AsyncIterator[Any]:
    """Yield the entries in `field` of every page of a list call. This changes the request."""
    request.page_size = PAGE_SIZE
    while True:
        reply = await call(request)
        for entry in getattr(reply, field):
            yield entry
        if not reply.next_page_token:
            return
        request.page_token = reply.next_page_token
