"""The statements for many rows encode their values themselves, so each database must read back what was meant."""

import uuid

import pytest
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    func,
    make_url,
    select,
)

from stepwell.runtime.db import pipeline, sql
from stepwell.runtime.db.database import Database, DatabaseDown
from stepwell.runtime.db.tables import replies
from stepwell_psychometrics_inference import tables

IDS = ["007", "7", "NULL", " a b ", '"', "\\", '\\"', 'a","b', "{x,y}", "'", "%s", "\n\t", "é😀"]
VALUES = {
    "state": [None, b"", bytes(range(256))],
    "time": [None, 0.1 + 0.2, 1798199120.123456, 5e-324],
    "small": [-(2**31), 0, None],
    "large": [2**63 - 1, None],
    "flag": [True, False, None],
}
THINGS = Table(
    "things",
    MetaData(),
    *(Column(name, sql.Id, primary_key=True) for name in ("course", "id")),
    *map(Column, VALUES, (LargeBinary, Double, Integer, BigInteger, Boolean)),
)
BY_ID = sql.keyed_query(select(THINGS), THINGS.c.id)


@pytest.fixture(params=["sqlite", "postgresql"])
async def database(request, tmp_path, postgres_server):
    if request.param == "sqlite":
        opened = Database.sqlite(tmp_path / "things.db")
    else:
        opened = Database.postgresql(make_url(postgres_server.create_database()), 1)
    await opened.write(THINGS.create)
    yield opened
    await opened.close()


def things(count, prefix=""):
    return [
        {"course": IDS[n % 13], "id": f"{prefix}{n // 13 or ''}{IDS[n % 13]}"}
        | {name: values[n % len(values)] for name, values in VALUES.items()}
        for n in range(count)
    ]


async def stored(database, rows):
    keys = [(row["course"], row["id"]) for row in rows]
    found = await database.read(lambda c: {row[:2]: row._asdict() for row in sql.fetch_by_keys(c, BY_ID, keys)})
    return [found.get(key) for key in keys]


async def test_odd_values_survive_an_insert_of_any_size_and_a_look_up(database):
    batches = [things(13), things(1, "one"), things(3, "few"), things(300, "many")]
    for rows in batches:
        await database.write(lambda c, rows=rows: sql.insert_all(c, THINGS, rows))
        assert await stored(database, rows) == rows
    assert len(await database.read(lambda c: c.execute(select(THINGS)).all())) == 317


@pytest.mark.parametrize("count", [1, 3, 300])
async def test_columns_take_their_shared_values_and_conflicts_are_settled(database, count):
    ids, shared = [str(n) for n in range(count)], {"course": "c", "small": 7, "state": None}
    await database.write(lambda c: sql.insert_columns(c, THINGS, {"id": ids, "flag": [True] * count}, shared))
    changed = {"id": ids, "large": range(count)}
    await database.write(lambda c: sql.upsert_columns(c, THINGS, changed, shared | {"small": 8}))
    rows = [shared | {"id": str(n), "small": 8, "large": n, "flag": True, "time": None} for n in range(count)]
    assert await stored(database, rows) == rows
    again = [rows[0] | {"small": 9}, rows[0] | {"id": "new"}]
    assert await database.write(lambda c: sql.insert_new(c, THINGS, again)) == [("c", "new")]
    assert await stored(database, again) == [rows[0], again[1]]


@pytest.mark.parametrize("count", [3, 300])
async def test_a_taken_key_stores_none_of_the_rows(database, count):
    rows = things(count)
    with pytest.raises(Exception, match=r"(?i)unique"):
        await database.write(lambda c: sql.insert_all(c, THINGS, [*rows, rows[0]]))
    assert await stored(database, rows) == [None] * count


@pytest.mark.parametrize("count", [3, 300])
async def test_a_connection_that_is_lost_during_an_insert_is_replaced(postgres_server, count):
    database, rows = Database.postgresql(make_url(postgres_server.create_database()), 1), things(count)
    await database.write(THINGS.create)

    def lose_and_insert(connection):
        with connection.engine.connect() as other:
            backend = connection.exec_driver_sql("SELECT pg_backend_pid()").scalar()
            other.exec_driver_sql("SELECT pg_terminate_backend(%s, 5000)", (backend,))
        sql.insert_all(connection, THINGS, rows)

    with pytest.raises(DatabaseDown):
        await database.write(lose_and_insert)
    await database.write(lambda c: sql.insert_all(c, THINGS, rows))
    assert await stored(database, rows) == rows
    await database.close()


@pytest.mark.parametrize(
    ("key", "unique", "fixed"),
    [(tables.responses.c.id, ["number"], {}), (replies.c.request, [], {"service": "tutor"})],
    ids=["responses", "replies"],
)
async def test_a_look_up_in_a_table_with_no_statistics_reads_only_the_rows_of_its_keys(
    postgres_server, key, unique, fixed
):
    database = Database.postgresql(make_url(postgres_server.create_database()), 1)
    ids, table = [uuid.uuid4().hex for _ in range(2_000)], key.table
    own = {key.name: ids} | dict.fromkeys(unique, range(len(ids)))
    shared = {c.name: c.type.python_type() for c in table.c if not c.nullable and c.name not in own} | fixed

    def entries_read(connection):
        table.create(connection)
        sql.insert_columns(connection, table, own, shared)
        assert len(sql.fetch_in_course(connection, sql.keyed_query(select(table), key, **fixed), "", ids)) == len(ids)
        read = "SELECT sum(pg_stat_get_xact_tuples_returned(indexrelid)) FROM pg_index WHERE indrelid = %s::regclass"
        return connection.exec_driver_sql(read, (table.name,)).scalar()

    assert await database.write(entries_read) == len(ids)
    await database.close()


async def test_a_failed_transaction_leaves_none_of_its_statements_to_the_next(database):
    first, second = things(2), things(1, "second")

    def given_up(connection):
        sql.insert_all(connection, THINGS, first)
        raise KeyError

    def overtaken(connection):
        sql.insert_all(connection, THINGS, [*first, *first])
        sql.upsert(connection, THINGS, second)

    with pytest.raises(KeyError):
        await database.write(given_up)
    with pytest.raises(Exception, match=r"(?i)unique"):
        await database.write(overtaken)
    await database.write(lambda c: sql.upsert(c, THINGS, second))
    assert await stored(database, [*first, *second]) == [None, None, *second]


async def test_a_statement_sees_the_rows_of_those_before_it_however_each_is_sent(database):
    rows = things(3)

    def write_and_read(connection):
        sql.insert_all(connection, THINGS, rows[:1])
        seen = [len(connection.execute(select(THINGS)).all())]
        sql.insert_all(connection, THINGS, rows[1:])
        return [*seen, len(sql.fetch(connection, select(THINGS)))]

    assert await database.write(write_and_read) == [1, 3]


async def test_a_statement_is_prepared_once_and_planned_again_when_its_plan_is_old(postgres_server, monkeypatch):
    database, query = Database.postgresql(make_url(postgres_server.create_database()), 1), select(func.planned())
    # The planner works an immutable function out, so the result says which plan ran.
    define = """CREATE SEQUENCE plans;
    CREATE FUNCTION planned() RETURNS bigint IMMUTABLE LANGUAGE plpgsql AS $$BEGIN RETURN nextval('plans'); END$$"""
    await database.write(lambda c: c.exec_driver_sql(define))
    plans = []
    for seconds in (600, 600, -1, 600):
        monkeypatch.setattr(pipeline, "_PLAN_SECONDS", seconds)
        plans.append(await database.write(lambda c: sql.fetch(c, query)[0][0]))
    assert plans == [1, 1, 2, 2]
    await database.close()
