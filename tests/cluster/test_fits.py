import asyncio

from benchmarks.harness.probes import PSYCHOMETRICS
from stepwell.client import Client
from stepwell.client.courses import fit_course
from stepwell.v1 import psychometrics_pb2 as psy
from tests.support.calls import edit, learner_in, record
from tests.support.known_parameters import Truth


async def test_a_fit_outlives_its_replica_and_every_replica_switches(start_cluster, gate):
    cluster, truth = start_cluster({PSYCHOMETRICS: 2}, short_leases=True), Truth.of(8)
    first, second = cluster[PSYCHOMETRICS]
    assert await asyncio.to_thread(second.stop) == 0
    async with Client(first.server) as one, Client(second.server) as other:
        course = (await edit(one, truth.content)).name
        await record(one, course, *truth.responses(100), history=True)
        with gate("fitting").closed() as fitting:
            await one.start_fit(psy.StartFitRequest(course=course))
            await fitting.reached()
            first.kill()
        await asyncio.to_thread(cluster.start)

        # The fit that was cut short comes first, so this one finds its work done.
        fit = await fit_course(other, course)
        assert (fit.number, fit.status, fit.model) == (2, psy.FIT_STATUS_UNCHANGED, 1)
        assert [(await learner_in(client, course, "u1")).model for client in (one, other)] == [1, 1]
        await one.restore_model(psy.RestoreModelRequest(course=course))
        assert [(await learner_in(client, course, "u1")).model for client in (one, other)] == [2, 2]
