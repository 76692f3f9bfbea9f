import asyncio
from dataclasses import replace

import numpy as np

from stepwell.client import Client
from stepwell.runtime.messaging.topics import TESTS
from stepwell.runtime.observability import metrics
from stepwell.runtime.service import EventListener
from stepwell.v1 import cat_pb2 as cat
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell_cat_selector.tables import tests
from tests.services.cat_selector.test_rescoring import BANK, correct, rescored, sat, sit, stored
from tests.support.calls import edit, eventually, record, response, start_test
from tests.support.stored_sessions import as_stored, store_whole


async def test_an_expired_test_is_published_with_its_result_and_again_when_rescored_but_counted_once(host):
    heard = {}

    def listening(parts):
        listener = EventListener(TESTS, lambda test: heard.update({test.version: test}))
        return replace(parts, listeners=[*parts.listeners, listener])

    def event(version):
        return eventually(lambda: asyncio.sleep(0, heard.get(version)))

    async with host("cat-selector", fault=listening, idle_hours=1 / 3600) as up, Client(up.grpc) as client:
        course = (await edit(client, BANK)).name
        test = await sit(client, await start_test(client, course, max_items=4, count_unreached=True), questions=1)
        expired = await event(test.version + 1)
        assert (expired.stop_reason, expired.result.unreached) == (cat.STOP_REASON_EXPIRED, 3)
        assert expired.result.percent > 0
        assert expired == await stored(client, test)
        await correct(client, test, test.asked[0].item, score=0)
        assert (await event(test.version + 2)).result.percent < expired.result.percent
        assert metrics.TESTS_FINISHED.labels(course, "expired")._value.get() == 1


async def test_a_test_of_the_first_release_gets_a_percentage_that_no_retirement_moves_and_is_rescored(form, client):
    course = (await edit(client, BANK)).name
    finished, expired = [await sat(client, course, learner, max_items=4) for learner in "ab"]
    for test in (finished, expired):
        old = as_stored(form.database_url, tests, test)
        old.result.ClearField("percent")
        old.result.ClearField("percent_margin")
        if test is expired:
            old.ClearField("result")
        store_whole(form.database_url, tests, old)
    await client.edit_course(psy.EditCourseRequest(course=course, retire=["q0", "q6", "bad"]))
    await start_test(client, course, max_items=1)
    assert [(await stored(client, test)).result for test in (finished, expired)] == [finished.result, expired.result]
    await correct(client, finished, finished.asked[0].item, score=0)
    (rescoring,) = (await rescored(client, finished)).rescorings
    assert rescoring.after.percent < rescoring.before.percent == finished.result.percent


async def test_a_refit_moves_no_score_and_has_no_part_in_a_rescoring(client):
    course = (await edit(client, BANK)).name
    test = await sat(client, course, "a", max_items=4)
    luck = np.random.default_rng(0).random((50, len(BANK.items))) < np.linspace(0, 0.7, 50)[:, None]
    log = [response(BANK.items[j].id, float(right), f"u{n}") for (n, j), right in np.ndenumerate(luck)]
    await record(client, course, *log, history=True)
    await client.start_fit(psy.StartFitRequest(course=course, settings={"force": True, "tracer": "elo"}))
    fit = (await client.get_fit(psy.GetFitRequest(course=course, wait=True), within=120)).fit
    assert fit.model > test.model
    assert await stored(client, test) == test
    for times, score in enumerate((0, 1), 1):
        await correct(client, test, test.asked[0].item, score=score)
        now = await rescored(client, test, times)
    assert (now.result, now.ability) == (test.result, test.ability)
