"""A course that is saved and loaded is the same course."""

import asyncio
import base64
import zipfile
from collections import Counter

import pytest
import sqlalchemy as sa
from grpc import StatusCode

from stepwell.client import CallError, Client
from stepwell.client.addresses import SERVICES
from stepwell.client.archive import load_course, save_course
from stepwell.client.learner_export import export_learner
from stepwell.course.content import Content
from stepwell.course.items import Item
from stepwell.errors import InputError
from stepwell.runtime.archive.learner_export import learner_tables
from stepwell.runtime.db import tables
from stepwell.runtime.sessions.step_log import steps_table
from stepwell.v1 import cat_pb2 as cat
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell.v1 import simulator_pb2 as simulator
from stepwell.v1.archive_pb2 import CatchUpRequest
from stepwell_cli.wiring import all_services
from stepwell_psychometrics_inference.tables import fits
from tests.support import dialogues
from tests.support.archive import ERASED, ERASED_RESPONSES, every_read, parts_of, use_in_every_way, write_parts
from tests.support.calls import (
    ARITHMETIC,
    answer,
    connected,
    edit,
    eventually,
    finish,
    learner_in,
    record,
    refused,
    response,
    start_test,
    stored_ids,
    tables_holding,
    unique,
)

OWNER, CAT = "psychometrics-inference.jsonl", "cat-selector.jsonl"


@pytest.fixture(scope="module")
def saved(running, tmp_path_factory):
    """A course that stays as it is, its archive, and its answers to every read."""
    file = tmp_path_factory.mktemp("archive") / "course.zip"

    async def make():
        async with Client(running.server) as client:
            used = await use_in_every_way(client)
            await learner_in(client, used.course, after=[used.open_test.asked[0].response_id], within=60)
            for service in SERVICES:
                await client.archive(service).catch_up(CatchUpRequest(service=service, course=used.course))

            async def is_scored():
                return "evaluator_unscored" not in (await export_learner(client, used.course, "007"))["rows"]

            await eventually(is_scored)
            await save_course(client, used.course, file)
            return used, file, await every_read(client, used)

    return asyncio.run(make())


@pytest.fixture
async def here(running):
    async with Client(running.server) as client:
        yield client


async def assert_erased(client, course):
    for history in (True, False):
        reply = await record(client, course, *ERASED_RESPONSES, history=history)
        assert [one.cause for one in reply.refused] == [psy.REFUSAL_CAUSE_LEARNER_ERASED] * 2


async def assert_goes_on(client, used, course):
    test = await finish(
        client, (await client.get_test(cat.GetTestRequest(course=course, test_id=used.open_test.id))).test
    )
    assert not (await learner_in(client, course, after=[one.response_id for one in test.asked], within=30)).stale
    dialogue = (await client.list_dialogues(dialogues.tutor.ListDialoguesRequest(course=course))).dialogues[0]
    assert (await dialogues.say(client, dialogue, "17")).end
    with refused("FAILED_PRECONDITION", "max_attempts"):
        await start_test(client, course, max_items=2, exam="once", max_attempts=1)
    await record(client, course, response(id="late"))
    assert "late" not in await stored_ids(client, course)
    await assert_erased(client, course)


async def test_a_course_moves_to_a_cluster_and_back_and_answers_every_read_alike(saved, here, cluster, tmp_path):
    used, file, expected = saved
    refusals = {name for (name, _), reply in expected.items() if reply.split(":")[0] in StatusCode.__members__}
    assert refusals == {"GetCohort", "GetImage", "GetReport"}
    async with Client(cluster.server) as there:
        await load_course(there, file)
        assert await every_read(there, used) == expected
        await save_course(there, used.course, tmp_path / "back.zip")
        await assert_goes_on(there, used, used.course)
    copy = (await load_course(here, tmp_path / "back.zip", unique())).course
    assert await every_read(here, used, copy) == expected
    await assert_goes_on(here, used, copy)
    assert await every_read(here, used) == expected


def values_in(file):
    """All the bytes that an archive holds, those in base64 too."""
    binary = {(t.name, c.name) for s in all_services() for t in s.tables.sorted_tables for c in t.c if is_binary(c)}
    for page in (line for lines in parts_of(file).values() for line in lines if "rows" in line):
        for row in page["rows"]:
            for column, value in zip(page["columns"], row, strict=True):
                is_encoded = value and (page["table"], column) in binary
                yield page["table"], base64.urlsafe_b64decode(value) if is_encoded else str(value).encode()


def rows_by_table(file):
    """Also those that no read shows. A copy has one more origin."""
    pages = (line for lines in parts_of(file).values() for line in lines if "rows" in line)
    return Counter(page["table"] for page in pages for _ in page["rows"] if page["table"] != "origins")


def is_binary(column):
    return isinstance(column.type, sa.LargeBinary)


async def test_an_answer_that_was_acknowledged_is_in_the_archive(client, course, tmp_path):
    test = await answer(client, await start_test(client, course), score=1)
    await save_course(client, course, tmp_path / "a.zip")
    holding = {table for table, value in values_in(tmp_path / "a.zip") if test.asked[0].response_id.encode() in value}
    assert holding >= {"cat_tests", "psychometrics_responses"}
    assert page_of(parts_of(tmp_path / "a.zip"), "evaluator.jsonl", "evaluator_predictions")["rows"]


async def test_an_archive_names_no_erased_learner_and_a_copy_keeps_the_old_name_only_for_its_erasures(
    saved, here, tmp_path
):
    used, file, _ = saved
    assert not [table for table, value in values_in(file) if ERASED.encode() in value]
    assert file.stat().st_mode & 0o077 == 0
    copy = (await load_course(here, file, unique())).course
    await save_course(here, copy, tmp_path / "copy.zip")
    assert {table for table, value in values_in(tmp_path / "copy.zip") if used.course.encode() in value} == {"origins"}
    assert rows_by_table(tmp_path / "copy.zip") == rows_by_table(file)
    fresh = (await edit(here, ARITHMETIC)).name
    await save_course(here, fresh, tmp_path / "fresh.zip")
    erasures = {page["table"]: page["rows"] for page in parts_of(tmp_path / "fresh.zip")[OWNER] if "rows" in page}
    assert ("tombstones" in erasures, erasures["origins"][0][2]) == (False, None)


async def test_a_course_loads_where_another_of_its_name_and_numbers_was_deleted(saved, here):
    used, file, expected = saved
    name = unique()
    for items in ("x", "xy", "xyz"):
        await edit(here, Content(tuple(Item(item) for item in items)), name)
        await here.start_fit(psy.StartFitRequest(course=name))
        await start_test(here, name, unique("learner"))
    with refused("ALREADY_EXISTS", "already a course"):
        await load_course(here, file, name)
    await here.delete_course(psy.DeleteCourseRequest(course=name))
    await load_course(here, file, name)
    assert await every_read(here, used, name) == expected
    await start_test(here, name, exam="another")
    await assert_goes_on(here, used, name)
    with refused("ALREADY_EXISTS", "already a course"):
        await load_course(here, file, name)


async def test_a_replica_forgets_a_deleted_course_that_had_the_very_same_numbers(here, tmp_path):
    source, name = (await edit(here, ARITHMETIC)).name, (await edit(here, Content((Item("x"),)))).name
    await record(here, name, response("x"))
    await start_test(here, name)
    await here.delete_course(psy.DeleteCourseRequest(course=name))
    await save_course(here, source, tmp_path / "a.zip")
    await load_course(here, tmp_path / "a.zip", name)
    assert (await record(here, name, response())).stored == 1
    assert (await start_test(here, name)).question.item != "x"


async def test_an_older_archive_brings_back_nobody_who_was_erased_since(here, running, tmp_path):
    course, gone, afresh = (await edit(here, ARITHMETIC)).name, unique("learner"), unique("learner")
    await record(here, course, response(learner=gone, id="gone"), response(learner=afresh, id="old"))
    await answer(here, await start_test(here, course, gone), score=1)
    await here.erase_learner(psy.EraseLearnerRequest(course=course, learner=afresh))
    await record(here, course, response(learner=afresh, id="new"))
    await save_course(here, course, tmp_path / "old.zip")
    await here.erase_learner(psy.EraseLearnerRequest(course=course, learner=gone))
    await here.delete_course(psy.DeleteCourseRequest(course=course))
    for name in (unique(), course):
        assert (await load_course(here, tmp_path / "old.zip", name)).erased == 1
        assert (await record(here, name, response(learner=gone, id="gone"))).refused
        assert await stored_ids(here, name) == ["new"]
    assert tables_holding(running.database_url, gone) <= {"outbox"}


async def test_a_learner_who_is_erased_during_a_save_is_not_in_the_archive(here, tmp_path):
    course, learner = (await edit(here, ARITHMETIC)).name, unique("learner")
    await start_test(here, course, learner)
    tutor = here.archive("tutor")

    async def erase_then_save(request, save=tutor.save_course):
        tutor.save_course = save
        await here.erase_learner(psy.EraseLearnerRequest(course=course, learner=learner))
        async for part in save(request):
            yield part

    tutor.save_course = erase_then_save
    await save_course(here, course, tmp_path / "a.zip")
    assert not [table for table, value in values_in(tmp_path / "a.zip") if learner.encode() in value]


async def test_a_load_that_was_cut_short_is_finished_by_running_it_again(saved, here, tmp_path):
    used, file, expected = saved
    name, selector = unique(), here.archive("cat-selector")

    async def down(parts, load=selector.load_course):
        if next(parts()).dry_run:
            return await load(parts)
        selector.load_course = load
        raise CallError(StatusCode.UNAVAILABLE, "It is down.")

    selector.load_course = down
    with refused("UNAVAILABLE", "again, to finish it"):
        await load_course(here, file, name)
    with refused("FAILED_PRECONDITION", "only partly loaded"):
        await save_course(here, name, tmp_path / "half.zip")
    await load_course(here, file, name)
    assert await every_read(here, used, name) == expected


async def test_a_fit_in_progress_runs_again_where_it_is_loaded(here, running, tmp_path):
    course = (await edit(here, ARITHMETIC)).name
    fit = psy.Fit(course=course, number=1, settings={"kind": "2pl", "tracer": "elo"}, status=psy.FIT_STATUS_RUNNING)
    held = {"course": course, "number": 1, "running": True, "responses": 0, "holder": "x", "held_until": 1e12}
    with connected(running.database_url) as connection, connection.begin():
        connection.execute(fits.insert().values(**held, deaths=1, format=1, fit=fit.SerializeToString()))
    await save_course(here, course, tmp_path / "a.zip")
    copy = (await load_course(here, tmp_path / "a.zip", unique())).course
    ended = (await here.get_fit(psy.GetFitRequest(course=copy, wait=True), within=60)).fit
    assert (ended.course, ended.status != psy.FIT_STATUS_RUNNING) == (copy, True)


async def test_a_cohort_is_saved_only_once_it_has_stopped(here, tmp_path):
    source, name = (await edit(here, ARITHMETIC)).name, unique()
    await here.start_cohort(simulator.StartCohortRequest(course=name, source=source, settings={"learners": 1000}))
    with refused("FAILED_PRECONDITION", "is running"):
        await save_course(here, name, tmp_path / "a.zip")
    assert not list(tmp_path.iterdir())
    cohort = (await here.cancel_cohort(simulator.CancelCohortRequest(course=name))).cohort
    await save_course(here, name, tmp_path / "a.zip")
    cohort.course = (await load_course(here, tmp_path / "a.zip", unique())).course
    assert (await here.get_cohort(simulator.GetCohortRequest(course=cohort.course))).cohort == cohort


def page_of(parts, entry, table):
    return next(line for line in parts[entry] if line.get("table") == table)


def setting(entry, table, column, value):
    def spoil(parts):
        page = page_of(parts, entry, table)
        page["rows"][-1][page["columns"].index(column)] = value

    return spoil


def encoded(message):
    return base64.urlsafe_b64encode(message.SerializeToString()).decode()


SPOILT = {
    "later format": (lambda parts: parts["manifest.json"][0].update(format=2), "format 2"),
    "later tables": (lambda parts: parts[CAT][0].update(migration="9999"), "later release"),
    "later row": (setting(CAT, "cat_tests", "format", 2), "format 2"),
    "no part": (lambda parts: parts.pop(CAT), "damaged"),
    "no end": (lambda parts: parts[OWNER].pop(), "cut short"),
    "lost page": (lambda parts: parts[OWNER].pop(-2), "should end after"),
    "swapped": (lambda parts: parts.update({CAT: parts[OWNER]}), "another service's"),
    "table": (lambda parts: page_of(parts, CAT, "cat_tests").update(table="secrets"), "no table 'secrets'"),
    "column": (lambda parts: page_of(parts, CAT, "cat_tests")["columns"].append("x"), "column 'x'"),
    "row's course": (setting(OWNER, "psychometrics_responses", "course", "other"), "row of another course"),
    "message's course": (setting(CAT, "cat_tests", "state", encoded(cat.Test(course="other"))), "of another course"),
    "message": (setting(CAT, "cat_tests", "state", "____"), "cannot be read"),
    "type": (setting(OWNER, "psychometrics_responses", "score", "1"), "is wrong"),
    "range": (setting(OWNER, "psychometrics_responses", "step", 2**31), "is wrong"),
    "nul": (setting(CAT, "cat_tests", "learner", "a\0"), "is wrong"),
    "no content": (setting(OWNER, "psychometrics_courses", "revision", 99), "is missing"),
}


async def test_a_damaged_or_hostile_archive_is_refused_and_leaves_nothing(saved, here, running, tmp_path):
    file, name, bad = saved[1], unique(), tmp_path / "bad.zip"
    for spoil, problem in SPOILT.values():
        spoil(parts := parts_of(file))
        with pytest.raises((InputError, CallError), match=problem):
            await load_course(here, write_parts(parts, bad), name)
    whole = file.read_bytes()
    middle = len(whole) // 2
    for data in (b"", whole[:middle], whole[:middle] + bytes(8) + whole[middle + 8 :]):
        bad.write_bytes(data)
        with pytest.raises(InputError, match="damaged"):
            await load_course(here, bad, name)
    with zipfile.ZipFile(
        write_parts({"manifest.json": parts["manifest.json"]}, bad), "a", zipfile.ZIP_DEFLATED
    ) as bomb:
        bomb.writestr(OWNER, bytes(40 * 2**20))
    with pytest.raises(InputError, match="expands"):
        await load_course(here, bad, name)
    assert not tables_holding(running.database_url, name)


async def test_an_archive_from_before_a_column_was_added_loads(saved, here, tmp_path):
    parts = parts_of(saved[1])
    parts[OWNER][0]["migration"] = "0001"
    page = page_of(parts, OWNER, "psychometrics_responses")
    place = page["columns"].index("history")
    for row in (page["columns"], *page["rows"]):
        del row[place]
    name = (await load_course(here, write_parts(parts, tmp_path / "old.zip"), unique())).course
    assert await stored_ids(here, name) == await stored_ids(here, saved[0].course)


async def test_a_learners_export_has_every_row_about_them(saved, here, running):
    course = saved[0].course
    rows = (await export_learner(here, course, "007"))["rows"]
    with connected(running.database_url) as connection:
        stored = sa.MetaData()
        stored.reflect(connection)
        counts = {
            name: connection.scalar(sa.select(sa.func.count()).select_from(t).filter_by(course=course, learner="007"))
            for name, t in stored.tables.items()
            if "learner" in t.c and name != "outbox"
        }
    assert {name: len(rows.get(name, ())) for name in counts} == counts
    assert [row["started"] for row in rows["cat_attempts"]] == [1, 1]
    assert rows["psychometrics_accounts"][0]["site"] == "school.org"
    assert rows["evaluator_tests"][0]["test"]["id"] == saved[0].finished_test.id
    assert "memory" not in rows["tutor_dialogues"][0]["state"]
    for nobody in (ERASED, "never-seen"):
        with refused("NOT_FOUND", "no learner"):
            await export_learner(here, course, nobody)


async def test_a_learner_has_no_export_from_the_moment_of_their_erasure(client, course):
    await start_test(client, course)
    assert (await export_learner(client, course, "007"))["rows"]["cat_tests"]
    await client.erase_learner(psy.EraseLearnerRequest(course=course, learner="007"))
    with refused("NOT_FOUND", "no learner"):
        await export_learner(client, course, "007")


def test_every_table_is_archived_or_left_out_for_a_reason():
    unsaved = set()
    for service in all_services():
        saved = {*service.archiving.tables(service.tables), *map(steps_table, service.tables.sorted_tables)}
        unsaved |= {table.name for table in service.tables.sorted_tables if table not in saved}
    assert unsaved == {
        f"classroom_{name}"
        for name in (
            *("visits", "ended_sign_ins", "webhooks", "deliveries", "mastered"),
            *("tool_keys", "registration_urls", "platforms", "used_logins", "teacher_launches", "platform_courses"),
            *("ties", "subjects", "resource_links", "line_items", "scores"),
        )
    }
    erasures = {"tombstones", "secrets", "loaded_tombstones", "course_origins"}
    left_out = {"outbox", "offsets", "letters", "replies", "course_copies", "llm_tokens", "loads", "deletions"}
    assert tables.metadata.tables.keys() == left_out | erasures | {"logs", "gaps", "delays", "resendings"}


def test_every_table_with_a_learner_is_exported():
    for service in all_services():
        every = [*service.tables.sorted_tables, *tables.metadata.sorted_tables]
        about = {table for table in every if any("learner" in column.name for column in table.c)}
        assert about == set(learner_tables(service))
        assert all("course" in table.c for table in about)


def test_every_binary_column_has_its_message_declared_or_is_known_to_name_no_course():
    undeclared = {
        column.name
        for service in all_services()
        for table in service.tables.sorted_tables
        if service.name != "classroom" or table in service.archiving.tables(service.tables)
        for column in table.c
        if is_binary(column)
        and column not in service.archiving.messages
        and str(column) != "psychometrics_learners.state"
    }
    assert undeclared == {
        "weights",
        "twin_weights",
        "fingerprint",
        "sums",
        "step",
        "steps",
        "question",
        "digests",
        "data",
    }
