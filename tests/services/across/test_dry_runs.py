"""A dry run of a test, a path or a dialogue adapts as a real one does, and leaves no mark on the course."""

import sqlalchemy as sa

from stepwell.client import Client
from stepwell.client.archive import load_course, save_course
from stepwell.runtime.sessions import session_store
from stepwell.v1 import cat_pb2 as cat
from stepwell.v1 import paths_pb2 as paths
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell.v1 import tutor_pb2 as tutor
from stepwell.v1.evaluator_pb2 import GetQualityRequest
from tests.support import dialogues
from tests.support import paths as practice
from tests.support.calls import (
    ARITHMETIC,
    answer,
    answering,
    connected,
    edit,
    eventually,
    finish,
    learner_in,
    refused,
    start_test,
)

SESSIONS = {"cat_tests", "path_paths", "tutor_dialogues"}
EXAM = {"max_items": 4, "exam": "finals", "max_attempts": 1, "time_limit_seconds": 600, "max_exposure": 0.5}


async def try_test(client, course, **settings):
    request = cat.StartTestRequest(course=course, dry_run=True, settings=settings)
    return (await client.start_test(request, within=120)).test


async def try_path(client, course, **settings):
    request = paths.StartPathRequest(course=course, dry_run=True, settings=settings)
    return (await client.start_path(request, within=120)).path


async def try_everything(client, course):
    for _ in range(2):
        assert (await finish(client, await try_test(client, course, **EXAM))).attempt == 1
    _, path = await practice.walked(client, await try_path(client, course, goals=["add"]), 20)
    assert path.end == paths.PATH_END_GOALS_MASTERED
    request = tutor.StartDialogueRequest(course=course, dry_run=True, item="stepped", settings={"max_questions": 0})
    dialogue = (await client.start_dialogue(request, within=120)).dialogue
    for text in ("12", "17"):
        dialogue = (await client.reply_to_dialogue(dialogues.replying(dialogue, text), within=120)).dialogue
    assert dialogue.end == tutor.DIALOGUE_END_SOLVED


def rows_of(database_url, course):
    with connected(database_url) as connection:
        tables = sa.MetaData()
        tables.reflect(connection)
        counting = sa.select(sa.func.count())
        ours = {name: table.c.course == course for name, table in tables.tables.items() if "course" in table.c}
        return {name: connection.scalar(counting.where(condition)) for name, condition in ours.items()}


async def test_only_the_sessions_are_stored_and_they_are_soon_deleted(host, tmp_path, monkeypatch):
    database = f"sqlite:///{tmp_path}/stepwell.db"
    async with host("cat-selector", "path-recommender", "tutor", idle_hours=0.001) as up, Client(up.grpc) as client:
        course = (await edit(client, ARITHMETIC)).name
        before = rows_of(database, course)
        await try_everything(client, course)
        grown = {name for name, count in rows_of(database, course).items() if count > before[name]}
        assert {name for name in grown if not name.endswith(("_steps", "replies", "course_copies"))} == SESSIONS
        monkeypatch.setattr(session_store, "DAY", 0)

        async def are_gone():
            return not any(map(rows_of(database, course).get, SESSIONS))

        await eventually(are_gone)


async def test_no_list_or_figure_shows_a_dry_run(client, course):
    await try_everything(client, course)
    # Events keep their order, so any of a dry run would have come before this one.
    real = await client.answer_test(answering(await start_test(client, course, max_items=1), score=1))
    await learner_in(client, course, after=[real.response_id], within=60)

    async def predictions():
        return (await client.get_quality(GetQualityRequest(course=course))).predictions

    assert await eventually(predictions) == 1
    assert len((await client.list_responses(psy.ListResponsesRequest(course=course))).responses) == 1
    assert [test.learner for test in (await client.list_tests(cat.ListTestsRequest(course=course))).tests] == ["007"]
    assert not (await client.list_paths(paths.ListPathsRequest(course=course))).paths
    assert not (await client.list_dialogues(tutor.ListDialoguesRequest(course=course))).dialogues


async def test_an_archive_has_no_dry_run(running, tmp_path):
    async with Client(running.server) as client:
        course = (await edit(client, ARITHMETIC)).name
        tried, real = await try_test(client, course), await start_test(client, course)
        await save_course(client, course, tmp_path / "course.zip")
        await load_course(client, tmp_path / "course.zip", f"{course}-copy")
        await client.get_test(cat.GetTestRequest(course=f"{course}-copy", test_id=real.id))
        with refused("NOT_FOUND", "no test"):
            await client.get_test(cat.GetTestRequest(course=f"{course}-copy", test_id=tried.id))


async def test_a_dry_run_of_a_path_goes_as_a_new_learners_does(client, course):
    async def walk(path):
        items = []
        for score in (1, 0, 1, 1, 0, 1, 1, 1):
            path = await practice.next_of(client, path)
            items.append((path.exercise.item, [round(one.value, 6) for one in path.mastery]))
            await practice.answer(client, path, score=score)
        return items

    tried = await walk(await try_path(client, course, goals=["multiply"], seed=3))
    assert tried == await walk(await practice.start(client, course, "multiply", seed=3))
    assert tried[0][1] != tried[-1][1]


async def test_dry_runs_know_nothing_of_each_other_and_cannot_become_real(client, course):
    first, second = [await try_test(client, course, seed=1, max_items=3) for _ in range(2)]
    assert (first.id != second.id, first.question.item) == (True, second.question.item)
    handing_over = answering(first, score=1)
    handing_over.for_learner = "007"
    with refused("FAILED_PRECONDITION", "dry run"):
        await client.answer_test(handing_over)
    assert len((await answer(client, first, score=1)).asked) == 1
    with refused("INVALID_ARGUMENT", "learner is missing"):
        await start_test(client, course, learner="")
