import asyncio
import json
import signal
import subprocess

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from stepwell.client import Client
from stepwell.client.courses import fetch_log
from stepwell.v1 import simulator_pb2 as sim
from stepwell.v1 import tutor_pb2 as tutor
from stepwell.v1.evaluator_pb2 import GetReportRequest
from tests.support import dialogues
from tests.support.calls import ARITHMETIC, answering, connected, edit, eventually, learner_in, start_test, stored_ids
from tests.support.processes import STEPWELL, Up, fetch

pytestmark = pytest.mark.server

NAMES = ("Psychometrics", "Cat", "Path", "Tutor", "Simulator", "Evaluator")


@pytest.fixture(scope="module")
def up(tmp_path_factory):
    with Up(tmp_path_factory.mktemp("data")) as up:
        yield up


def kill_and_restart(up):
    up.stop(signal.SIGKILL)
    up.start()


def test_health_reflection_and_metrics_answer(up):
    assert json.loads(fetch(f"{up.http}/healthz"))["alive"]
    assert json.loads(fetch(f"{up.http}/readyz"))["ready"]
    assert 'stepwell_call_seconds_count{method="AnswerTest",service="cat-selector"}' in fetch(f"{up.http}/metrics")
    with grpc.insecure_channel(up.server) as channel:
        listed = ProtoReflectionDescriptorDatabase(channel).get_services()
        for name in (f"stepwell.v1.{name}Service" for name in NAMES):
            assert name in listed
            status = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=name)).status
            assert status == health_pb2.HealthCheckResponse.SERVING


async def test_after_a_kill_every_accepted_answer_is_there_once_and_tests_go_on(up):
    async with Client(up.server, retry_for=60) as client:
        course = (await edit(client, ARITHMETIC)).name
        accepted = []

        async def sit(learner):
            test = await start_test(client, course, learner)
            while not test.stop_reason:
                reply = await client.answer_test(answering(test, score=len(accepted) % 2), within=60)
                accepted.append(reply.response_id)
                test = reply.test
            assert not (await learner_in(client, course, learner, [reply.response_id], within=60)).stale

        sitting = asyncio.gather(*(sit(f"u{n}") for n in range(40)))
        await eventually(lambda: asyncio.sleep(0, len(accepted) > 100))
        up.process.kill()
        assert len(accepted) < 800
        await asyncio.to_thread(kill_and_restart, up)
        await sitting
        assert sorted(await stored_ids(client, course)) == sorted(accepted)
        assert len(set(accepted)) == 800


async def test_after_a_kill_a_choice_is_graded_by_the_letters_that_were_shown(up):
    async with Client(up.server) as client:
        course = (await edit(client, ARITHMETIC)).name
        shown = await dialogues.start(client, course, "choice", max_questions=1)
        shown = await dialogues.say(client, shown, dialogues.key_of(shown))
        await asyncio.to_thread(kill_and_restart, up)
        assert await dialogues.stored(client, shown) == shown
        choices = list(shown.turns[-1].question.choices)
        hinted, right = (await dialogues.say(client, shown, "hint", "ABCD"[choices.index("seven")])).turns[-2:]
    assert hinted.question.choices == choices
    assert right.verdict == tutor.VERDICT_RIGHT


async def test_a_cohort_cut_short_by_a_kill_ends_as_an_unbroken_one_does(up):
    async with Client(up.server) as client:
        source = (await edit(client, ARITHMETIC)).name

        async def start(course):
            # Under a ceiling, the questions depend on the order in which the learners' calls arrive.
            settings = {"learners": 10, "max_exposure": 1}
            await client.start_cohort(sim.StartCohortRequest(course=course, source=source, settings=settings))

        async def results(course):
            report = await client.get_report(GetReportRequest(course=course, learners=10))
            return json.loads(report.json)["rows"], len(await fetch_log(client, course))

        await start("broken")
        await eventually(lambda: stored_ids(client, "broken"))
        await asyncio.to_thread(up.stop, signal.SIGKILL)
        # Most of the time for which the dead process holds its work passes.
        with connected(up.database_url) as database:
            for table in ("simulator_cohorts", "simulator_shards"):
                database.exec_driver_sql(f"UPDATE {table} SET held_until = held_until - 11")
            database.commit()
        await asyncio.to_thread(up.start)
        await start("unbroken")
        assert await results("broken") == await results("unbroken")


@pytest.mark.parametrize("clash", ["data", "port", "http-port"])
def test_a_second_process_is_refused_what_the_first_one_holds(up, tmp_path, clash):
    taken = {"data": up.folder, "port": up.server.split(":")[-1], "http-port": up.http.split(":")[-1]}
    flags = {"data": tmp_path, "port": 0, "http-port": 0, clash: taken[clash]}
    done = subprocess.run([STEPWELL, "up", *(f"--{k}={v}" for k, v in flags.items())], capture_output=True, text=True)
    assert done.returncode == 2
    assert len(done.stderr.splitlines()) == 1
    assert f"another --{clash}" in done.stderr


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_stops_it_cleanly(tmp_path, capfd, how):
    assert Up(tmp_path).start().stop(how) == 0
    assert capfd.readouterr().err == ""
    assert not (tmp_path / "stepwell.db-wal").exists()
