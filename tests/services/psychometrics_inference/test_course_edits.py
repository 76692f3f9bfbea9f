"""Editing a course while it runs."""

import asyncio
import uuid
from dataclasses import replace

import numpy as np
import pytest

from stepwell.client.convert.messages import content_message
from stepwell.client.courses import fetch_content, fetch_log, fetch_model, fit_course
from stepwell.course.content import Content
from stepwell.course.items import Item
from stepwell.v1 import paths_pb2 as paths
from stepwell.v1 import psychometrics_pb2 as psy
from tests.support.calls import (
    ARITHMETIC,
    CHOICE,
    STEPPED,
    SUMS,
    answer,
    edit,
    eventually,
    learner_in,
    mastery_of,
    record,
    refused,
    response,
    start_test,
)

ADD_5 = SUMS[5]


async def change(client, course, *items, **more):
    request = psy.EditCourseRequest(course=course, content=content_message(Content(items)), **more)
    reply = await client.edit_course(request)

    async def regraded():
        return not (await client.get_course(psy.GetCourseRequest(course=course))).course.regrading

    await eventually(regraded)
    return list(reply.regraded), list(reply.reworded)


async def scores(client, course):
    log = await fetch_log(client, course, reworded=True)
    return {log.learner_ids[learner]: score for learner, score in zip(log.learner, log.score, strict=True)}


async def test_correcting_a_key_regrades_the_stored_replies_and_their_learners(client, course):
    await record(
        client,
        course,
        response(learner="old key", score=1, reply="105"),
        response(learner="new key", score=0, reply="999"),
        response(learner="neither", score=0, reply="3"),
        response(learner="no reply", score=1),
        response(learner="part credit", score=0.5, reply="105"),
    )
    await change(client, course, Item(ADD_5.id, answer="999"))
    assert await scores(client, course) == {"old key": 0, "new key": 1, "neither": 0, "no reply": 1, "part credit": 0.5}
    now_right, always_right = await learner_in(client, course, "new key"), await learner_in(client, course, "no reply")
    assert (now_right.ability, mastery_of(now_right)) == (always_right.ability, mastery_of(always_right))

    await change(client, course, ADD_5)
    assert await scores(client, course) == {"old key": 1, "new key": 0, "neither": 0, "no reply": 1, "part credit": 0.5}


async def test_a_regrade_by_hand_outlasts_a_corrected_key(client, course):
    await record(client, course, response(score=1, reply="105", id="r"))
    await client.correct_response(psy.CorrectResponseRequest(course=course, response_id="r", score=0.75))
    await change(client, course, Item(ADD_5.id, answer="999"))
    assert await scores(client, course) == {"007": 0.75}


async def test_a_new_question_under_an_old_id_leaves_earlier_scores(client, course):
    await record(client, course, response(learner="before", score=1, reply="105"))
    await change(client, course, replace(ADD_5, text="Type 6.", answer="5"))
    await record(client, course, response(learner="after", score=0, reply="6"))
    await change(client, course, Item(ADD_5.id, answer="6"))
    assert await scores(client, course) == {"before": 1, "after": 1}


async def answer_all(client, course, items, learners):
    """Has learners of spread abilities answer the items, and fits the course."""
    rng = np.random.default_rng(0)
    chances = {who: rng.uniform(0.1, 0.9) for who in learners}
    given = [response(item.id, int(rng.random() < p), who) for who, p in chances.items() for item in items]
    await record(client, course, *given, history=True)
    await fit_course(client, course, psy.FitSettings(force=True, tracer="elo"))


async def known_of(client, course, item=ADD_5.id):
    """Whether the item has authored parameters, and the responses behind its fitted ones."""
    (authored,) = (one.HasField("parameters") for one in (await fetch_content(client, course)).items if one.id == item)
    return authored, sum(one.responses for one in (await fetch_model(client, course)).items if one.id == item)


async def test_a_new_question_is_unknown_until_it_is_calibrated_on_its_own_responses(client, course):
    await answer_all(client, course, SUMS, [f"old-{n}" for n in range(40)])
    await record(client, course, response(learner="only this"))
    fitted, rewritten = await fetch_model(client, course), replace(ADD_5, text="Name a prime.", answer="2")
    for _ in ("edited", "sent again"):
        await change(client, course, rewritten)
        assert await known_of(client, course) == (False, 0)
    assert await known_of(client, course, "add-4") == (True, 40)
    assert (await learner_in(client, course, "only this")).ability.theta == 0
    await client.restore_model(psy.RestoreModelRequest(course=course, model=fitted.number))
    assert await known_of(client, course) == (False, 0)

    await record(client, course, response(learner="in an open test", revision=fitted.revision))
    await answer_all(client, course, SUMS, [f"new-{n}" for n in range(35)])
    assert await known_of(client, course) == (False, 35)

    await change(client, course, regrade=[ADD_5.id])
    await fit_course(client, course, psy.FitSettings(force=True))
    assert await known_of(client, course) == (True, 77)


async def test_a_typo_or_a_key_keeps_the_parameters_and_a_fork_forgets_them_like_any_course(client, course):
    await change(client, course, replace(ADD_5, text="Waht is the sum of 100 adn 5"))
    await change(client, course, regrade=[ADD_5.id])
    await answer_all(client, course, SUMS, [f"old-{n}" for n in range(40)])
    await change(client, course, Item(ADD_5.id, text="What is the sum of 100 and 5?", answer=ADD_5.answer))
    await change(client, course, Item(ADD_5.id, answer="999"))
    assert await known_of(client, course) == (True, 40)
    await client.fork_course(psy.ForkCourseRequest(course=f"{course}-fork", source=course))
    await change(client, f"{course}-fork", *(Item(item.id, text="Name a prime.", answer="2") for item in SUMS))
    assert await known_of(client, f"{course}-fork") == (False, 0)
    assert (await learner_in(client, f"{course}-fork")).ability.uncalibrated


async def test_parameters_that_were_fitted_under_a_wrong_key_go_with_it(client, course):
    await change(client, course, backwards := Item("backwards", text="Type 1.", answer="2"))
    rng, given = np.random.default_rng(0), []
    for n, ability in enumerate(rng.normal(size=80)):
        given += [response(item.id, int(rng.logistic() < 2 * ability), f"old-{n}") for item in SUMS]
        given.append(response(backwards.id, int(ability < 0), f"old-{n}", reply="2" if ability < 0 else "1"))
    await record(client, course, *given, history=True)
    await fit_course(client, course, psy.FitSettings(force=True, tracer="elo"))
    fitted = await fetch_model(client, course)
    await change(client, course, replace(backwards, text="Type 1"))
    assert await known_of(client, course, backwards.id) == (False, 80)
    await change(client, course, Item(backwards.id, answer="1"))
    assert await known_of(client, course, backwards.id) == (False, 0)
    await client.restore_model(psy.RestoreModelRequest(course=course, model=fitted.number))
    assert [await known_of(client, course, item) for item in (backwards.id, "add-4")] == [(False, 0), (True, 80)]
    await fit_course(client, course, psy.FitSettings(force=True))
    (refitted,) = (one for one in (await fetch_model(client, course)).items if one.id == backwards.id)
    assert refitted.parameters.a > 1


async def test_a_test_has_a_trial_once_an_item_is_a_new_question(client, course):
    await change(client, course, *(replace(item, parameters=ADD_5.parameters) for item in ARITHMETIC.items))
    assert not (await start_test(client, course, "before", max_items=5)).hides_trials
    await change(client, course, replace(ADD_5, text="Name a prime.", answer="2"))
    assert (await start_test(client, course, "after", max_items=5)).hides_trials


async def test_a_new_question_with_parameters_of_its_own_is_known(client, course):
    await change(client, course, replace(ADD_5, text="Name a prime.", parameters=replace(ADD_5.parameters, b=2.5)))
    assert await known_of(client, course) == (True, 0)


async def test_a_platforms_own_marks_outlast_a_corrected_key(client, course):
    await record(client, course, response(score=1, reply="a hundred and five, I think"))
    assert await change(client, course, Item(ADD_5.id, answer="999")) == ([ADD_5.id], [])
    assert await scores(client, course) == {"007": 1}


async def test_a_question_replaced_in_two_edits_is_regraded_only_on_request(client, course):
    await record(client, course, response(score=1, reply="105"))
    assert await change(client, course, replace(ADD_5, text="Type 106.")) == ([], [ADD_5.id])
    assert await change(client, course, Item(ADD_5.id, answer="106")) == ([ADD_5.id], [ADD_5.id])
    assert await scores(client, course) == {"007": 1}
    assert await change(client, course, regrade=[ADD_5.id]) == ([ADD_5.id], [])
    assert await scores(client, course) == {"007": 0}


async def test_a_correction_reaches_back_past_a_mended_typo_and_reordered_choices(client, course):
    asked = replace(CHOICE, choices=("four", "sx", "seven", "nine"))
    await change(client, course, asked)
    replies = {"letter": ("B", 0), "text": ("sx", 0), "old key": ("C", 1)}
    await record(client, course, *(response("choice", s, who, reply=said) for who, (said, s) in replies.items()))
    assert await change(client, course, CHOICE) == ([], [])
    await change(client, course, replace(CHOICE, answer="six"))
    assert await scores(client, course) == {"letter": 1, "text": 1, "old key": 0}


async def test_a_corrected_key_reaches_the_last_question_of_a_dialogue(client, course):
    await change(client, course, replace(STEPPED, answer="71"))
    await record(client, course, response("stepped", 0, reply="17", step=3))
    await change(client, course, STEPPED)
    assert await scores(client, course) == {"007": 1}


async def test_a_path_replaces_an_exercise_that_is_retired(client, course):
    start = paths.StartPathRequest(course=course, learner="007", settings={"goals": ["add"]})
    asking = paths.NextExerciseRequest(course=course, path_id=(await client.start_path(start)).path.id)
    first = (await client.next_exercise(asking)).path.exercise.item
    await client.edit_course(psy.EditCourseRequest(course=course, retire=[first]))

    async def is_another():
        asking.ClearField("request_id")
        return (await client.next_exercise(asking)).path.exercise.item not in ("", first)

    await eventually(is_another)


async def test_an_answer_to_a_test_that_began_before_a_correction_is_stored_under_the_new_key(client, course):
    test = await start_test(client, course)
    await change(client, course, Item(test.question.item, answer="999"))
    given = (await answer(client, test, reply="999")).asked[0].response_id
    await learner_in(client, course, after=[given])
    assert await scores(client, course) == {"007": 1}


async def test_an_added_item_is_asked_and_a_retired_one_is_not(client, course):
    async def first_item():
        return (await start_test(client, course, uuid.uuid4().hex, max_exposure=1)).question.item

    async def first_item_is(item):
        return await first_item() == item

    usual = await first_item()
    await edit(client, Content((replace(ADD_5, id="sharp", parameters=replace(ADD_5.parameters, a=3)),)), course)
    await eventually(lambda: first_item_is("sharp"))
    await client.edit_course(psy.EditCourseRequest(course=course, retire=["sharp"]))
    await eventually(lambda: first_item_is(usual))
    assert (await record(client, course, response("sharp"))).stored == 1
    await client.edit_course(psy.EditCourseRequest(course=course, reinstate=["sharp"]))
    await eventually(lambda: first_item_is("sharp"))


@pytest.mark.parametrize(
    ("marks", "message"),
    [
        ({"retire": ["nothing"]}, "no item 'nothing'"),
        ({"retire": ["add-1"], "reinstate": ["add-1"]}, "both retired"),
        ({"release": ["nothing"]}, "no item 'nothing'"),
        ({"reserve": ["add-1"], "release": ["add-1"]}, "both reserved"),
    ],
)
async def test_a_mark_that_makes_no_sense_is_refused(client, course, marks, message):
    with refused("INVALID_ARGUMENT", message):
        await client.edit_course(psy.EditCourseRequest(course=course, **marks))


async def test_only_a_release_opens_an_exam_only_item_and_a_fork_keeps_the_mark(client, course):
    async def reserved(name):
        return [item.id for item in (await fetch_content(client, name)).items if item.exam_only]

    marked = {"items": [{"id": "add-2", "exam_only": True}]}
    await client.edit_course(psy.EditCourseRequest(course=course, content=marked, reserve=["add-1"]))
    reworded = {"items": [{"id": "add-1", "text": "Type 7.", "answer": "7"}, {"id": "add-3"}]}
    reply = await client.edit_course(psy.EditCourseRequest(course=course, content=reworded))
    assert reply.still_exam_only == ["add-1"]
    await client.fork_course(psy.ForkCourseRequest(course=f"{course}-fork", source=course))
    await client.edit_course(psy.EditCourseRequest(course=course, release=["add-1"]))
    assert (await reserved(course), await reserved(f"{course}-fork")) == (["add-2"], ["add-1", "add-2"])


async def test_a_live_answer_overtakes_a_backfill(client, course):
    history = [response(item.id, 1, f"past-{n}") for n in range(450) for item in ARITHMETIC.items]
    backfill = asyncio.create_task(record(client, course, *history, history=True))

    async def has_begun():
        return (await learner_in(client, course, "past-0")).responses

    await eventually(has_begun)
    assert (await record(client, course, response())).stored == 1
    assert (await learner_in(client, course, "past-449")).responses == 0
    assert (await backfill).stored == len(history)
