"""Webhooks to a real receiver, checked by the standard's own verifier."""

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from stepwell.client import Client
from stepwell.course.content import Content
from stepwell.course.items import Item
from stepwell.runtime.db.startup import open_database
from stepwell.runtime.db.store import Store
from stepwell.runtime.messaging.topics import FINDINGS, MASTERY, TESTS, Event, EventRecord
from stepwell.runtime.settings import Settings
from stepwell.v1 import deliveries_pb2 as pb
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell.v1.cat_pb2 import Test as FinishedTest
from stepwell.v1.events_pb2 import Finding, ResponseTraced
from stepwell_classroom.deliveries.events import CONSUMERS
from stepwell_classroom.deliveries.tables import deliveries, webhooks
from stepwell_classroom.service import SERVICE
from tests.support.assignments import assign, enrol, started_test
from tests.support.calls import (
    ARITHMETIC,
    answer,
    edit,
    eventually,
    finish,
    record,
    refused,
    response,
    start_test,
    unique,
)
from tests.support.receiver import receiver  # noqa: F401

# ruff: noqa: F811


@pytest.fixture
async def client(running):
    """Only a Stepwell in one process with no keys may call loopback unasked."""
    async with Client(running.server) as client:
        yield client


async def hook(client, course, receiver, *events):
    return await client.create_webhook(pb.CreateWebhookRequest(course=course, url=receiver.url, events=events))


async def ping(client, made):
    request = pb.PingWebhookRequest(course=made.webhook.course, webhook_id=made.webhook.id)
    return (await client.ping_webhook(request, within=60)).delivery


async def listed(client, course, **filters):
    return await client.list_deliveries(pb.ListDeliveriesRequest(course=course, **filters))


def is_signed(request, secret):
    headers, body = request
    try:
        Webhook(secret).verify(body, headers)
    except WebhookVerificationError:
        return False
    return True


async def test_a_finished_test_its_correction_and_its_grade_arrive_signed(host, either_form, receiver):
    settings = {"webhook_hosts": "127.0.0.1", **either_form}
    async with host("cat-selector", "classroom", **settings) as up, Client(up.grpc) as client:
        course = (await edit(client, ARITHMETIC)).name
        made = await hook(client, course, receiver)
        await enrol(client, course, "zoë", name="Zoë Ng")
        assignment = await assign(client, course)
        test = await finish(client, await started_test(client, assignment, "zoë"))
        (finished,) = await receiver.wait_for("test.finished")
        assert finished.items() >= {"course": course, "learner": "zoë", "test_id": test.id}.items()
        assert (finished["result"]["percent"], finished["ability"]["theta"]) == (
            test.result.percent,
            test.ability.theta,
        )
        await receiver.wait_for("grade.changed")

        regrade = psy.CorrectResponseRequest(course=course, response_id=test.asked[0].response_id, score=1)
        await client.correct_response(regrade)
        (rescored,) = await receiver.wait_for("test.rescored")
        assert rescored["rescoring"]["before"]["percent"] == test.result.percent < rescored["result"]["percent"]
        grades = await receiver.wait_for("grade.changed", 2)
        expected = [test.result.percent, rescored["result"]["percent"]]
        assert [one["score"]["percent"] for one in grades] == pytest.approx(expected, abs=0.05)
        assert grades[1]["assignment_id"] == assignment.id
        found = await listed(client, course, subject="grade.changed", learners=["zoë"])
        assert [one.learner_name for one in found.deliveries] == ["Zoë Ng"] * 2
    assert all(is_signed(request, made.secret) for request in receiver.requests)


async def test_a_test_whose_key_is_corrected_while_it_is_open_is_told_as_finished(client, receiver):
    def bank(key):
        return Content(tuple(Item(f"q{n}", text="Type 1.", answer=key) for n in range(2)))

    course = (await edit(client, bank("2"))).name
    await hook(client, course, receiver)
    test = await answer(client, await start_test(client, course, max_items=2), reply="1")
    await edit(client, bank("1"), course)
    # Starting a test makes the replica learn of the revision.
    await start_test(client, course, "another")
    assert (await answer(client, test, reply="1")).rescorings
    (finished,) = await receiver.wait_for("test.finished")
    assert [one["score"] for one in finished["asked"]] == [1, 1]


async def test_mastery_is_told_once_for_each_time_that_it_is_gained(client, course, receiver):
    await hook(client, course, receiver, "concept.mastered")
    scores = [1] * 10 + [0] * 10 + [1] * 40
    await record(client, course, *(response(f"add-{n % 10}", score) for n, score in enumerate(scores)))
    await receiver.wait_for("concept.mastered", 2)
    assert len((await listed(client, course)).deliveries) == 2
    told = sorted(receiver.events("concept.mastered"), key=lambda one: one["version"])
    assert [(one["concept"], one["version"] > 20) for one in told] == [("add", False), ("add", True)]


async def test_events_that_come_twice_or_late_are_queued_once_and_only_for_those_who_ask(tmp_path):
    def traced(number, mastered):
        answered = response(course="c", id=f"answer-{number}")
        return ResponseTraced(response=answered, number=number, mastery=[{"concept": "add", "mastered": mastered}])

    messages = {
        TESTS: [FinishedTest(id="t", course=course, learner="007") for course in ("c", "other")],
        MASTERY: [traced(4, True), traced(3, False), traced(5, True)],
        FINDINGS: [Finding(course="c", item="add-1", model=model) for model in (1, 2)],
    }

    def consume_twice(transaction):
        row = {"course": "c", "url": "", "description": "", "secret": "", "may_reach_loopback": False, "created": 0}
        for name, events in [("all", "test.finished concept.mastered finding.raised"), ("tests", "test.finished")]:
            transaction.connection.execute(webhooks.insert().values(id=name, events=events, **row))
        for consumer in CONSUMERS * 2:
            for message in messages[consumer.topic]:
                whose = consumer.topic.subject_of(message)
                consumer.apply(transaction, [Event(EventRecord(0, *whose, unique(), 0, "", 1, b""), message)])
        return transaction.connection.execute(deliveries.select()).all()

    async with open_database(Settings(data=tmp_path), [SERVICE]) as database:
        ours = await Store(database, SERVICE.name).write(consume_twice)
    assert {one.course for one in ours} == {"c"}
    assert sorted((one.target, one.subject) for one in ours) == [
        *(("all", name) for name in ("concept.mastered", "finding.raised", "finding.raised", "test.finished")),
        ("tests", "test.finished"),
    ]


async def test_an_event_outlasts_a_restart_and_keeps_its_id_and_body(host, receiver):
    receiver.status = 503
    async with host("cat-selector", "classroom") as up, Client(up.grpc) as client:
        course = (await edit(client, ARITHMETIC)).name
        await hook(client, course, receiver, "test.finished")
        await finish(client, await start_test(client, course, max_items=1))

        async def problems():
            return [one.problem for one in (await listed(client, course)).deliveries if one.tries]

        assert await eventually(problems) == ["The server answered 503 Service Unavailable."]
    receiver.status = 204
    async with host("classroom") as up, Client(up.grpc) as client:
        await eventually(lambda: _has(client, course, pb.DELIVERY_STATE_DELIVERED))
    assert len({(headers["webhook-id"], body) for headers, body in receiver.requests}) == 1 < len(receiver.requests)


async def _has(client, course, state):
    return (await listed(client, course, state=state)).deliveries


async def test_what_has_failed_can_be_sent_again_unless_its_learner_is_erased(client, course, receiver):
    receiver.status = 410
    await hook(client, course, receiver, "test.finished")
    for learner in ("kept", "erased"):
        await finish(client, await start_test(client, course, learner, max_items=1))

    async def have_failed(count):
        return (await listed(client, course)).failed == count

    await eventually(lambda: have_failed(2))
    first = await listed(client, course, page_size=1)
    second = await listed(client, course, page_size=1, page_token=first.next_page_token)
    assert {first.deliveries[0].learner, second.deliveries[0].learner} == {"kept", "erased"}
    await client.erase_learner(psy.EraseLearnerRequest(course=course, learner="erased"))
    await eventually(lambda: have_failed(1))
    receiver.status, receiver.requests[:] = 200, []
    assert (await client.retry_deliveries(pb.RetryDeliveriesRequest(course=course, kind="score"))).queued == 0
    assert (await client.retry_deliveries(pb.RetryDeliveriesRequest(course=course))).queued == 1
    await eventually(lambda: _has(client, course, pb.DELIVERY_STATE_DELIVERED))
    assert [one["learner"] for one in receiver.events("test.finished")] == ["kept"]


async def test_both_secrets_sign_during_an_overlap_and_no_list_shows_one(client, course, receiver):
    made = await hook(client, course, receiver)
    secrets = [made.secret]
    for overlap, signing in [(None, [True, True]), (0, [False, False, True])]:
        request = pb.RotateWebhookSecretRequest(course=course, webhook_id=made.webhook.id, overlap_seconds=overlap)
        secrets.append((await client.rotate_webhook_secret(request)).secret)
        assert (await ping(client, made)).state == pb.DELIVERY_STATE_DELIVERED
        assert [is_signed(receiver.requests[-1], secret) for secret in secrets] == signing
    assert "whsec" not in str(await client.list_webhooks(pb.ListWebhooksRequest(course=course)))
    receiver.status = 500
    assert (await ping(client, made)).state == pb.DELIVERY_STATE_FAILED
    await client.delete_webhook(pb.DeleteWebhookRequest(course=course, webhook_id=made.webhook.id))
    assert not (await listed(client, course)).deliveries
    with refused("NOT_FOUND", "no webhook"):
        await ping(client, made)


async def test_with_keys_a_manager_cannot_name_loopback_and_a_deliverer_can_do_nothing(keyed, receiver):
    async with Client(keyed.server, key=keyed.keys["manage-a"]) as client:
        course = (await edit(client, ARITHMETIC, unique("a"))).name
        for url, words in [(receiver.url, "start with https"), (receiver.url.replace("http", "https"), "private")]:
            with refused("INVALID_ARGUMENT", words):
                await client.create_webhook(pb.CreateWebhookRequest(course=course, url=url))
        with refused("INVALID_ARGUMENT", "no event 'test.done'"):
            await hook(client, course, receiver, "test.done")
    for key in ("deliver-a", "manage-b"):
        async with Client(keyed.server, key=keyed.keys[key]) as client:
            with refused("PERMISSION_DENIED", key):
                await listed(client, course)


def test_an_archive_holds_no_secret_and_no_delivery():
    archived = {table.name for table in SERVICE.archiving.tables(SERVICE.tables)}
    assert archived
    assert not archived & {"classroom_webhooks", "classroom_deliveries"}
