"""The outbox in both databases: its leases and retries by a clock that the test sets, and its dispatcher."""

import asyncio
from contextlib import asynccontextmanager

import httpx2
import pytest

from stepwell.runtime.db.startup import open_database
from stepwell.runtime.db.store import Store, now
from stepwell.runtime.jobs.cleanup import DAY
from stepwell.runtime.jobs.tasks import cancel_and_wait
from stepwell.runtime.settings import Settings
from stepwell.v1.deliveries_pb2 import DELIVERY_STATE_DELIVERED as DELIVERED
from stepwell.v1.deliveries_pb2 import DELIVERY_STATE_FAILED as FAILED
from stepwell.v1.deliveries_pb2 import DELIVERY_STATE_PENDING as PENDING
from stepwell_classroom.deliveries import claims, dispatcher, upkeep
from stepwell_classroom.deliveries.claims import LEASE_SECONDS, Outcome
from stepwell_classroom.deliveries.dispatcher import Dispatcher
from stepwell_classroom.deliveries.http import check_status
from stepwell_classroom.deliveries.outbox import REPORTS, Delivery, DeliveryFailed, enqueue_all, matching, report_of
from stepwell_classroom.service import SERVICE
from tests.support.calls import eventually, unique

DOWN = DeliveryFailed("It is down.", retry=True)
START = 1e9


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def settings(request, tmp_path_factory):
    url = request.getfixturevalue("postgres_server").create_database() if request.param == "postgresql" else None
    return Settings(data=tmp_path_factory.mktemp("outbox"), **({"database_url": url} if url else {}))


@pytest.fixture
async def outbox(settings):
    async with open_database(settings, [SERVICE]) as database:
        yield Outbox(Store(database, SERVICE.name))


class Outbox:
    """A course and a kind of its own. Times are in seconds after `START`."""

    def __init__(self, store):
        self.store, self.course, self.kind = store, unique(), unique("kind")

    async def at(self, seconds, work, *arguments):
        def run(transaction):
            transaction.now = START + seconds
            return work(transaction, *arguments)

        return await self.store.write(run)

    async def queue(self, seconds, payload=b"1", learners=("ann",), target="lms", kind=None):
        batch = [Delivery.of(kind or self.kind, self.course, one, target, "quiz", payload) for one in learners]
        await self.at(seconds, enqueue_all, batch)

    async def claim(self, seconds, most=10, kind=None):
        return await self.at(seconds, claims.claim, kind or self.kind, {"lms": most})

    async def settle(self, seconds, held, failure=None, **more):
        await self.at(seconds, claims.settle, [Outcome(held, failure, **more)])

    async def reports(self, kind=None, target=None, learners=None):
        query = REPORTS.where(*matching(self.course, kind, target, None, learners))
        return await self.store.read(lambda connection: list(map(report_of, connection.execute(query))))

    async def states(self, **filters):
        return [report.state for report in await self.reports(**filters)]

    async def wait_until_delivered(self, **filters):
        async def are_delivered():
            return set(await self.states(**filters)) == {DELIVERED}

        await eventually(are_delivered, 60)

    @asynccontextmanager
    async def dispatching(self, send, replicas=1):
        tasks = [asyncio.create_task(Dispatcher(self.store, self.kind, send).run()) for _ in range(replicas)]
        try:
            yield
        finally:
            await cancel_and_wait(tasks)


async def test_a_newer_payload_waits_for_the_one_on_its_way_and_is_then_sent(outbox):
    await outbox.queue(0, b"old")
    (old,) = await outbox.claim(1)
    await outbox.queue(2, b"newer")
    await outbox.queue(3, b"newest")
    assert await outbox.claim(4) == []
    await outbox.settle(5, old)
    assert await outbox.states() == [PENDING]
    (newest,) = await outbox.claim(5)
    await outbox.settle(6, newest)
    assert (newest.delivery.payload, newest.delivery.id) == (b"newest", old.delivery.id)
    assert (await outbox.states(), await outbox.claim(DAY)) == ([DELIVERED], [])


async def test_a_lease_that_runs_out_is_taken_over_and_a_late_old_payload_is_followed_by_the_new(outbox):
    await outbox.queue(0, b"old")
    (frozen,) = await outbox.claim(0)
    await outbox.queue(1, b"new")
    assert await outbox.claim(LEASE_SECONDS - 1) == []
    (new,) = await outbox.claim(LEASE_SECONDS)
    await outbox.settle(40, new)
    await outbox.settle(50, frozen)
    assert [held.delivery.payload for held in await outbox.claim(50)] == [b"new"]


async def test_tries_thin_out_to_one_an_hour_and_end_after_three_days(outbox):
    await outbox.queue(0)
    time, pauses = 0, []
    while held := await outbox.claim(time + 0.001, most=1):
        await outbox.settle(time, held[0], DOWN)
        (report,) = await outbox.reports()
        if report.state == PENDING:
            pauses.append(report.next_try.ToMicroseconds() / 1e6 - START - time)
            time += pauses[-1]
    assert (report.state, report.problem, report.tries) == (FAILED, "It is down.", len(pauses) + 1)
    assert 3 * DAY <= time <= 3 * DAY + 3600
    assert pauses[0] <= 2 < 1800 <= min(pauses[-20:]) < max(pauses) <= 3600


async def test_retry_after_is_kept_and_a_refusal_ends_the_tries_until_there_is_a_new_payload(outbox):
    await outbox.queue(0)
    await outbox.settle(0, *await outbox.claim(0), DeliveryFailed("Slow down.", retry=True, retry_after=500))
    assert await outbox.claim(499) == []
    await outbox.settle(500, *await outbox.claim(500), DeliveryFailed("No.", retry=False))
    assert (await outbox.states(), await outbox.claim(DAY)) == ([FAILED], [])
    await outbox.queue(DAY)
    assert len(await outbox.claim(DAY)) == 1


async def test_a_targets_queue_fails_together_and_comes_forward_together(outbox):
    await outbox.queue(0, learners="abc")
    await outbox.queue(2 * DAY, learners="de")
    await outbox.settle(3 * DAY, *await outbox.claim(3 * DAY, most=1), DOWN)
    assert await outbox.states(learners=list("abc")) == [FAILED] * 3
    first, second = await outbox.claim(3 * DAY)
    await outbox.settle(3 * DAY, first, DOWN)
    assert await outbox.claim(3 * DAY + 1) == []
    await outbox.settle(3 * DAY + 1, second, ends_outage=True)
    assert len(await outbox.claim(3 * DAY + 1)) == 1


async def test_old_events_are_deleted_and_scores_stay(outbox):
    for kind in ("webhook", "score"):
        await outbox.queue(0, learners="abc", kind=kind)
        delivered, failed, _ = await outbox.claim(0, kind=kind)
        await outbox.settle(1, delivered)
        await outbox.settle(1, failed, DeliveryFailed("No.", retry=False))
    for days, left in [(6, {PENDING, FAILED, DELIVERED}), (8, {PENDING, FAILED}), (91, {PENDING})]:
        await outbox.at(days * DAY, upkeep.delete_old_events, Settings())
        assert (set(await outbox.states(kind="webhook")), len(await outbox.states(kind="score"))) == (left, 3)


async def test_replicas_send_each_delivery_once_and_several_at_a_time(outbox):
    sent, sending, most = [], set(), 0

    async def send(delivery):
        nonlocal most
        sending.add(delivery.id)
        most = max(most, len(sending))
        await asyncio.sleep(0.05)
        sending.remove(delivery.id)
        sent.append(delivery.learner)

    learners = [str(number) for number in range(100)]
    await outbox.queue(0, learners=learners)
    async with outbox.dispatching(send, replicas=2):
        await outbox.wait_until_delivered()
    assert sorted(sent) == sorted(learners)
    assert 2 < most <= 2 * dispatcher.MOST_FOR_A_TARGET


async def test_messages_that_a_target_turns_down_hold_up_none_of_its_others(outbox):
    async def send(delivery):
        check_status(httpx2.Response(200 if delivery.learner == "ann" else 422))

    # As an outage, these would take a quarter of an hour.
    await outbox.queue(now() - START - 1, learners=[f"gone-{n}" for n in range(100)])
    await outbox.queue(now() - START)
    async with outbox.dispatching(send):
        await outbox.wait_until_delivered(learners=["ann"])
    assert await outbox.states(learners=["gone-0"]) == [PENDING]


async def test_targets_that_hang_fail_or_crash_hold_up_no_other(outbox):
    tries = []

    async def send(delivery):
        tries.append(delivery.target)
        if delivery.target.startswith("hangs"):
            await asyncio.Event().wait()
        if delivery.target == "busy":
            raise DeliveryFailed("Slow down.", retry=True, retry_after=600)
        if delivery.target == "crashes":
            raise KeyError(delivery.learner)

    for target in ("busy", "crashes", *(f"hangs-{number}" for number in range(10))):
        await outbox.queue(now() - START - 1, learners=map(str, range(80)), target=target)
    await outbox.queue(now() - START, learners="abcdefgh", target="well")
    async with outbox.dispatching(send):
        await outbox.wait_until_delivered(target="well")
    assert (tries.count("busy"), tries.count("hangs-0")) == (1, 1)
    assert set(await outbox.states(target="crashes")) == {PENDING}
