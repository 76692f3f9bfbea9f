"""Statements for many rows at once, on SQLite and on PostgreSQL."""

import hashlib
from collections import namedtuple
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import sqlalchemy as sa
from pydantic_core import to_json
from sqlalchemy import Column, ColumnElement, Connection, Table
from sqlalchemy.sql.selectable import TypedReturnsRows

if TYPE_CHECKING:
    from stepwell.runtime.db.pipeline import PipelinedConnection

AnyRow: TypeAlias = sa.Row[*tuple[Any, ...]]
Query: TypeAlias = sa.Select[*tuple[Any, ...]]
Values: TypeAlias = Mapping[str, object]
Columns: TypeAlias = Mapping[str, Sequence[object]]
"""Rows, as a sequence of values for each column. The sequences have one length."""

Id = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
"""Opaque text. It sorts by its bytes, which is quick, and the same in both databases."""

_ROWS_PER_INSERT = 256
_ROWS_FOR_COPY = 200
"""From here, COPY saves PostgreSQL more than its extra round trip costs."""
_ROWS_PER_DELETE = 500
_ROWS_PER_FETCH = 2_000


def is_postgresql(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql"


def pipeline_of(connection: Connection) -> "PipelinedConnection":
    """Return the driver's own connection to PostgreSQL."""
    return connection.connection.dbapi_connection  # type: ignore[return-value]


class _Compiled(NamedTuple):
    """A query's text, the names of its parameters in order, the values that it gives itself, and a row's maker."""

    text: str
    names: Sequence[str]
    values: Values
    make_row: Any


@lru_cache(maxsize=1024)
def _compile(query: Any) -> _Compiled:
    dialect = sa.make_url("postgresql+psycopg://").get_dialect()
    compiled = query.compile(dialect=dialect(paramstyle="numeric_dollar"))  # type: ignore[call-arg]
    values = {name: one.effective_value for one, name in compiled.bind_names.items() if not one.required}
    row: Any = namedtuple("row", query.exported_columns.keys(), rename=True)  # type: ignore[misc]
    return _Compiled(compiled.string, compiled.positiontup, values, row._make)


def fetch(connection: Connection, query: TypedReturnsRows[*tuple[Any, ...]], **parameters: object) -> Sequence[AnyRow]:
    """Return the rows of a query that is built once and run often. It may hold no list of values, as `in_` takes.

    On PostgreSQL this takes a fraction of the time of `Connection.execute`, in the service and in the server.
    """
    if not is_postgresql(connection):
        return connection.execute(query, parameters).all()
    text, names, values, make_row = _compile(query)
    given = {**values, **parameters}
    return pipeline_of(connection).rows(text, [given[name] for name in names], make_row)


@dataclass(frozen=True)
class KeyedQuery:
    """A query for rows by course and key, in the form that each database runs from an index."""

    sqlite: Query
    postgresql: Query


def keyed_query(query: Query, column: Column[Any], **fixed: str) -> KeyedQuery:
    """Prepare a query for `fetch_by_keys`, which limits it to pairs of a course and a value of `column`.

    `fixed` has the values of the index's other columns. In the query's own conditions, they would mislead the planner.
    """
    course, others = column.table.c.course, [column.table.c[name] for name in fixed]
    # Shown a course that its statistics lack, the planner would expect one row, and read the whole course. Shown many
    # keys, it would expect a small table to be cached, and read the whole course for each. Subqueries hide both.
    arrays = (sa.cast(sa.bindparam(name, type_=sa.Text), sa.ARRAY(sa.Text)) for name in ("courses", "keys"))
    values = (sa.select(sa.cast(value, sa.Text)).scalar_subquery() for value in fixed.values())
    wanted = sa.select(*values, *(sa.func.unnest(sa.select(array).scalar_subquery()) for array in arrays))
    # One parameter holds all keys, so that SQLite prepares one statement, whatever their number.
    listed: Query = sa.select(sa.column("value")).select_from(sa.func.json_each(sa.bindparam("keys")))
    return KeyedQuery(
        query.where(course == sa.bindparam("course"), column.in_(listed), *(c == fixed[c.name] for c in others)),
        query.where(sa.tuple_(*others, course, column).in_(wanted)),
    )


def fetch_by_keys(connection: Connection, query: KeyedQuery, keys: Iterable[tuple[str, str]]) -> Iterator[AnyRow]:
    """Yield the query's rows for these `(course, key)` pairs."""
    pairs = sorted(set(keys))
    if pairs and is_postgresql(connection):
        courses, wanted = map(_array_literal, zip(*pairs, strict=True))
        yield from fetch(connection, query.postgresql, courses=courses, keys=wanted)
        return
    # SQLite uses no index for a list of pairs.
    for course, theirs in groupby(pairs, itemgetter(0)):
        yield from fetch_in_course(connection, query, course, [key for _, key in theirs])


def fetch_in_course(
    connection: Connection, query: KeyedQuery, course: str, keys: Collection[str], **parameters: object
) -> Sequence[AnyRow]:
    """Return the query's rows for these keys of one course. `parameters` are the query's own."""
    if not keys:
        return []
    if is_postgresql(connection):
        courses = _array_literal([course] * len(keys))
        return fetch(connection, query.postgresql, courses=courses, keys=_array_literal(keys), **parameters)
    return fetch(connection, query.sqlite, course=course, keys=to_json(list(keys)).decode(), **parameters)


def stream_rows(connection: Connection, query: Query) -> Iterator[tuple[Any, ...]]:
    """Yield the query's rows, with only a few in memory at a time, as rows with binary columns can be large."""
    is_binary = any(isinstance(column.type, sa.LargeBinary) for column in query.selected_columns)
    with connection.execute(query.execution_options(yield_per=16 if is_binary else _ROWS_PER_FETCH)) as result:
        yield from map(tuple, result)


def _array_literal(texts: Collection[str]) -> str:
    """Return PostgreSQL's text for a non-empty array."""
    if "\\" in (whole := "".join(texts)) or '"' in whole:
        texts = [text.replace("\\", "\\\\").replace('"', '\\"') for text in texts]
    return '{"' + '","'.join(texts) + '"}'


def lock_number(*name: str) -> int:
    """Return the number of the PostgreSQL advisory lock that has this name."""
    return int.from_bytes(hashlib.blake2b("\0".join(name).encode(), digest_size=8).digest(), signed=True)


def acquire_locks(connection: Connection, locks: Iterable[int], *, shared: bool = False) -> None:
    """Take advisory locks, and keep them until the transaction ends. SQLite's one writer needs none.

    This waits for them, unless they are `shared`. Then the next statement does.
    """
    if is_postgresql(connection):
        raw = pipeline_of(connection)
        send, take = (raw.queue, "pg_advisory_xact_lock_shared") if shared else (raw.run, "pg_advisory_xact_lock")
        send(f"SELECT {take}(n) FROM unnest($1::bigint[]) n", [sorted(set(locks))])


def delete_batch(
    connection: Connection, table: Table, *conditions: ColumnElement[bool], most: int = _ROWS_PER_DELETE
) -> bool:
    """Delete at `most` as many matching rows as suits a short transaction. Return whether more may be left."""
    place: ColumnElement[Any] = sa.literal_column("ctid" if is_postgresql(connection) else "rowid")
    some = sa.select(place).select_from(table).where(*conditions).limit(most).correlate(None)
    deleted = connection.execute(table.delete().where(place.in_(some.with_for_update(skip_locked=True))))
    return deleted.rowcount == most


def insert_all(connection: Connection, table: Table, rows: Sequence[Values]) -> None:
    _insert(connection, table, _columns_of(rows), {}, "")


def insert_columns(connection: Connection, table: Table, columns: Columns, shared: Values) -> None:
    """Insert rows that are given by column, and that all have the values in `shared`."""
    _insert(connection, table, columns, shared, "")


def insert_missing(connection: Connection, table: Table, rows: Sequence[Values]) -> None:
    """Insert the rows whose keys are new."""
    _insert(connection, table, _columns_of(rows), {}, "ON CONFLICT DO NOTHING")


def insert_new(connection: Connection, table: Table, rows: Sequence[Values]) -> list[tuple[Any, ...]]:
    """Insert the rows whose primary keys are new, and return those keys."""
    clause = f"ON CONFLICT DO NOTHING RETURNING {_primary_key_list(table)}"
    return _insert(connection, table, _columns_of(rows), {}, clause)


def upsert(
    connection: Connection,
    table: Table,
    rows: Sequence[Values],
    *,
    if_greater: str | None = None,
    only: tuple[str, ...] = (),
) -> None:
    """Insert rows, or update those with the same key: always, or only where that raises the column `if_greater`.

    No two of the rows may have the same key. A column named `created` keeps its first value. An update that sets
    `only` some columns spares SQLite from rewriting the indexes of the others.
    """
    if rows:
        _insert(connection, table, _columns_of(rows), {}, _upsert_clause(table, only or tuple(rows[0]), if_greater))


def upsert_columns(connection: Connection, table: Table, columns: Columns, shared: Values) -> None:
    """Do as `upsert` does, with rows that are given as `insert_columns` takes them."""
    _insert(connection, table, columns, shared, _upsert_clause(table, (*columns, *shared), None))


def _columns_of(rows: Sequence[Values]) -> Columns:
    return {name: [row[name] for row in rows] for name in rows[0]} if rows else {}


@cache
def _upsert_clause(table: Table, names: tuple[str, ...], if_greater: str | None) -> str:
    changing = [name for name in names if not table.c[name].primary_key and name != "created"]
    changes = ", ".join(f'"{name}" = excluded."{name}"' for name in changing)
    condition = f' WHERE excluded."{if_greater}" > {table.name}."{if_greater}"' if if_greater else ""
    return f"ON CONFLICT ({_primary_key_list(table)}) DO UPDATE SET {changes}{condition}"


def _primary_key_list(table: Table) -> str:
    return _column_list(table.primary_key.columns.keys())


def _column_list(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def _insert(connection: Connection, table: Table, columns: Columns, shared: Values, tail: str) -> list[tuple[Any, ...]]:
    """Insert many rows a statement, and return any RETURNING rows. Every value goes in a bound parameter.

    This uses the driver's own connection. SQLAlchemy's executemany costs several times as much: it builds each row's
    parameters in Python, and the driver gives up the GIL after each row and must win it back from the event loop.
    """
    if not (count := len(next(iter(columns.values()), ()))):
        return []
    insert = _insert_on_postgresql if is_postgresql(connection) else _insert_on_sqlite
    return insert(connection.connection.dbapi_connection, table, count, columns, shared, tail)


@cache
def _target(table: Table, names: tuple[str, ...]) -> str:
    return f"{table.name} ({_column_list(table.c[name].name for name in names)})"


def _insert_on_postgresql(
    raw: Any, table: Table, count: int, columns: Columns, shared: Values, tail: str
) -> list[tuple[Any, ...]]:
    # psycopg is slow to import, and one process on SQLite never needs it.
    from stepwell.runtime.db.binary_columns import binary_type, copy

    if count == 1:
        columns, shared = {}, {**{name: values[0] for name, values in columns.items()}, **shared}
    target = _target(table, (*columns, *shared))
    varying = [(binary_type(table.c[name]), values) for name, values in columns.items()]
    fixed = [(binary_type(table.c[name]), value) for name, value in shared.items()]
    if count >= _ROWS_FOR_COPY and not tail:
        cells = [kind.cells(values) for kind, values in varying]
        copy(raw.cursor(), target, cells + [kind.cells([value]) * count for kind, value in fixed])
        return []
    parameters = [*(kind.array(values) for kind, values in varying), *(kind.value(value) for kind, value in fixed)]
    # In the select list, the arrays are read in step and with no copy in between, as one in FROM would make.
    selected = [f"unnest(${n}::{kind.name}[])" for n, (kind, _) in enumerate(varying, 1)]
    selected += [f"${n}::{kind.name}" for n, (kind, _) in enumerate(fixed, len(varying) + 1)]
    statement = f"INSERT INTO {target} SELECT {', '.join(selected)} {tail}"
    if "RETURNING" in tail:
        return list(raw.rows(statement, parameters))
    raw.queue(statement, parameters)
    return []


def _insert_on_sqlite(
    raw: Any, table: Table, count: int, columns: Columns, shared: Values, tail: str
) -> list[tuple[Any, ...]]:
    values, width, returned = list(chain.from_iterable(zip(*columns.values(), strict=True))), len(columns), []
    for start in range(0, count, _ROWS_PER_INSERT):
        rows = min(count - start, _ROWS_PER_INSERT)
        # Preparing a statement costs more than running it. Padded to a power of two, few are ever needed.
        room = 1 << (rows - 1).bit_length()
        statement = _sqlite_insert(table, tuple(columns), tuple(shared), room, tail)
        given, padding = values[start * width : (start + rows) * width], [0] * ((room - rows) * width)
        returned += raw.execute(statement, [*shared.values(), *given, *padding, rows]).fetchall()
    return returned


@cache
def _sqlite_insert(table: Table, varying: tuple[str, ...], shared: tuple[str, ...], rows: int, tail: str) -> str:
    values = ", ".join([f"({', '.join('?' * len(varying))})"] * rows)
    source = f"SELECT {'?, ' * len(shared)}* FROM (VALUES {values}) LIMIT ?"
    # An error ends the transaction, so SQLite need not copy each page to be able to undo this statement alone.
    return f"INSERT OR FAIL INTO {_target(table, (*shared, *varying))} {source} {tail}"
