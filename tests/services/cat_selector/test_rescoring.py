import time
from dataclasses import replace

import pytest

from stepwell.client.convert.messages import content_message
from stepwell.course.content import Content
from stepwell.course.items import Item, Parameters
from stepwell.v1 import cat_pb2 as cat
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell.v1.response_pb2 import Response
from tests.support.calls import answer, edit, eventually, record, refused, start_test

KEYED_WRONGLY = Item(
    "bad", text="Which is prime?", choices=("4", "7", "9"), answer="9", parameters=Parameters(-0.9, -1)
)
SOUND = tuple(Item(f"q{n}", text="Type 1.", answer="1", parameters=Parameters(1.3, n / 3 - 1)) for n in range(7))
BANK = Content((KEYED_WRONGLY, *SOUND))


@pytest.fixture
async def course(client):
    return (await edit(client, BANK)).name


async def sit(client, test, to_bad="7", questions=99):
    while not test.stop_reason and len(test.asked) < questions:
        test = await answer(client, test, reply=to_bad if test.question.item == "bad" else "1")
    return test


async def sat(client, course, learner, to_bad="7", **settings):
    """A finished test that has met the wrongly keyed item, unless the settings exclude it."""
    settings = {"max_items": 8, "max_exposure": 1} | settings
    return await sit(client, await start_test(client, course, learner, **settings), to_bad)


async def rekey(client, course, key):
    await edit(client, Content((Item("bad", answer=key),)), course)


async def stored(client, test):
    return (await client.get_test(cat.GetTestRequest(course=test.course, test_id=test.id))).test


async def rescored(client, test, times=1):
    async def check():
        return len((now := await stored(client, test)).rescorings) >= times and now

    return await eventually(check)


async def correct(client, test, item, **correction):
    (asked,) = (one for one in test.asked if one.item == item)
    request = psy.CorrectResponseRequest(course=test.course, response_id=asked.response_id, **correction)
    await client.correct_response(request)


def causes(test):
    return [cat.RescoringCause.Name(one.marks[0].cause).split("_")[-1] for one in test.rescorings]


async def test_a_corrected_key_rescores_the_tests_that_it_touched_and_changing_it_back_restores_them(client, course):
    gains, loses, stays = [await sat(client, course, who, reply) for who, reply in zip("abc", "794", strict=True)]
    spared = await sat(client, course, "d", max_items=4, exclude=["bad"])
    assert (gains.result.percent, gains.result.percent_margin) == (87.5, 0)
    await rekey(client, course, "7")
    gained, lost = await rescored(client, gains), await rescored(client, loses)
    assert (gained.result.percent, lost.result.percent, gained.version) == (100, 87.5, gains.version + 1)
    assert gained.ability.theta > gains.ability.theta
    assert lost.ability.theta < loses.ability.theta
    (rescoring,) = gained.rescorings
    assert list(rescoring.marks) == [cat.MarkChange(item="bad", cause=cat.RESCORING_CAUSE_KEY, before=0, after=1)]
    assert (rescoring.before.ability, rescoring.after.ability) == (gains.ability, gained.ability)
    assert (rescoring.before.percent, rescoring.after.percent) == (87.5, 100)

    await rekey(client, course, "9")
    for first in (gains, loses):
        back = await rescored(client, first, 2)
        assert (back.result, back.ability, back.asked) == (first.result, first.ability, first.asked)
        assert causes(back) == ["KEY", "KEY"]
    assert [await stored(client, test) for test in (stays, spared)] == [stays, spared]
    listing = cat.ListRescoringsRequest(course=course, item="bad", page_size=3)
    page = await client.list_rescorings(listing)
    listing.page_token = page.next_page_token
    listed = [*page.tests, *(await client.list_rescorings(listing)).tests]
    assert [one.rescoring.after.percent for one in listed if one.learner == "a"] == [87.5, 100]
    assert len(listed) == 4


async def test_a_right_answer_to_a_corrected_item_raises_a_later_tests_ability(client, course):
    await rekey(client, course, "7")
    await edit(client, Content((replace(KEYED_WRONGLY, answer="7"),)), course)
    right, wrong = await sat(client, course, "a", "7"), await sat(client, course, "b", "9")
    assert right.ability.theta > wrong.ability.theta


async def test_voiding_restoring_and_regrading_rescore_and_a_regrade_outranks_a_key(client, course):
    test, other = await sat(client, course, "a"), await sat(client, course, "b")
    await correct(client, test, "q3", voided=True)
    voided = await rescored(client, test)
    assert voided.result.percent < test.result.percent
    assert voided.result.percent_margin > 0
    assert [(one.voided, one.unscored) for one in voided.asked if one.item == "q3"] == [(True, True)]
    await correct(client, test, "q3", voided=False)
    assert (await rescored(client, test, 2)).result == test.result
    await correct(client, test, "bad", score=0.6)
    regraded = await rescored(client, test, 3)
    assert (regraded.result.percent, causes(regraded)) == (95, ["VOIDED", "RESTORED", "REGRADED"])
    await rekey(client, course, "7")
    await rescored(client, other)
    assert await stored(client, test) == regraded


async def test_an_imports_correction_and_its_undoing_rescore(client, course):
    test = await sat(client, course, "a")
    (asked,) = (one for one in test.asked if one.item == "q0")
    await client.get_learner(psy.GetLearnerRequest(course=course, learner="a", after=[asked.response_id]), within=60)
    lower = Response(id=asked.response_id, learner="a", item="q0", score=0)
    await record(client, course, lower, history=True, part_of=psy.ImportLabel(id="marks"))
    assert (await rescored(client, test)).result.percent == 75
    await client.undo_import(psy.UndoImportRequest(course=course, import_id="marks"))
    undone = await rescored(client, test, 2)
    assert (undone.result, causes(undone)) == (test.result, ["REGRADED", "REGRADED"])


async def test_a_test_that_is_open_during_corrections_goes_on_and_ends_with_the_right_marks(client, course):
    test = await sit(client, await start_test(client, course, max_items=8), questions=2)
    await rekey(client, course, "7")
    # Starting a test makes the replica learn of the revision, whose event may be on its way.
    await start_test(client, course, "another")
    await correct(client, test, test.asked[0].item, score=0)
    test = await sit(client, test)
    assert (test.result.percent, causes(test)) == (100, ["KEY"])
    regraded = await rescored(client, test, 2)
    assert (regraded.result.percent, causes(regraded)) == (87.5, ["KEY", "REGRADED"])


async def test_a_rescoring_keeps_the_pool_and_the_unreached_questions_that_the_test_ended_with(client, course):
    test = await sit(client, await start_test(client, course, max_items=5, count_unreached=True), questions=2)
    await client.edit_course(psy.EditCourseRequest(course=course, retire=["bad"]))
    await start_test(client, course, "another")
    test = (await client.end_test(cat.EndTestRequest(course=course, test_id=test.id))).test
    assert (test.result.unreached, test.result.percent < 50) == (3, True)
    harder = Content(tuple(replace(item, parameters=Parameters(2, 3)) for item in SOUND))
    changes = {"content": content_message(harder), "retire": ["q0", "q1", "q2"], "reinstate": ["bad"]}
    await client.edit_course(psy.EditCourseRequest(course=course, **changes))
    for times, voided in enumerate((True, False), 1):
        await correct(client, test, test.asked[0].item, voided=voided)
        now = await rescored(client, test, times)
    assert now.result == test.result


async def test_a_timed_test_that_stopped_on_a_decision_gains_no_unreached_questions(client, course):
    test = await sat(client, course, "a", pass_mark=-1, confidence=0.6, time_limit_seconds=600)
    assert (test.stop_reason, test.result.decision) == (cat.STOP_REASON_DECISION, cat.DECISION_PASS)
    await correct(client, test, test.asked[-1].item, voided=True)
    now = await rescored(client, test)
    assert (now.result.unreached, now.result.decision) == (0, cat.DECISION_UNSURE)


async def test_ends_by_is_a_deadline_that_no_extra_time_moves_and_splits_no_exam(client, course):
    await client.set_extra_time(cat.SetExtraTimeRequest(course=course, learner="007", extra_time={"seconds": 600}))
    soon, late = ({"seconds": int(time.time()) + ahead} for ahead in (300, 9_000))
    test = await start_test(client, course, time_limit_seconds=60, ends_by=soon)
    assert test.deadline.seconds == soon["seconds"]
    await client.end_test(cat.EndTestRequest(course=course, test_id=test.id))
    test = await start_test(client, course, time_limit_seconds=60, ends_by=late, count_unreached=True)
    assert (test.attempt, test.deadline.seconds - test.started.seconds) == (2, 660)
    with refused("FAILED_PRECONDITION", "has passed"):
        await start_test(client, course, "late", ends_by={"seconds": 1})
    with refused("INVALID_ARGUMENT", "ends_by"):
        await start_test(client, course, "late", ends_by={"seconds": 2**60})

    untimed = await start_test(client, course, "untimed", max_items=3, ends_by={"seconds": int(time.time()) + 2})

    async def has_ended():
        return (now := await stored(client, untimed)).stop_reason and now

    ended = await eventually(has_ended)
    assert (ended.stop_reason, ended.result.unreached) == (cat.STOP_REASON_TIME_LIMIT, 3)
