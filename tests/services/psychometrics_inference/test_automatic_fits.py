import asyncio

from stepwell.client import Client
from stepwell.client.convert.messages import parameters_from
from stepwell.client.courses import fetch_model, fit_course
from stepwell.course.content import Content
from stepwell.course.items import Item
from stepwell.runtime.jobs import leases
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell_psychometrics_inference.response_log import queries
from tests.support.calls import edit, eventually, learner_in, record
from tests.support.known_parameters import Truth


async def test_a_course_with_no_responses_calibrates_itself_as_answers_arrive(host, either_form):
    truth = Truth.of(10)
    async with host(idle_hours=1 / 3600, **either_form) as up, Client(up.grpc) as client:
        course = (await edit(client, truth.content)).name
        cohort = (await client.fork_course(psy.ForkCourseRequest(course="cohort", source=course))).course.name
        assert (await learner_in(client, course)).ability.uncalibrated
        for name in (cohort, course):
            await record(client, name, *truth.responses(150))

        async def calibrated():
            return not (await learner_in(client, course)).ability.uncalibrated

        await eventually(calibrated)
        assert (await client.get_fit(psy.GetFitRequest(course=course))).fit.automatic
        assert (await learner_in(client, cohort)).model == 0


async def test_a_corrected_key_is_followed_by_a_fit(host):
    truth = Truth.of(10)
    async with host(idle_hours=1 / 3600) as up, Client(up.grpc) as client:
        course = (await edit(client, truth.content.merge(Content((Item("i0", answer="no"),))))).name
        history = truth.responses(150)
        for given in (given for given in history if given.item == "i0"):
            given.reply, given.score = "yes" if given.score else "no", 1 - given.score
        await record(client, course, *history, history=True)
        await fit_course(client, course)
        await edit(client, Content((Item("i0", answer="yes"),)), course)

        async def refitted():
            # Model 2 is the first without the item.
            return (await fetch_model(client, course)).number == 3

        await eventually(refitted)
        assert parameters_from(await fetch_model(client, course)).by_id()["i0"].a > 0.5


async def test_a_fit_that_keeps_breaking_off_fails_and_holds_up_no_other(host, monkeypatch):
    read = queries.course_log

    def failing(connection, course):
        if course == "huge":
            raise MemoryError
        return read(connection, course)

    monkeypatch.setattr(queries, "course_log", failing)
    monkeypatch.setattr(leases, "_LEASE_SECONDS", 1)
    async with host() as up, Client(up.grpc) as client:
        for course in ("huge", "small"):
            await edit(client, Truth.of(5).content, course)
        huge, small = await asyncio.gather(fit_course(client, "huge"), fit_course(client, "small"))
        assert (huge.status, small.status) == (psy.FIT_STATUS_FAILED, psy.FIT_STATUS_TOO_LITTLE_DATA)
