"""Every process, the broker and the database are killed in turn, while retrying clients give 10,000 answers."""

from functools import partial

from benchmarks.comparison import Comparison
from benchmarks.harness.fault_injection import Killable, crash, run_faults
from benchmarks.harness.probes import CAT, PSYCHOMETRICS
from benchmarks.harness.testbed import start_testbed
from stepwell.client.addresses import SERVICES
from stepwell.runtime.event_loop import run_event_loop

ANSWERS = 10_000
LEARNERS_BY_SERVICE = {CAT: 32, PSYCHOMETRICS: 8, "path-recommender": 4, "tutor": 4}


def run() -> list[Comparison]:
    with (
        start_testbed() as testbed,
        testbed.cluster(dict.fromkeys(SERVICES, 1) | {CAT: 2, PSYCHOMETRICS: 2}) as cluster,
    ):
        victims: dict[str, Killable] = {replica.name: replica for replica in cluster.replicas}
        victims |= {"Kafka": testbed.kafka, "PostgreSQL": testbed.postgres}
        faults = {f"kill {name}": partial(crash, victim) for name, victim in victims.items()}
        results = run_event_loop(run_faults(cluster, faults, LEARNERS_BY_SERVICE, answers=ANSWERS, pause=0.15))
    return results.rows(ANSWERS)
