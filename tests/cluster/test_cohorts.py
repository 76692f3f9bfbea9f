import itertools
import re

from stepwell.client import Client
from stepwell.client.courses import fetch_log
from stepwell.v1 import simulator_pb2 as sim
from tests.support.calls import ARITHMETIC, edit, eventually, rows_in
from tests.support.processes import fetch
from tests.support.scripted_llm.agent4edu import sensible
from tests.support.scripted_llm.server import ScriptedLlm

LEARNERS = 128


def finished_by(replica):
    return sum(
        map(float, re.findall(r"^stepwell_simulated_learners_total\S* (.+)", fetch(f"{replica.http}/metrics"), re.M))
    )


async def test_replicas_share_a_cohort_of_agents_and_one_takes_over_from_the_other(start_cluster):
    turns = itertools.count()

    def fickle(request):
        """Never the same answer twice, so a journey made again without its thoughts would be refused."""
        said = sensible(request)
        return said | {"answer": str(next(turns))} if "answer" in said else said

    with ScriptedLlm(fickle, delay=0.05) as model:
        replicas = {"psychometrics-inference": 1, "cat-selector": 1, "path-recommender": 1, "learner-simulator": 2}
        cluster = start_cluster(
            replicas, short_leases=True, llm_url=model.url, llm_model="scripted", llm_breaker_failures=10_000
        )
        settings = sim.CohortSettings(
            learners=LEARNERS, learner_model="agent", use_llm=True, without=["reflection"], test_length=1, exercises=0
        )
        async with Client(cluster.server) as client:
            source = (await edit(client, ARITHMETIC)).name
            await client.start_cohort(sim.StartCohortRequest(course="agents", source=source, settings=settings))

            async def cohort():
                return (await client.get_cohort(sim.GetCohortRequest(course="agents"))).cohort

            async def under_way():
                return (await cohort()).finished_learners

            async def over():
                return (found := await cohort()).status != sim.COHORT_STATUS_RUNNING and found

            await eventually(under_way)
            killed, survivor = sorted(cluster["learner-simulator"], key=finished_by, reverse=True)
            killed.kill()
            ended = await eventually(over, 120)
            assert (ended.status, ended.error, ended.finished_learners) == (sim.COHORT_STATUS_FINISHED, "", LEARNERS)
            assert 0 < finished_by(survivor) < LEARNERS

            async def all_stored():
                return len(log := await fetch_log(client, "agents")) >= 2 * LEARNERS and log

            log = await eventually(all_stored)
    assert (len(log), len(log.learner_ids)) == (2 * LEARNERS, LEARNERS)
    assert 0.5 < ended.expected_tokens / sum(len(str(request.body)) / 3 for request in model.requests) < 2
    assert rows_in(cluster.database_url, "simulator_thoughts") == 0
