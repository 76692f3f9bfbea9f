"""The Statement and About resources."""

import re
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from stepwell.course.files.logs.xapi_statements import normalize_id
from stepwell.errors import InputError
from stepwell_gateway import request_reading
from stepwell_gateway.backend import Backend
from stepwell_gateway.frontend import BackendParam
from stepwell_gateway.xapi.batches import store_statements

_HEADER = "X-Experience-API-Version"
_VERSION_1, _VERSION_2 = "1.0.3", "2.0.0"
_SUPPORTED_VERSION = re.compile(r"[12]\.0(\.\d+)?")
_STATEMENTS = "/xapi/{course:id}/statements"

router = APIRouter()


def version_header(request: Request) -> dict[str, str]:
    return {_HEADER: _VERSION_2 if request.headers.get(_HEADER, "").startswith("2.0") else _VERSION_1}


@router.get("/xapi/{course:id}/about")
async def about(request: Request) -> Response:
    # tincan fails on a list with a version that it does not know.
    spoken = [_VERSION_1] if request.headers.get(_HEADER, "").startswith("1.") else [_VERSION_1, _VERSION_2]
    return JSONResponse({"version": spoken}, headers=version_header(request))


@router.post(_STATEMENTS)
async def post(course: str, request: Request, backend: BackendParam) -> Response:
    sent = await _read_body(course, request, backend)
    ids, held = await store_statements(backend, course, sent if isinstance(sent, list) else [sent])
    return JSONResponse(ids, headers=_reply_headers(request, held))


@router.put(_STATEMENTS)
async def put(course: str, request: Request, backend: BackendParam) -> Response:
    statement, named = await _read_body(course, request, backend), request.query_params.get("statementId")
    if not named or not isinstance(statement, dict):
        raise InputError("PUT takes one statement, with its id as the parameter statementId. For several, use POST.")
    if normalize_id(str(statement.get("id") or named)) != normalize_id(named):
        raise InputError("The statement's id is not the statementId. Make them the same.")
    _, held = await store_statements(backend, course, [statement | {"id": named}])
    return Response(status_code=204, headers=_reply_headers(request, held))


def _reply_headers(request: Request, held: int) -> dict[str, str]:
    return version_header(request) | ({"Stepwell-Held-Statements": str(held)} if held else {})


async def _read_body(course: str, request: Request, backend: Backend) -> Any:
    _, password = request_reading.basic_credentials(request) or ("", "")
    backend.authenticate(password or request_reading.bearer_token(request))
    backend.require("RecordResponses", course)
    if not _SUPPORTED_VERSION.fullmatch(request.headers.get(_HEADER, "")):
        raise InputError(f"Send the header {_HEADER}, with {_VERSION_1} or {_VERSION_2}.")
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise InputError("Stepwell keeps no attachments. Send the statements alone, as JSON.")
    return await request_reading.read_json(request, request_reading.BULK_BODY_BYTES)
