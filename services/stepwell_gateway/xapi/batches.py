"""Stores a batch of statements as responses, all or none. An unknown item is added, or its responses are held."""

import asyncio
import uuid
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from stepwell.course.files.logs import xapi_statements
from stepwell.errors import InputError
from stepwell.limits import BATCH, check_id, check_range
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell.v1.course_pb2 import Content, Item
from stepwell.v1.response_pb2 import Response
from stepwell_gateway.backend import Backend
from stepwell_gateway.errors import HttpError


@dataclass
class _Batch:
    """Parsed statements. `responses` is keyed by the statement's number, from 1."""

    ids: list[str] = field(default_factory=list)
    responses: dict[int, Response] = field(default_factory=dict)
    voided: list[str] = field(default_factory=list)


async def store_statements(backend: Backend, course: str, statements: list[Any]) -> tuple[list[str], int]:
    """Store the answers and voidings among the statements. Return each statement's id, and how many are held."""
    check_range("number of statements", len(statements), 0, BATCH)
    verbs = xapi_statements.parse_verbs(backend.settings.xapi_verbs)
    batch = await asyncio.to_thread(_parse_statements, statements, verbs)
    # A rejection that can be resolved is gone at the next attempt, unless another caller undoes that.
    for _ in range(3):
        request = psy.RecordResponsesRequest(
            course=course, responses=batch.responses.values(), void_ids=batch.voided, all_or_none=True
        )
        request.hold_unknown_items = not backend.may("EditCourse")
        if not (reply := await backend.client.record_responses(request)).refused:
            return batch.ids, len(reply.held)
        numbers = list(batch.responses)
        await _resolve_rejections(backend, course, batch, {numbers[one.index]: one for one in reply.refused})
    raise HttpError(503, "The course is changing. Send the statements again.")


def _parse_statements(statements: list[Any], verbs: Collection[str]) -> _Batch:
    batch, seen = _Batch(), set()
    for number, statement in enumerate(statements, start=1):
        try:
            meant = xapi_statements.parse_statement(statement, verbs)
            given_id = meant.id if isinstance(meant, xapi_statements.XapiAnswer) else _given_id(statement)
            id_ = given_id or str(uuid.uuid4())
            if statement.get("id") is not None and id_ in seen:
                raise InputError("An earlier statement of this batch has the same id.")
        except InputError as error:
            raise InputError(f"Statement {number}: {error}") from None
        seen.add(id_)
        batch.ids.append(id_)
        if isinstance(meant, xapi_statements.XapiVoiding):
            batch.voided.append(meant.target)
        elif isinstance(meant, xapi_statements.XapiAnswer):
            response = Response(
                id=id_, learner=meant.learner, site=meant.site, item=meant.item, score=meant.score, reply=meant.reply
            )
            if meant.time:
                response.time.FromDatetime(meant.time)
            batch.responses[number] = response
    return batch


def _given_id(statement: dict[str, Any]) -> str:
    if (given := statement.get("id")) is None:
        return ""
    check_id("id", str(given))
    return xapi_statements.normalize_id(str(given))


async def _resolve_rejections(
    backend: Backend, course: str, batch: _Batch, refused: dict[int, psy.RefusedResponse]
) -> None:
    """Add unknown items, and drop erased learners' statements, which would be resent for ever. Raise for the rest."""
    unknown: dict[str, None] = {}
    for number, rejection in refused.items():
        if rejection.cause == psy.REFUSAL_CAUSE_LEARNER_ERASED:
            del batch.responses[number]
        elif rejection.cause == psy.REFUSAL_CAUSE_UNKNOWN_ITEM and backend.may("EditCourse"):
            unknown[batch.responses[number].item] = None
        else:
            status = 409 if rejection.cause == psy.REFUSAL_CAUSE_ID_TAKEN else 400
            raise HttpError(status, f"Statement {number}: {rejection.reason}")
    if unknown:
        content = Content(items=[Item(id=item) for item in unknown])
        await backend.client.edit_course(psy.EditCourseRequest(course=course, content=content))
