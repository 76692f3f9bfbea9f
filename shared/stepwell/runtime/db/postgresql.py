"""Connections to PostgreSQL, direct or through a pooler, whose locks do not outlive a replica that freezes.

Behind a pooler nothing relies on a session, so it may give each transaction another server connection.

The server ends a write that it has not heard from for `SILENCE_SECONDS`. A thread speaks up for the writes of this
process, so those that only take long go on. The server cannot time out a client that stops within a statement, as in
COPY: that one is ended by a replica that waits for its locks.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import psycopg
from psycopg.pq import TransactionStatus
from sqlalchemy import URL, Connection, NullPool, create_engine, event
from sqlalchemy.exc import DBAPIError

from stepwell.runtime.db.driver import DatabaseDown, DatabaseFull, Driver
from stepwell.runtime.db.pipeline import PipelinedConnection

SILENCE_SECONDS = 5
_KEEP_ALIVE_SECONDS = 1
_PATIENCE_SECONDS = 1
# A duplicate key, a serialisation failure and a deadlock.
_LOST_RACE = frozenset({"23505", "40001", "40P01"})
# A full disk, a failing one, and a read-only server.
_CANNOT_WRITE = frozenset({"53100", "58030", "25006"})
# A write that was silent for too long.
_TIMED_OUT = "25P03"

# Every query here follows an index. Statistics lag behind a new course and behind the outbox, and would mislead.
_SETTINGS = """SELECT set_config('enable_seqscan', 'off', true), set_config('enable_hashjoin', 'off', true),
set_config('enable_mergejoin', 'off', true), set_config('jit', 'off', true), set_config('lock_timeout', '30s', true),
set_config('idle_in_transaction_session_timeout', $1, true)"""
# A read holds no lock that a call waits for, and one that is streamed goes at its reader's pace.
_READ_SILENCE_SECONDS = 120

# The server drops a client that has vanished, or takes nothing that it is sent. A pooler gives its clients a process id
# of its own making, and has its own settings for this.
_WATCH_CLIENT = """SELECT set_config('tcp_keepalives_idle', '5', false),
set_config('tcp_keepalives_interval', '5', false), set_config('tcp_keepalives_count', '3', false),
set_config('tcp_user_timeout', '10s', false) WHERE pg_backend_pid() = %s"""
_END_STALLED_BLOCKERS = f"""WITH ours AS MATERIALIZED (
  SELECT * FROM pg_stat_activity WHERE datname = current_database() AND usename = current_user
  AND application_name = current_setting('application_name')
)
SELECT pg_terminate_backend(pid) FROM ours
WHERE state = 'active' AND wait_event_type = 'Client' AND query_start < now() - interval '{SILENCE_SECONDS}s'
AND pid IN (SELECT unnest(pg_blocking_pids(pid)) FROM ours WHERE wait_event_type = 'Lock')"""


class _Contact:
    """Whether the server can be reached. Once it is `lost`, one attempt at a time looks for it.

    The others wait only for that attempt's first moment, so that their callers are free to try another replica.
    """

    def __init__(self, attempt: Callable[[], object]) -> None:
        self.lost = ""
        self._attempt = attempt
        self._lock = threading.Lock()
        self._thread = ThreadPoolExecutor(1, "stepwell-contact")
        self._trying: Future[None] | None = None
        self._patient_until = 0.0

    def check(self) -> None:
        """Raise unless the server is within reach, as far as is known."""
        with self._lock:
            if not (problem := self.lost):
                return
            if self._trying is None or self._trying.done():
                self._trying, self._patient_until = self._thread.submit(self._try), time.monotonic() + _PATIENCE_SECONDS
            trying, left = self._trying, self._patient_until - time.monotonic()
        try:
            trying.result(max(left, 0))
        except TimeoutError:
            raise DatabaseDown(problem) from None

    def _try(self) -> None:
        self._attempt()
        self.lost = ""


class PostgresqlDriver(Driver):
    def __init__(self, url: URL) -> None:
        # A server that has vanished is noticed while the caller still has time to try another replica.
        timeouts = {"connect_timeout": "5", "keepalives_idle": "2", "keepalives_interval": "1"}
        defaults = {**timeouts, "tcp_user_timeout": "6000", "application_name": "stepwell"}
        self.engine = create_engine(
            url.set(drivername="postgresql+psycopg", query={**defaults, **url.query}),
            poolclass=NullPool,
            # psycopg would prepare statements behind a pooler too.
            connect_args={"autocommit": True, "prepare_threshold": None, "client_encoding": "utf8"},
            use_native_hstore=False,
            hide_parameters=True,
        )
        event.listen(self.engine, "do_connect", _connect)
        self._contact = _Contact(lambda: self.engine.connect().close())
        self._writes: dict[PipelinedConnection, float] = {}
        self._closed = threading.Event()
        # Apart, as the second may wait for a connection.
        for work in (self._keep_writes_alive, self._end_stalled_blockers):
            threading.Thread(target=work, name="stepwell-locks", daemon=True).start()

    def connect(self) -> Connection:
        self._contact.check()
        return self.engine.connect()

    def begin(self, raw: PipelinedConnection, *, writes: bool) -> None:
        raw.queue("BEGIN ISOLATION LEVEL " + ("READ COMMITTED" if writes else "REPEATABLE READ READ ONLY"))
        raw.queue(_SETTINGS, [f"{SILENCE_SECONDS if writes else _READ_SILENCE_SECONDS}s"])
        raw.discard_old_plans()
        if writes:
            self._writes[raw] = time.monotonic()

    def end(self, raw: PipelinedConnection, *, commit: bool) -> None:
        try:
            if not commit:
                raw.forget_queued()
                raw.run("ROLLBACK")
            elif raw not in self._writes:
                raw.end_read()
            elif raw.run("COMMIT").command_status != b"COMMIT":
                # The server takes COMMIT for ROLLBACK after any error, with none of its own.
                raise DatabaseDown("it rolled the transaction back")
        finally:
            # The statements that go with the commit may wait for a stalled replica's locks.
            self._writes.pop(raw, None)

    def is_lost_race(self, error: BaseException) -> bool:
        return isinstance(error, psycopg.Error) and error.sqlstate in _LOST_RACE

    def outage(self, error: BaseException) -> type[DatabaseDown] | None:
        if not isinstance(error, psycopg.Error):
            return None
        if error.sqlstate in _CANNOT_WRITE:
            return DatabaseFull
        if isinstance(error, psycopg.OperationalError) and error.sqlstate is None:
            # An error that the server sends has a code.
            self._contact.lost = str(error)
        return DatabaseDown if isinstance(error, psycopg.OperationalError) or error.sqlstate == _TIMED_OUT else None

    def why_unwritable(self, raw: PipelinedConnection) -> str:
        # Hosted servers make themselves read-only before their disks fill.
        asking = "SELECT WHERE pg_is_in_recovery() OR current_setting('default_transaction_read_only')::bool"
        return "it is read-only" if raw.execute(asking).rowcount else ""

    def close(self) -> None:
        self._closed.set()
        self.engine.dispose()

    def _slow_writes(self) -> list[PipelinedConnection]:
        since = time.monotonic() - _KEEP_ALIVE_SECONDS
        return [raw for raw, began in self._writes.copy().items() if began < since]

    def _keep_writes_alive(self) -> None:
        while not self._closed.wait(_KEEP_ALIVE_SECONDS):
            for raw in self._slow_writes():
                if raw.lock.acquire(blocking=False):
                    try:
                        # If the connection is lost, the write's next statement says so.
                        with suppress(psycopg.Error):
                            if raw in self._writes and raw.pgconn.transaction_status == TransactionStatus.INTRANS:
                                raw.pgconn.exec_(b"")
                    finally:
                        raw.lock.release()

    def _end_stalled_blockers(self) -> None:
        while not self._closed.wait(_KEEP_ALIVE_SECONDS):
            if any(raw.lock.locked() for raw in self._slow_writes()):
                with suppress(DBAPIError, psycopg.Error), self.engine.connect() as connection:
                    connection.exec_driver_sql(_END_STALLED_BLOCKERS)


def _connect(_dialect: object, _record: object, args: list[Any], options: dict[str, Any]) -> PipelinedConnection:
    raw = PipelinedConnection.connect(*args, **options)
    raw.has_own_session = bool(raw.execute(_WATCH_CLIENT, [raw.info.backend_pid]).rowcount)
    return raw
