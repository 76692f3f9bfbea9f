"""A running Stepwell whose costs can be measured: one process on SQLite, or a cluster on PostgreSQL and Kafka."""

import asyncio
import sqlite3
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import psycopg

from benchmarks.harness.probes import metric_sums, wait_until
from benchmarks.harness.process_usage import child_named
from benchmarks.harness.testbed import LocalTestbed, scratch_folder, up_process
from deploy.local.cluster import STEPWELL, Cluster
from deploy.local.postgres import postgres
from stepwell.client.addresses import SERVICES

ONE_PROCESS, POSTGRESQL, KAFKA = "stepwell up", "PostgreSQL", "Kafka"
SERVING = tuple(name for name in SERVICES if name != "learner-simulator")
"""The services that do work for a live learner."""

_TRACED, _REFUSED = "stepwell_responses_total", "stepwell_dead_letters_total"
_WAITING = "stepwell_consumer_lag", "stepwell_outbox_events"
_MOVED = "stepwell_events_consumed_total", "stepwell_events_published_total"
_GAUGE_SECONDS = 2.5
"""The gauges of waiting events are refreshed more often than this."""


@dataclass(frozen=True)
class Installation:
    """`server` is for a client, `https` serve the metrics, `pids` are by name, and `database` is a file or a URL."""

    server: str
    https: Sequence[str]
    pids: Mapping[str, int]
    database: Path | str

    async def drain(self, responses: int = 0) -> None:
        """Wait until that many live responses in all are in their learners' states, and no event waits or moves.

        It looks seldom, as each look costs the servers CPU time. A dead letter, which is work not done, raises.
        """
        last: dict[str, float] = {}

        async def drained() -> bool:
            nonlocal last
            before, last = last, await metric_sums(self.https, (_TRACED, _REFUSED, *_WAITING, *_MOVED))
            if last[_REFUSED]:
                raise RuntimeError(f"{last[_REFUSED]:,.0f} events were refused.")
            still = all(last[name] == before.get(name) for name in _MOVED)
            return still and last[_TRACED] >= responses and not any(last[name] for name in _WAITING)

        await wait_until("every event is consumed", drained, 600, every=_GAUGE_SECONDS)

    async def stored_bytes(self) -> int:
        """Return the size of the database as after a checkpoint, with its indexes and without its write-ahead log."""
        if isinstance(self.database, Path):
            return await asyncio.to_thread(_sqlite_bytes, self.database)
        return await asyncio.to_thread(_postgresql_bytes, self.database)


def _sqlite_bytes(file: Path) -> int:
    """Count the pages in use. Free ones, such as a drained outbox leaves, are filled before the file grows."""
    pragmas = "pragma_page_count, pragma_freelist_count, pragma_page_size"
    query = f"SELECT (page_count - freelist_count) * page_size FROM {pragmas}"
    with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True, timeout=60)) as connection:
        return int(connection.execute(query).fetchone()[0])


def _postgresql_bytes(url: str) -> int:
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("VACUUM")
        connection.execute("CHECKPOINT")
        return int(connection.execute("SELECT pg_database_size(current_database())").fetchall()[0][0])


@contextmanager
def one_process(command: Sequence[str] = STEPWELL) -> Iterator[Installation]:
    """Run `stepwell up` on a new data folder. `command` stands in for `stepwell`."""
    with scratch_folder() as folder, up_process(folder, command=command) as (process, server, http):
        yield Installation(server, [http], {ONE_PROCESS: process.pid}, folder / "stepwell.db")


@contextmanager
def clustered(
    testbed: LocalTestbed, services: Sequence[str] = SERVING, command: Sequence[str] = STEPWELL
) -> Iterator[tuple[Installation, Cluster]]:
    """Run one replica of each service. They get a PostgreSQL of their own, so that no other's vacuum is counted."""
    with (
        postgres(testbed.folder / f"postgres-{uuid.uuid4().hex[:8]}") as database,
        replace(testbed, postgres=database).cluster(dict.fromkeys(services, 1), command) as cluster,
    ):
        pids = {replica.service: replica.process.pid for replica in cluster.replicas}
        with psycopg.connect(database.url) as connection:
            pids[POSTGRESQL] = child_named("postgres", ancestor_of=connection.info.backend_pid)
        pids[KAFKA] = child_named("java")
        https = [replica.http for replica in cluster.replicas]
        yield Installation(cluster.server, https, pids, cluster.database_url), cluster
