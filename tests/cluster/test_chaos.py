from functools import partial

import psycopg
import pytest

from benchmarks.harness.audit import AcknowledgedAnswers, AuditCounts
from benchmarks.harness.course import new_course
from benchmarks.harness.fault_injection import crash, run_faults
from benchmarks.harness.probes import CAT, PSYCHOMETRICS
from deploy.local.cluster import SERVICES
from stepwell.client import Client
from tests.support.calls import record


@pytest.mark.timeout(600)
async def test_every_acknowledged_answer_counts_once_through_kills_of_services_and_servers(
    own_kafka, own_postgres, start_cluster
):
    # No answer here passes through the classroom, which test_platform_outage.py kills.
    services = [service for service in SERVICES if service != "classroom"]
    replicas = dict.fromkeys(services, 1) | {CAT: 2, PSYCHOMETRICS: 2}
    cluster = start_cluster(replicas, database_url=own_postgres.create_database(), kafka_address=own_kafka.address)
    victims = {service: cluster[service][0] for service in services} | {"Kafka": own_kafka, "PostgreSQL": own_postgres}
    faults = {name: partial(crash, victim) for name, victim in victims.items()}
    seats = {CAT: 10, PSYCHOMETRICS: 3, "path-recommender": 2, "tutor": 2}

    after = await run_faults(cluster, faults, seats, answers=600, pause=0.4)

    assert after.audit == AuditCounts()
    assert all(after.recoveries.values())
    assert after.answers >= 600
    assert after.retries > 0


async def test_the_audit_finds_a_lost_answer_a_doubled_one_a_swap_and_a_wrong_state(start_cluster):
    cluster = start_cluster({PSYCHOMETRICS: 1})
    async with Client(cluster.server) as client:
        course = await new_course(client, items=20)
        ledger = AcknowledgedAnswers(course)
        given = {who: [course.response(who, n) for n in range(3)] for who in ("lost", "twice", "swap", "state", "fine")}
        for responses in given.values():
            ledger.add_responses(responses)
        del given["lost"][0]
        given["twice"].append(course.response("twice", 2))
        given["swap"].reverse()
        await record(client, course.name, *(response for responses in given.values() for response in responses))
        with psycopg.connect(cluster.database_url) as connection:
            connection.execute(
                "UPDATE psychometrics_learners SET state ="
                " (SELECT state FROM psychometrics_learners WHERE learner = 'lost') WHERE learner = 'state'"
            )

        assert await ledger.audit(client) == AuditCounts(lost=1, extra=1, wrong_logs=3, wrong_states=1)
