"""Exporting all that Stepwell holds about one learner, as one document."""

import json
from datetime import UTC, datetime
from typing import Any

from grpc import StatusCode

from stepwell.client.addresses import SERVICES
from stepwell.client.calls import CallError, all_entries
from stepwell.client.client import Client
from stepwell.client.convert.json_values import message_to_dict
from stepwell.v1 import cat_pb2, paths_pb2, tutor_pb2
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell.v1.archive_pb2 import StreamLearnerRowsRequest

FORMAT = 1
"""Adding a key keeps the format."""


async def export_learner(client: Client, course: str, learner: str) -> dict[str, Any]:
    """Return the learner's state, responses, sessions and stored rows as JSON values. This needs the role manage.

    Raises NOT_FOUND for a learner of whom nothing is kept.
    """
    who: dict[str, Any] = {"course": course, "learner": learner}
    responses = await _list_as_json(client.list_responses, psy.ListResponsesRequest(**who), "responses")
    for stored in responses:
        _undo_false_date(stored)
    state = await client.get_learner(psy.GetLearnerRequest(**who, tell_erasure=True))
    rows = await _stored_rows(client, course, learner, state.erased.ToMicroseconds() / 1e6)
    if not rows:
        raise CallError(StatusCode.NOT_FOUND, f"The course {course!r} has no learner {learner!r}.")
    state.ClearField("erased")
    whole: dict[str, Any] = who | {"whole": True}
    return {
        "format": FORMAT,
        **who,
        "exported": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "state": message_to_dict(state) if responses else None,
        "responses": responses,
        "tests": await _list_as_json(client.list_tests, cat_pb2.ListTestsRequest(**who), "tests"),
        "extra_time": message_to_dict((await client.get_extra_time(cat_pb2.GetExtraTimeRequest(**who))).extra_time),
        "paths": await _list_as_json(client.list_paths, paths_pb2.ListPathsRequest(**whole), "paths"),
        "dialogues": await _list_as_json(client.list_dialogues, tutor_pb2.ListDialoguesRequest(**whole), "dialogues"),
        "rows": rows,
    }


def export_text(document: dict[str, Any]) -> str:
    return json.dumps(document, ensure_ascii=False, indent=1) + "\n"


def _undo_false_date(stored: dict[str, Any]) -> None:
    """Put a stored response's `log_time`, if it has one, in the place of its `time`, which is then no date."""
    if (number := stored.pop("log_time", None)) is not None:
        del stored["response"]["time"]
        stored["response"]["log_time"] = int(number) if number == int(number) else number


async def _stored_rows(client: Client, course: str, learner: str, erased: float) -> dict[str, list[dict[str, Any]]]:
    """Return the rows that every service stores about the learner, by table."""
    tables: dict[str, list[dict[str, Any]]] = {}
    for service in SERVICES:
        request = StreamLearnerRowsRequest(service=service, course=course, learner=learner, erased=erased)
        async for part in client.archive(service).stream_learner_rows(request):
            tables.setdefault(part.table, []).extend(json.loads(part.rows))
    return tables


async def _list_as_json(call: Any, request: Any, field: str) -> list[dict[str, Any]]:
    return [message_to_dict(entry) async for entry in all_entries(call, request, field)]
