from contextlib import ExitStack
from functools import partial

import pytest

from deploy.local.cluster import Cluster
from deploy.local.kafka import kafka
from deploy.local.postgres import postgres
from tests.cluster.forked import Forked
from tests.cluster.gated import Gate
from tests.support.servers import or_skip


@pytest.fixture
def gate(tmp_path):
    """A gate of tests/cluster/gated.py, by name."""
    return partial(Gate, tmp_path)


@pytest.fixture
def start_cluster(request, tmp_path):
    """Starts services behind gates, by default on the shared servers. Their logs are shown if the test fails."""
    clusters = []
    with ExitStack() as stack:

        def start(replicas, *, database_url=None, kafka_address=None, short_leases=False, **settings):
            settings = {"kafka_partitions": 4, "kafka_session_seconds": 4, "refit_growth": 0} | settings
            gating = {"GATES": str(tmp_path), "SHORT_LEASES": "1" if short_leases else ""}
            cluster = Cluster(
                database_url or request.getfixturevalue("postgres_server").create_database(),
                kafka_address or request.getfixturevalue("kafka_server").address,
                replicas,
                {f"STEPWELL_{name.upper()}": str(value) for name, value in settings.items()} | gating,
                folder=tmp_path / f"cluster-{len(clusters)}",
                kind=Forked,
            )
            clusters.append(cluster)
            return stack.enter_context(cluster)

        yield start
    for replica in (replica for cluster in clusters for replica in cluster.replicas):
        print(f"--- {replica.log}\n{replica.log.read_text()[-3000:]}")


@pytest.fixture
def own_kafka(tmp_path):
    """For a test that stops it, which would disturb the services that other tests share."""
    with or_skip(kafka(tmp_path / "kafka")) as server:
        yield server


@pytest.fixture
def own_postgres(tmp_path):
    with or_skip(postgres(tmp_path / "postgres")) as server:
        yield server
