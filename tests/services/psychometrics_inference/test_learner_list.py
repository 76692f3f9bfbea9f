"""ListLearners by ability, mastery, responses and last response, and its search."""

import random
from dataclasses import replace

import pytest

from stepwell.client import Client
from stepwell.course.content import Content
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell_psychometrics_inference import servicer
from stepwell_psychometrics_inference.learners import learner_list
from tests.support.calls import ARITHMETIC, SUMS, edit, learner_in, record, refused, response

FIGURES = {
    psy.LEARNER_ORDER_ABILITY: lambda one: one.ability.theta,
    psy.LEARNER_ORDER_MASTERY: lambda one: one.mastery,
    psy.LEARNER_ORDER_RESPONSES: lambda one: one.responses,
    psy.LEARNER_ORDER_LAST_RESPONSE: lambda one: one.last_response_time.seconds,
}


def log_of(learners):
    rng = random.Random(1)
    return [
        response(
            rng.choice(SUMS).id,
            float(rng.random() < 0.3 + 0.6 * who / learners),
            f"l{who * 7 % learners}",
            id=f"r{who}-{n}",
            time={"seconds": 1_700_000_000 + rng.randrange(10**6)} if who else None,
            assisted=n == 2,
            trial=n == 3,
        )
        for who in range(learners)
        for n in range(rng.randrange(6, 20))
    ]


async def listed(client, course, **asking):
    request, found = psy.ListLearnersRequest(course=course, page_size=5, **asking), []
    while True:
        reply = await client.list_learners(request, within=120)
        assert not reply.unsorted
        found += reply.learners
        request.page_token = reply.next_page_token
        if not request.page_token:
            return found


async def check_every_order(client, course, count):
    for order, figure in FIGURES.items():
        found = await listed(client, course, order=order, estimates=True)
        figures = list(map(figure, found))
        assert len({one.id for one in found}) == count
        assert figures == pytest.approx(sorted(figures), abs=1e-4)
        assert figures[0] < figures[-1]
    for one in found:
        truth = await learner_in(client, course, one.id)
        assert (one.ability.theta, one.ability.se) == pytest.approx((truth.ability.theta, truth.ability.se), abs=1e-4)
        assert one.mastery == pytest.approx(sum(each.value for each in truth.mastery) / len(truth.mastery))
        assert one.concepts_mastered == sum(each.mastered for each in truth.mastery)
    down = await listed(client, course, order=order, descending=True)
    assert [one.id for one in down] == [one.id for one in reversed(found)]


async def test_every_order_agrees_with_each_learners_own_figures_through_all_changes(client, course):
    await record(client, course, *log_of(12), history=True)
    await check_every_order(client, course, 12)

    weakest, *_, strongest = (one.id for one in await listed(client, course, order=psy.LEARNER_ORDER_ABILITY))
    await record(client, course, *(response(item.id, 1, weakest) for item in SUMS))
    for stored in (await client.list_responses(psy.ListResponsesRequest(course=course, learner=strongest))).responses:
        await client.correct_response(
            psy.CorrectResponseRequest(course=course, response_id=stored.response.id, score=0)
        )
    await check_every_order(client, course, 12)
    assert (await listed(client, course, order=psy.LEARNER_ORDER_MASTERY))[0].id == strongest

    harder = (replace(item, parameters=replace(item.parameters, b=-3 * item.parameters.b)) for item in SUMS)
    await edit(client, Content(tuple(harder)), course)
    await check_every_order(client, course, 12)

    await client.erase_learner(psy.EraseLearnerRequest(course=course, learner=strongest))
    await check_every_order(client, course, 11)


async def test_a_refit_changes_the_order(running):
    async with Client(running.server) as client:
        course = (await edit(client, ARITHMETIC)).name
        await record(client, course, *log_of(120), history=True)
        before = await listed(client, course, order=psy.LEARNER_ORDER_ABILITY)
        settings = psy.FitSettings(force=True, tracer="elo", kind="rasch")
        await client.start_fit(psy.StartFitRequest(course=course, settings=settings))
        fit = (await client.get_fit(psy.GetFitRequest(course=course, wait=True), within=120)).fit
        assert fit.status == psy.FIT_STATUS_PROMOTED, fit.outcome
        after = await listed(client, course, order=psy.LEARNER_ORDER_ABILITY)
    assert [one.id for one in after] != [one.id for one in before]
    abilities = [one.ability.theta for one in after]
    assert abilities == pytest.approx(sorted(abilities), abs=1e-4)


async def test_a_search_finds_any_part_in_any_case_and_no_character_is_special(client, course):
    ids = [
        "Ada.Lovelace",
        "ÉMILE",
        "émilie",
        "ΟΔΥΣΣΕΥΣ",
        "a%b",
        "a_b",
        "a*b",
        "a[b]",
        "a\\b",
        "a?b",
        "a b",
        "aXb",
        "^-]",
    ]
    await record(client, course, *(response(learner=id_) for id_ in ids))
    for search in ("LOVE", "Émil", "ευς", "%", "_", "*", "[", "[B]", "\\", "?", ".", " ", "xB", "^-]", "nobody"):
        found = {one.id for one in await listed(client, course, search=search, order=psy.LEARNER_ORDER_MASTERY)}
        assert found == {id_ for id_ in ids if search.casefold() in id_.casefold()}, search
    with refused("INVALID_ARGUMENT", "NUL"):
        await listed(client, course, search="\0")


async def test_a_list_that_runs_out_of_time_says_so_and_the_next_goes_on(host, monkeypatch):
    monkeypatch.setattr(servicer, "_SORTING_SHARE", 0)
    monkeypatch.setattr(learner_list, "_LEARNERS_PER_READ", 5)
    async with host() as up, Client(up.grpc) as client:
        course = (await edit(client, ARITHMETIC)).name
        await record(client, course, *log_of(12), history=True)
        request = psy.ListLearnersRequest(course=course, order=psy.LEARNER_ORDER_ABILITY)
        assert [(await client.list_learners(request, within=60)).unsorted for _ in range(3)] == [7, 2, 0]
