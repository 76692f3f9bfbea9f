"""The tutor service with a scripted language model, in this process."""

import asyncio
import threading
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
from prometheus_client import REGISTRY

from stepwell.client import Client
from stepwell.client.simulated_answers import reply_to_tutor
from stepwell.course.content import Content
from stepwell.course.items import Item
from stepwell.learners import LEARNER_MODELS, Dice
from stepwell.measurement.course_model import CourseModel
from stepwell.v1 import tutor_pb2 as tutor
from stepwell.v1.psychometrics_pb2 import DeleteCourseRequest
from stepwell_tutor import step_cache
from tests.support.calls import ARITHMETIC, CHOICE, edit, eventually, rows_in
from tests.support.dialogues import say, start, stored
from tests.support.scripted_llm import pelican
from tests.support.scripted_llm.server import ScriptedLlm, error

BARE = Item("bare", ("count",), "How many are in the jar?", answer="4321", solution="Count them: there are 4321.")


@pytest.fixture
def model(monkeypatch):
    with ScriptedLlm(pelican.sensible) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def replica(host, model):
    @asynccontextmanager
    async def run(**settings):
        async with host("tutor", **settings) as up, Client(up.grpc) as client:
            yield client

    return run


def asks(model, schema):
    return sum(request.schema_name == schema for request in model.requests)


def counted(name, course):
    return REGISTRY.get_sample_value(f"stepwell_{name}_total", {"course": course})


async def test_the_model_writes_help_and_thinks_slowly_unless_the_settings_say_not_to(replica, model):
    async with replica() as client:
        course = (await edit(client, ARITHMETIC)).name

        async def helped(learner, **settings):
            return (await say(client, await start(client, course, "stepped", learner, **settings), "7", "8")).turns[1:]

        assert [turn.by_model for turn in await helped("a")] == [False, False]
        assert not model.requests
        fast = await helped("b", no_llm=False, no_slow_thinking=True)
        assert [(turn.by_model, turn.slow, pelican.WORDS in turn.text) for turn in fast] == [(True, False, True)] * 2
        assert [turn.slow for turn in await helped("c", no_llm=False)] == [False, True]
        assert counted("slow_turns", course) == 1


async def test_a_model_that_leaks_or_is_down_gives_way_to_the_authored_hint(replica, model):
    def leaking(request):
        said = {"text": "The answer is 12.", "question": ""}
        return said if request.schema_name == "Words" else pelican.sensible(request)

    async with replica() as client:
        course, turns = (await edit(client, ARITHMETIC)).name, []
        for learner, model.reply in (("a", leaking), ("b", lambda _: error(401))):
            dialogue = await say(client, await start(client, course, "stepped", learner, no_llm=False), "hint")
            turns.append(dialogue.turns[-1])
        assert all("Add 4 three times." in turn.text and "12" not in turn.text and not turn.by_model for turn in turns)
        assert [(turn.leak_stopped, bool(turn.fallbacks)) for turn in turns] == [(True, False), (False, True)]
        assert counted("leaks_stopped", course) == 1


async def test_false_help_questions_and_steps_reach_no_learner_and_are_counted(replica, model):
    def saying(schema, said):
        return lambda request: said if request.schema_name == schema else pelican.sensible(request)

    async with replica() as client:
        course, turns = (await edit(client, ARITHMETIC)).name, []
        for learner, text in enumerate(("Remember that 5 times 5 is 26.", "Well done, that's correct!")):
            model.reply = saying("Words", {"text": text, "question": ""})
            dialogue = await say(client, await start(client, course, "stepped", str(learner), no_llm=False), "7")
            turns.append(dialogue.turns[-1])
            assert text not in str(dialogue)
        assert all("Add 4 three times." in turn.text for turn in turns)

        await edit(client, Content((BARE,)), course)
        part = {"question": "What is 15% of 80?", "answer": "13", "hints": [], "concepts": []}
        model.reply = saying("Breakdown", {"steps": [part, part | {"question": "And in all?", "answer": "4321"}]})
        turns += (await start(client, course, "bare", no_llm=False)).turns
        await edit(client, Content((replace(BARE, solution=""),)), course)
        model.reply = saying("Probe", {"question": part["question"], "choices": [], "answer": "13"})
        turns += (await start(client, course, "bare", no_llm=False, max_questions=1)).turns
        assert [(turn.falsehood_stopped, turn.by_model, "15%" in turn.text) for turn in turns] == [
            (True, False, False)
        ] * 4
        assert counted("falsehoods_stopped", course) == 4


async def test_replicas_share_one_split_and_a_dialogue_and_a_deleted_course_leaves_nothing(replica, model, clustered):
    async with replica(**clustered) as one, replica(**clustered) as other:
        course = (await edit(one, Content((BARE, CHOICE)))).name
        starting = (start(client, course, "bare", str(n), no_llm=False) for n, client in enumerate([one, other] * 2))
        dialogues = await asyncio.gather(*starting)
        assert [(each.steps, each.steps_by_model) for each in dialogues] == [(2, True)] * 4
        assert asks(model, "Breakdown") == 1

        await edit(one, Content((replace(BARE, solution="There are 4321, by the label."),)), course)
        assert (await start(other, course, "bare")).steps == 1
        assert await stored(other, dialogues[0]) == dialogues[0]
        assert (await say(one, await say(other, dialogues[0], "9001"), "4321")).end == tutor.DIALOGUE_END_SOLVED
        await start(other, course, "bare", no_llm=False, max_questions=1)
        assert asks(model, "Breakdown") == 2

        def kept():
            return [rows_in(clustered["database_url"], f"tutor_{name}") for name in ("splits", "questions")]

        assert await asyncio.to_thread(kept) == [2, 1]
        await one.delete_course(DeleteCourseRequest(course=course))
        await eventually(lambda: asyncio.to_thread(lambda: kept() == [0, 0]))


async def test_a_failed_split_leaves_one_step_and_waits_before_it_is_tried_again(replica, model, monkeypatch):
    async with replica() as client:

        async def steps(course):
            return (await start(client, course, "bare", no_llm=False)).steps

        model.reply = lambda _: "No JSON."
        patient, hasty = [(await edit(client, Content((BARE,)))).name for _ in range(2)]
        assert await steps(patient) == 1
        monkeypatch.setattr(step_cache, "RETRY_SECONDS", 0)
        assert await steps(hasty) == 1
        model.reply, asked = pelican.sensible, len(model.requests)
        assert (await steps(patient), len(model.requests)) == (1, asked)
        assert await steps(hasty) == 2


async def test_a_split_that_outlasts_the_call_serves_the_next_dialogue(replica, model, monkeypatch):
    go = threading.Event()
    model.reply = lambda request: go.wait(60) and pelican.sensible(request)
    async with replica() as client:
        course = (await edit(client, Content((BARE,)))).name
        with monkeypatch.context() as hurried:
            hurried.setattr("stepwell_tutor.servicer.llm_timeout", lambda: 0)
            early = await start(client, course, "bare", no_llm=False)
        go.set()
        assert (await start(client, course, "bare", "another", no_llm=False)).steps == 2
        assert (early.steps, asks(model, "Breakdown")) == (1, 1)
        assert (await say(client, early, "4321")).end == tutor.DIALOGUE_END_SOLVED


async def test_a_verified_question_is_asked_of_others_with_no_model_and_never_twice_of_one(replica, model):
    async with replica() as client:
        course = (await edit(client, Content((replace(BARE, solution=""),)))).name

        async def asked(learner, no_llm):
            return await start(client, course, "bare", learner, max_questions=1, no_llm=no_llm)

        first, reused = (await asked("a", False)).turns[0], await asked("b", True)
        assert (first.stage, first.by_model, first.question.item) == (tutor.STAGE_DIAGNOSIS, True, "")
        assert (reused.turns[0], asks(model, "Probe")) == (first, 1)
        assert (await say(client, reused, "7002")).turns[-1].verdict == tutor.VERDICT_RIGHT
        assert (await asked("b", True)).turns[0].stage == tutor.STAGE_STEP
        assert (await asked("b", False)).turns[0].question.text not in (first.question.text, BARE.text)


async def test_a_simulated_learner_gets_through_what_a_model_wrote(replica):
    content = Content((BARE,))
    learner = LEARNER_MODELS.get("irt")(CourseModel.of(content)).enrol(Dice.of(1, [1]))
    async with replica() as client:
        course = (await edit(client, content)).name
        dialogue = await start(client, course, "bare", no_llm=False, no_slow_thinking=True, max_questions=1)
        while not dialogue.end:
            dialogue = await say(client, dialogue, await reply_to_tutor(dialogue, learner))
    assert (dialogue.turns[1].reply_type, dialogue.step) == (tutor.REPLY_TYPE_STUCK, 2)
