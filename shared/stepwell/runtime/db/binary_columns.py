"""PostgreSQL's binary formats: sending columns of values as arrays or by COPY.

psycopg would convert an array one element at a time, and the server would then parse each from text.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import repeat
from struct import Struct, pack
from typing import Any, NamedTuple

import sqlalchemy as sa
from psycopg import Cursor

_LENGTH = Struct(">i").pack
_NULL = _LENGTH(-1)
_COPY_HEADER, _COPY_TRAILER = b"PGCOPY\n\xff\r\n\0" + bytes(8), b"\xff\xff"


def _fixed_cells(layout: Struct, values: Iterable[Any]) -> list[bytes]:
    cell, size = layout.pack, layout.size - len(_NULL)
    return [_NULL if value is None else cell(size, value) for value in values]


def _text_cells(values: Iterable[Any]) -> list[bytes]:
    return [_NULL if value is None else _LENGTH(len(data := value.encode())) + data for value in values]


def _byte_cells(values: Iterable[Any]) -> list[bytes]:
    return [_NULL if value is None else _LENGTH(len(value)) + value for value in values]


class BinaryType(NamedTuple):
    """A type of PostgreSQL's. `cells` encodes values, each with its length, as both an array and COPY hold them."""

    name: str
    oid: int
    cells: Callable[[Iterable[Any]], list[bytes]]

    def value(self, value: object) -> bytes | None:
        return None if value is None else self.cells([value])[0][len(_NULL) :]

    def array(self, values: Sequence[object]) -> bytes:
        # One dimension that may hold nulls, counted from 1.
        return b"".join([pack(">5i", 1, 1, self.oid, len(values), 1), *self.cells(values)])


# A BigInteger is an Integer too, so it comes first.
_TYPES = {
    sa.BigInteger: BinaryType("int8", 20, partial(_fixed_cells, Struct(">iq"))),
    sa.Integer: BinaryType("int4", 23, partial(_fixed_cells, Struct(">ii"))),
    sa.Double: BinaryType("float8", 701, partial(_fixed_cells, Struct(">id"))),
    sa.Boolean: BinaryType("bool", 16, partial(_fixed_cells, Struct(">i?"))),
    sa.Text: BinaryType("text", 25, _text_cells),
    sa.LargeBinary: BinaryType("bytea", 17, _byte_cells),
}


@cache
def binary_type(column: sa.Column[Any]) -> BinaryType:
    return next(binary for kind, binary in _TYPES.items() if isinstance(column.type, kind))


def copy(cursor: Cursor[Any], target: str, columns: Sequence[list[bytes]]) -> None:
    """Copy rows, given as each column's cells, into a table with a list of columns."""
    rows = zip(repeat(pack(">h", len(columns))), *columns)
    with cursor.copy(f"COPY {target} FROM STDIN (FORMAT binary)".encode()) as stream:
        stream.write(_COPY_HEADER + b"".join(map(b"".join, rows)) + _COPY_TRAILER)
