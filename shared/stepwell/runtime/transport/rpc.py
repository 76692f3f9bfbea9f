"""Serving a servicer's methods over gRPC, with API keys, deadlines, status codes and metrics."""

import asyncio
import logging
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import aclosing, suppress
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeAlias, TypeVar

import grpc
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode

from stepwell.client import CallError
from stepwell.client.batches import BATCHED_METHODS
from stepwell.client.calls import ADMITTED
from stepwell.errors import InputError
from stepwell.limits import AFTER_IDS, check_id, check_range
from stepwell.runtime.db.database import DatabaseDown, DatabaseFull
from stepwell.runtime.db.formats import NewerFormat
from stepwell.runtime.observability import metrics, tracing
from stepwell.runtime.service import Service
from stepwell.runtime.transport.access_control import AccessDenied, check_request, redact_reply
from stepwell.runtime.transport.admission_control import AdmissionControl
from stepwell.runtime.transport.api_keys import ApiKey
from stepwell.runtime.transport.batches import batch_handler

logger = logging.getLogger(__name__)

T = TypeVar("T")
ServicerContext: TypeAlias = "grpc.aio.ServicerContext[bytes, Message]"
Handlers: TypeAlias = "dict[str, grpc.RpcMethodHandler[Any, Any]]"
"""The gRPC handlers of one API, by method."""

_NO_DEADLINE_SECONDS = 2.5
_TO_SAVE_SECONDS = 0.5
_deadline: ContextVar[float] = ContextVar("deadline")
_key: ContextVar[ApiKey | None] = ContextVar("key", default=None)


def caller_key() -> ApiKey | None:
    """Return the API key of the current call, or None while Stepwell has no keys, and outside a call."""
    return _key.get()


def wait_timeout() -> float:
    """Return the seconds that the current call may wait for something, and still reply before its deadline."""
    return 0.8 * max(0.0, _deadline.get() - time.monotonic())


def llm_timeout() -> float:
    """Return the seconds that a language model may take, leaving time to save before the call's deadline."""
    return min(wait_timeout(), _deadline.get() - time.monotonic() - _TO_SAVE_SECONDS)


def service_handlers(service: Service, servicer: object, admission: AdmissionControl) -> Handlers:
    """Return the handlers that send each of the service's calls to the servicer's method of that name."""
    metrics.CALLS_IN_FLIGHT.labels(service.name).set_function(lambda: admission.in_flight)
    metrics.STALE_REPLIES.labels(service.name)
    handlers = {}
    for method in service.api.methods:
        serve = _MethodHandler(service.name, method, servicer, admission).serve
        handlers[method.name] = _unary_request_handler(method, serve)
        if method.name in BATCHED_METHODS:
            handlers[f"{method.name}Batch"] = batch_handler(serve)
    return handlers


def shared_handlers(api: ServiceDescriptor, services: Mapping[str, tuple[object, AdmissionControl]]) -> Handlers:
    """Return the handlers of an API that every service has. The request's field `service` names the one to call."""

    def handler_of(method: MethodDescriptor) -> "grpc.RpcMethodHandler[Any, Any]":
        handlers = {name: _MethodHandler(name, method, *served) for name, served in services.items()}
        parse = GetMessageClass(method.input_type).FromString

        async def serve(payload: bytes, context: ServicerContext) -> Message | None:
            name = ""
            with suppress(DecodeError):
                name = getattr(parse(payload), "service", "")
            if name not in handlers:
                await context.abort(StatusCode.INVALID_ARGUMENT, f"The service must be one of: {', '.join(handlers)}.")
            return await handlers[name].serve(payload, context)

        async def serve_stream(_: object, context: ServicerContext) -> Message | None:
            first = await context.read()
            return await serve(first if isinstance(first, bytes) else b"", context)

        if method.client_streaming:
            return grpc.stream_unary_rpc_method_handler(serve_stream, None, _serializer(method))
        return _unary_request_handler(method, serve)

    return {one.name: handler_of(one) for one in api.methods}


def _serializer(method: MethodDescriptor) -> Callable[[Message], bytes]:
    return GetMessageClass(method.output_type).SerializeToString


def _unary_request_handler(
    method: MethodDescriptor, serve: Callable[[bytes, ServicerContext], Awaitable[Message | None]]
) -> "grpc.RpcMethodHandler[Any, Any]":
    if method.server_streaming:
        return grpc.unary_stream_rpc_method_handler(serve, None, _serializer(method))
    return grpc.unary_unary_rpc_method_handler(serve, None, _serializer(method))


class _MethodHandler:
    def __init__(self, service: str, method: MethodDescriptor, servicer: object, admission: AdmissionControl) -> None:
        self._method = method
        self._admission = admission
        self._labels = service, method.name
        self._path = f"{method.containing_service.full_name}/{method.name}"
        self._seconds = metrics.CALL_SECONDS.labels(*self._labels)
        self._counter = cache(lambda code: metrics.CALLS.labels(*self._labels, code))
        self._counter("OK")
        self._parse = GetMessageClass(method.input_type).FromString
        self._serve: Callable[..., Any] = getattr(servicer, re.sub(r"\B([A-Z])", r"_\1", method.name).lower())
        fields = method.input_type.fields_by_name
        named = [name for name in fields if name in {"course", "source", "learner", "item"} or name.endswith("_id")]
        self._ids = {name: fields[name].has_presence for name in named}
        self._has_after = "after" in fields
        self._may_lack_learner = "learner" in fields and "dry_run" in fields
        self._is_change = "request_id" in fields

    async def serve(self, payload: bytes, context: ServicerContext) -> Message | None:
        """Serve a call, given the bytes of its request, or of the first of a stream."""
        reply: Message | None = None
        if self._method.server_streaming:
            await self._run_call(payload, context, lambda request: self._write_replies(request, context))
        elif self._method.client_streaming:
            reply = await self._run_call(payload, context, lambda first: self._serve(first, self._read_rest(context)))
        else:
            reply = await self._run_call(payload, context, self._serve)
            redact_reply(caller_key(), reply)
        return reply

    async def _read_rest(self, context: ServicerContext) -> AsyncIterator[Message]:
        await context.send_initial_metadata([(ADMITTED, "true")])
        while isinstance(more := await context.read(), bytes):
            yield self._parse_request(more)

    async def _write_replies(self, request: Message, context: ServicerContext) -> None:
        async with aclosing(self._serve(request)) as parts:
            async for part in parts:
                await context.write(part)

    async def _run_call(self, payload: bytes, context: ServicerContext, serve: Callable[[Message], Awaitable[T]]) -> T:
        """Admit and serve a request, with its deadline, span and metrics. Turn an exception into a gRPC status."""
        start = time.monotonic()
        left = context.time_remaining()
        _deadline.set(start + (_NO_DEADLINE_SECONDS if left is None else left))
        headers: dict[str, Any] = dict(context.invocation_metadata() or ())
        outcome = "OK"
        self._admission.in_flight += 1
        with tracing.server_span(self._path, headers.get("traceparent", "")):
            try:
                request = self._admit(payload, headers.get("authorization", ""))
                if (deletions := self._admission.deletions) and deletions.pending:
                    await deletions.hold_call(self._method.name, getattr(request, "course", ""), wait_timeout())
                return await serve(request)
            except asyncio.CancelledError:
                late = left is not None and time.monotonic() >= start + left - 0.01
                outcome = "DEADLINE_EXCEEDED" if late else "CANCELLED"
                raise
            except Exception as error:
                code, message = self._status_of(error)
                tracing.mark_failed(outcome := code.name)
            finally:
                self._admission.in_flight -= 1
                self._counter(outcome).inc()
                self._seconds.observe(time.monotonic() - start)
        # Details travel in a header, which has a size limit.
        await context.abort(code, message[:800])

    def _parse_request(self, payload: bytes) -> Message:
        try:
            return self._parse(payload)
        except DecodeError:
            raise InputError(f"The request is not a {self._method.input_type.full_name}.") from None

    def _admit(self, payload: bytes, authorization: str) -> Message:
        """Parse and return the request. Raise if the service is overloaded, the key is refused or an id is invalid."""
        admission = self._admission
        admission.check_load(self._labels[0])
        request: Any = self._parse_request(payload)
        # No limit could check unknown fields, and they would be copied into events.
        request.DiscardUnknownFields()
        if is_dry_run := self._may_lack_learner and request.dry_run:
            request.learner = ""
        _key.set(key := admission.access.authenticate(authorization))
        check_request(key, request)
        if self._is_change:
            admission.check_outbox(self._labels[0])
        for name, is_optional in self._ids.items():
            if (not is_optional or request.HasField(name)) and not (is_dry_run and name == "learner"):
                check_id(name, getattr(request, name))
        if self._has_after:
            check_range("number of ids in after", len(request.after), 0, AFTER_IDS)
            for response_id in request.after:
                check_id("id in after", response_id)
        return request  # type: ignore[no-any-return]

    def _status_of(self, error: Exception) -> tuple[StatusCode, str]:
        if isinstance(error, CallError):
            if error.is_about_key and not isinstance(error, AccessDenied):
                logger.error("Another service refused the key of %s: %s", self._labels[0], error)
                return StatusCode.UNAVAILABLE, f"Another service refused the key of {self._labels[0]}."
            return error.code, str(error)
        if isinstance(error, InputError):
            return StatusCode.INVALID_ARGUMENT, str(error)
        if isinstance(error, NewerFormat):
            return StatusCode.FAILED_PRECONDITION, str(error)
        if isinstance(error, DatabaseFull):
            problem = "The database cannot write: its disk is full, or it is read-only. Send the request again later."
            return StatusCode.UNAVAILABLE, problem
        if isinstance(error, DatabaseDown):
            return StatusCode.UNAVAILABLE, "The database is not available. Send the request again."
        logger.error("%s failed in %s", *self._labels, exc_info=error)
        return StatusCode.INTERNAL, "Stepwell had an internal error. Its log has the details."
