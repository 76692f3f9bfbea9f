"""Reads a request's credentials, query and body, within limits."""

import asyncio
import base64
import json
from typing import Any, NoReturn
from urllib.parse import parse_qsl

from fastapi import Request

from stepwell.limits import check_id
from stepwell_gateway.errors import HttpError
from stepwell_gateway.middleware import body_too_large

# Parsed JSON can take thirty times the memory of its text.
SMALL_BODY_BYTES = 2**20
BULK_BODY_BYTES = 8 * 2**20
MAX_JSON_DEPTH = 32
_FORM_FIELDS = 1_000


def bearer_token(request: Request) -> str | None:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def basic_credentials(request: Request) -> tuple[str, str] | None:
    """Return the name and the password of Basic authentication, or None."""
    scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
    try:
        name, _, password = base64.b64decode(encoded).decode().rpartition(":")
    except ValueError:
        return None
    return (name, password) if scheme.lower() == "basic" else None


def idempotency_key(request: Request) -> str:
    """Return the Idempotency-Key header, or an empty text if there is none."""
    if (given := request.headers.get("idempotency-key")) is None:
        return ""
    # The draft standard puts it in quotes, and most clients do not.
    key = given.removeprefix('"').removesuffix('"')
    check_id("Idempotency-Key", key)
    return key


def query_pairs(request: Request) -> list[tuple[str, str]]:
    return _parse_fields(request.scope["query_string"], "The query is not in UTF-8, or has too many parameters.")


async def read_bytes(request: Request, limit: int = SMALL_BODY_BYTES) -> bytes:
    if (length := request.headers.get("content-length", "")).isdecimal() and int(length) > limit:
        raise body_too_large(limit)
    body = bytearray()
    async for part in request.stream():
        body += part
        if len(body) > limit:
            raise body_too_large(limit)
    return bytes(body)


async def read_form(request: Request, limit: int = SMALL_BODY_BYTES, most: int = _FORM_FIELDS) -> dict[str, str]:
    """Return up to `most` fields of a form that has no files. A repeated field has its last value."""
    return dict(_parse_fields(await read_bytes(request, limit), "The body is not a form in UTF-8.", most))


def _parse_fields(encoded: bytes, problem: str, most: int = _FORM_FIELDS) -> list[tuple[str, str]]:
    try:
        return parse_qsl(encoded.decode(), keep_blank_values=True, errors="strict", max_num_fields=most)
    except ValueError:
        raise HttpError(400, problem) from None


async def read_json(request: Request, limit: int = SMALL_BODY_BYTES) -> Any:
    """Parse the body, taking an empty one as {}. The content type is ignored, as `curl -d` sends a wrong one."""
    body = await read_bytes(request, limit)
    if len(body) > SMALL_BODY_BYTES // 16:
        return await asyncio.to_thread(parse_json, body)
    return parse_json(body.strip() or b"{}")


def parse_json(text: bytes) -> Any:
    """Parse strict JSON. Raise HttpError if it is malformed, too deep, or holds text that cannot be stored."""
    too_deep = HttpError(400, f"The body is nested more than {MAX_JSON_DEPTH} levels deep.")
    try:
        document = json.loads(text, parse_constant=_reject_constant)
        level = [document]
        for _ in range(MAX_JSON_DEPTH + 1):
            parts = (part.values() if type(part) is dict else part for part in level if type(part) in (dict, list))
            level = [inner for part in parts for inner in part]
        if level:
            raise too_deep
        # Half of a surrogate pair is valid JSON, and cannot be stored.
        json.dumps(document, ensure_ascii=False, allow_nan=False).encode()
    except RecursionError:
        raise too_deep from None
    except UnicodeError:
        raise HttpError(400, "The body is not valid UTF-8.") from None
    except ValueError as error:
        raise HttpError(400, f"The body is not JSON: {error}.") from None
    return document


def _reject_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number")
