"""Keyset pagination. A page token names the last entry given, so rows that come and go shift no page."""

import base64
import hashlib
import re
from collections.abc import Callable, Sequence
from functools import cache
from types import GenericAlias
from typing import Annotated, Any, Protocol, TypeVar

from pydantic import Field, FiniteFloat, TypeAdapter
from pydantic_core import to_json
from sqlalchemy import Column, ColumnElement, Connection, Label, tuple_

from stepwell.errors import InputError
from stepwell.limits import DEFAULT_PAGE_SIZE, ID_LENGTH, PAGE_SIZE, check_id, check_range
from stepwell.runtime.db.formats import M
from stepwell.runtime.db.sql import AnyRow, Query, is_postgresql

T = TypeVar("T")

# Most gRPC clients refuse a reply of more than 4 MiB.
_PAGE_BYTES = 2 * 2**20
_MORE_CASES = {"\u03c3": "\u03c2", "i": "\u0130\u0131"}
"""The final sigma, and the dotted and dotless i of Turkish."""
_STORABLE = {
    str: Annotated[str, Field(pattern=r"^[^\x00]*$")],
    int: Annotated[int, Field(ge=0, lt=2**63)],
    float: FiniteFloat,
}


class PageRequest(Protocol):
    page_size: int
    page_token: str

    def SerializeToString(self, *, deterministic: bool = ...) -> bytes: ...


def fetch_page(
    connection: Connection,
    request: PageRequest,
    query: Query,
    order: Sequence[Column[Any] | Label[Any]],
    entry: Callable[[AnyRow], M],
    *,
    descending: bool = False,
) -> tuple[list[M], str]:
    """Return the requested page of entries, and the next page's token or "". No two rows may tie in `order`."""
    size = request.page_size or DEFAULT_PAGE_SIZE
    check_range("page_size", size, 1, PAGE_SIZE)
    if request.page_token:
        key, last = tuple_(*order), _decode_token(request, [column.type.python_type for column in order])
        query = query.where(key < last if descending else key > last)
    query = query.order_by(None).order_by(*(column.desc() if descending else column for column in order))
    rows = connection.execute(query.limit(size + 1)).all()
    entries: list[M] = []
    used = 0
    for row in rows[:size]:
        made = entry(row)
        used += made.ByteSize()
        if entries and used > _PAGE_BYTES:
            break
        entries.append(made)
    if len(entries) == len(rows):
        return entries, ""
    place = [getattr(rows[len(entries) - 1], column.name) for column in order]
    return entries, _encode_token(request, place)


def has_prefix(column: Column[str], prefix: str) -> ColumnElement[bool]:
    """Return the condition that a column starts with `prefix`: a range, which an index serves, with no wildcards."""
    if prefix:
        check_id("prefix", prefix)
    # Not BETWEEN, whose lower bound PostgreSQL does not let carry the column's collation.
    return (column >= prefix) & (column <= prefix + "\U0010ffff" * ID_LENGTH)


def contains_text(connection: Connection, column: Column[str], text: str) -> ColumnElement[bool]:
    """Return the condition that a column holds `text` anywhere, in any case."""
    check_id("search", text)
    # Neither database knows the case of an id's letters beyond ASCII, so each letter is spelt out in all its forms.
    forms = [_cases_of(letter) for letter in text]
    if is_postgresql(connection):
        return column.regexp_match("".join(f"[{one}]" if one[1:] else re.escape(one) for one in forms))
    pattern = "".join(f"[{one}]" if one[1:] or one in "*?[" else one for one in forms)
    return column.bool_op("GLOB")(f"*{pattern}*")


def _cases_of(letter: str) -> str:
    forms = {letter, letter.lower()[0], letter.upper(), letter.title(), letter.upper().lower()}
    forms.update(*(_MORE_CASES.get(form, "") for form in tuple(forms)))
    return "".join(sorted(form for form in forms if len(form) == 1))


def page_of_list(request: PageRequest, entries: Sequence[T], default_size: int) -> tuple[Sequence[T], str]:
    """Return the requested page of a list that is held in memory, and the next page's token or ""."""
    size = request.page_size or default_size
    check_range("page_size", size, 1, PAGE_SIZE)
    (start,) = _decode_token(request, [int]) if request.page_token else (0,)
    return entries[start : start + size], _encode_token(request, [start + size]) if start + size < len(entries) else ""


def _encode_token(request: PageRequest, place: Sequence[object]) -> str:
    return base64.urlsafe_b64encode(to_json([_list_digest(request), *place])).decode().rstrip("=")


def _list_digest(request: PageRequest) -> str:
    """Return a hash of the call and its filters, which ties a token to one list."""
    filters: Any = type(request)()
    filters.CopyFrom(request)
    filters.page_size, filters.page_token = 0, ""
    return hashlib.sha256(type(request).__name__.encode() + filters.SerializeToString()).hexdigest()[:8]


def _decode_token(request: PageRequest, kinds: Sequence[type]) -> tuple[Any, ...]:
    """Return the values, of these types, in the request's token. Raise InputError if it is not this list's."""
    try:
        digest, *place = _token_parser(*kinds).validate_json(base64.urlsafe_b64decode(request.page_token + "=="))
    except ValueError:
        digest = None
    if digest != _list_digest(request):
        raise InputError("The page_token does not belong to this list. Send it unchanged, with the same filters.")
    return tuple(place)


@cache
def _token_parser(*kinds: type) -> TypeAdapter[tuple[Any, ...]]:
    shape: Any = GenericAlias(tuple, (str, *(_STORABLE[kind] for kind in kinds)))
    return TypeAdapter(shape)
