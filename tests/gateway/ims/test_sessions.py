from concurrent.futures import ThreadPoolExecutor

import pytest

from stepwell.v1 import cat_pb2 as cat
from stepwell.v1.response_pb2 import Outcome
from tests.gateway.ims.tao import Session, created, failure, item_result, new_section
from tests.support.calls import answer, eventually, learner_in, start_test, unique
from tests.support.gateway import http_to


@pytest.fixture(scope="module")
def section(running, course):
    with http_to(running) as http:
        return new_section(http, course, max_items=5)


@pytest.fixture
def session(http, section):
    return Session(http, section)


@pytest.fixture
def stored(client, course):
    async def get(session):
        return (await client.get_test(cat.GetTestRequest(course=course, test_id=session.id))).test

    return get


async def test_requests_like_taos_complete_the_test_that_the_native_calls_give(http, client, course, stored):
    alike = {"max_items": 5, "max_exposure": 1, "seed": 1}
    session, native = Session(http, new_section(http, course, **alike)), await start_test(client, course, **alike)
    for score in (1, 0, 1, 1, 0):
        assert session.last["nextItems"] == {"itemIdentifiers": [native.question.item], "stageLength": 1}
        session.submit(SCORE=score)
        native = await answer(client, native, score=score)
        assert session.outcomes.items() >= {"THETA": native.ability.theta, "SE": native.ability.se}.items()
    assert session.last["nextItems"] == {"itemIdentifiers": [], "stageLength": 0}
    assert session.last["sessionState"]
    result = session.last["assessmentResult"]["testResult"]
    assert (result["identifier"], result["datestamp"]) == (session.id, "2026-03-02T09:15:00+00:00")
    for variable in result["outcomeVariables"]:
        assert variable["cardinality"] == "single"
        assert variable["baseType"] == variable["value"][0]["baseType"]
    assert session.http.delete(session.path).status_code == 204
    assert (await stored(session)).stop_reason == cat.STOP_REASON_LENGTH


def test_requests_by_the_schema_need_no_state_and_no_earlier_results(http, section):
    reply = created(http.post(f"{section}/sessions"))
    path, items = f"{section}/sessions/{reply['sessionIdentifier']}/results", []
    while stage := reply["nextItems"]["itemIdentifiers"]:
        score = {"identifier": "SCORE", "cardinality": "single", "baseType": "float", "value": [{"value": "1"}]}
        result = {"identifier": stage[0], "sessionStatus": "final", "outcomeVariables": [score]}
        body = {"assessmentResult": {"itemResult": [result | {"datestamp": "2026-03-02T09:15:00.5Z"}]}}
        reply = created(http.post(path, json=body))
        assert created(http.post(path, json=body)) == reply
        items += stage
    assert len(set(items)) == len(items) == 5


async def test_a_retry_however_late_gets_the_same_reply_and_counts_once(session, stored):
    sent = [(session.submit(SCORE=score), session.last) for score in (1, 0, 0, 1, 1)]
    assert [created(session.post(body)) for body, _ in sent] == [reply for _, reply in sent]
    assert [asked.score for asked in (await stored(session)).asked] == [1, 0, 0, 1, 1]


async def test_retries_that_race_count_once(session, stored):
    body = session.body(item_result(session.item, SCORE=1))
    with ThreadPoolExecutor(8) as pool:
        first, *others = map(created, pool.map(session.post, [body] * 8))
    assert others == [first] * 7
    assert len((await stored(session)).asked) == 1


async def test_the_first_result_of_an_item_stands(session, stored):
    first = session.item
    session.submit(SCORE=0)
    assert created(session.post(session.body(item_result(first, SCORE=1)))) == session.last
    assert [asked.score for asked in (await stored(session)).asked] == [0]


@pytest.mark.parametrize(
    ("status", "outcomes", "outcome", "score"),
    [
        ("final", {"SCORE": "3", "MAXSCORE": 4}, Outcome.OUTCOME_ANSWERED, 0.75),
        ("FINAL", {"score": 0.5, "MAXSCORE": None}, Outcome.OUTCOME_ANSWERED, 0.5),
        ("final", {"SCORE": -0.25}, Outcome.OUTCOME_ANSWERED, 0),
        ("final", {"SCORE": 0.1 + 0.2, "MAXSCORE": 0.3}, Outcome.OUTCOME_ANSWERED, 1),
        ("initial", {}, Outcome.OUTCOME_SKIPPED, 0),
        ("initial", {"SCORE": 0, "MAXSCORE": 2}, Outcome.OUTCOME_SKIPPED, 0),
        ("initial", {"SCORE": 1}, Outcome.OUTCOME_SKIPPED, 0),
        ("FINAL", {}, Outcome.OUTCOME_SKIPPED, 0),
        ("final", {"CONNECTION_LOST": "false"}, Outcome.OUTCOME_SKIPPED, 0),
        ("pendingSubmission", {"CONNECTION_LOST": True, "SCORE": 0}, Outcome.OUTCOME_CONNECTION_LOST, 0),
    ],
)
async def test_a_result_is_scaled_or_skipped(session, stored, status, outcomes, outcome, score):
    session.submit(status, **outcomes)
    (asked,) = (await stored(session)).asked
    assert (asked.outcome, asked.score) == (outcome, score)


async def test_a_score_is_scaled_by_its_normal_maximum(session, stored):
    variable = {"identifier": "SCORE", "normalMaximum": 5, "value": "2"}
    created(session.post(session.body(item_result(session.item) | {"outcomeVariables": variable})))
    assert (await stored(session)).asked[0].score == 0.4


async def test_a_result_that_cannot_count_leaves_its_question_open(session, stored):
    item = session.item
    for result, words in [
        (item_result(item, SCORE=3, MAXSCORE=2), "over its MAXSCORE"),
        (item_result(item, SCORE="NaN"), "not a number"),
        (item_result(item, SCORE=0, MAXSCORE=0), "above 0"),
        (item_result(item, POINTS=1), "none is SCORE"),
        (item_result(item, CONNECTION_LOST="perhaps"), "true or false"),
        (item_result("elsewhere", SCORE=1), f"waiting for {item!r}"),
    ]:
        refusal = failure(session.post(session.body(result)))
        assert refusal.startswith("400 invaliddata")
        assert words in refusal
    for results in ([], [item_result(item, "pendingResponseProcessing", SCORE=0)]):
        assert created(session.post(session.body(*results)))["nextItems"] == session.last["nextItems"]
    assert not (await stored(session)).asked


async def test_an_ended_session_takes_no_more_results(session, stored):
    session.submit(SCORE=1)
    assert [session.http.delete(session.path).status_code for _ in range(2)] == [204, 204]
    assert "has been ended" in failure(session.post(session.body(item_result(session.item, SCORE=1))))
    test = await stored(session)
    assert (test.stop_reason, len(test.asked)) == (cat.STOP_REASON_ENDED, 1)


def test_an_initial_ability_chooses_the_first_item(http, course):
    # With equal discriminations, the most informative item is the nearest: item n has the difficulty n / 3 - 1.5.
    usual, low = (new_section(http, course, max_exposure=1, **start) for start in ({}, {"start_ability": -1.5}))
    assert Session(http, usual, initialEstimatedAbility="1.2").item.endswith("-8")
    assert Session(http, low).item.endswith("-0")
    assert Session(http, low, initialEstimatedAbility=0.5).item.endswith("-6")


async def test_a_start_of_zero_in_a_tests_own_settings_overrides_the_sections(client, course):
    making = cat.CreateSectionRequest(course=course, settings=cat.TestSettings(start_ability=-1.5))
    section = (await client.create_section(making)).section
    settings = cat.TestSettings(start_ability=0, max_exposure=1)
    starting = cat.StartTestRequest(course=course, learner=unique("learner"), section_id=section.id, settings=settings)
    assert (await client.start_test(starting)).test.question.item.endswith(("-4", "-5"))


@pytest.mark.parametrize("named_in", ["priorData", "context"])
async def test_answers_reach_the_learner_that_the_platform_names(http, section, client, course, stored, named_in):
    learner = unique("learner")
    session = Session(http, section, **({"sourcedId": learner} if named_in == "priorData" else {}))
    session.submit(SCORE=1, learner=learner if named_in == "context" else "someone else")
    session.submit(SCORE=1, learner="someone else")
    ids = [asked.response_id for asked in (await stored(session)).asked]

    async def has_both():
        return (await learner_in(client, course, learner, ids)).responses == 2

    await eventually(has_both)
    assert session.last["assessmentResult"]["context"] == {"sourcedId": learner}


async def test_each_session_with_no_learner_has_one_of_its_own(http, section, stored):
    learners = {(await stored(Session(http, section))).learner for _ in range(2)}
    assert [learner.partition("-")[0] for learner in learners] == ["anonymous", "anonymous"]
