"""Storing sessions (tests, paths and dialogues) with optimistic concurrency.

A step is worked out outside any transaction, and saved only if the session's version has not changed meanwhile. So a
slow step holds no lock, and any replica can serve any session.

A session with no learner is a dry run. Nothing but the session itself is saved of it, it is in no list, and it is soon
deleted.
"""

import secrets
import time
from collections import OrderedDict, defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, NamedTuple, TypeAlias

from google.protobuf.message import Message
from grpc import StatusCode
from sqlalchemy import Connection, Table, select

from stepwell.client import CallError
from stepwell.errors import InputError
from stepwell.runtime.db.batching import Batcher
from stepwell.runtime.db.formats import FORMAT, STEPPED, M
from stepwell.runtime.db.sql import delete_batch, fetch_by_keys, insert_all, keyed_query, upsert
from stepwell.runtime.db.store import Store, Transaction
from stepwell.runtime.jobs.cleanup import DAY, CleanupJob
from stepwell.runtime.messaging.topics import Topic
from stepwell.runtime.sessions.step_log import SessionMessage, StepLog, StoredSession, encode_step, is_finished
from stepwell.runtime.settings import Settings
from stepwell.runtime.transport import idempotency
from stepwell.runtime.transport.access_control import check_own
from stepwell.runtime.transport.idempotency import ChangeRequest, IdempotencyKey
from stepwell.runtime.transport.pagination import fetch_page
from stepwell.runtime.transport.rpc import caller_key
from stepwell.v1.cat_pb2 import ListTestsRequest
from stepwell.v1.paths_pb2 import ListPathsRequest
from stepwell.v1.response_pb2 import Response
from stepwell.v1.tutor_pb2 import ListDialoguesRequest

Publication: TypeAlias = tuple[Topic[Any], Message]
_Key: TypeAlias = tuple[str, str]
"""A course, and the id of a session or a learner."""

_EXPIRY_BATCH = 200
_DELETION_BATCH = 20
"""Each session takes its steps with it."""
_MAX_ATTEMPTS = 5
_CACHE_SIZE = 2_000


@dataclass(slots=True)
class SessionChange(Generic[M]):
    """What a step decided: the reply, the session to save (None if it is unchanged) and the events to publish.

    A reply that comes with a session leaves it out, and gets it once it is saved. `after_save` is called in the event
    loop. `with_save` writes other rows in the same transaction, or raises `CallError`, having written nothing, to
    refuse the change.
    """

    reply: M
    session: Any = None
    events: Sequence[Publication] = ()
    after_save: Callable[[], None] | None = None
    with_save: Callable[[Transaction], None] | None = None


class _Known(NamedTuple):
    """An open session as this replica last had it, never to be changed, with its row's `changed` and `base`."""

    version: int
    session: Any
    changed: float
    base: int | None


class _Save(NamedTuple):
    """A change that is ready to be stored. Its `step` fits the row that was last `changed` then, or with None, any."""

    change: SessionChange[Any]
    trace: str = ""
    step: bytes = b""
    base: int = 0
    changed: float | None = None


class SessionStore(Generic[SessionMessage]):
    """The sessions of one kind. `on_finish` is called once for each that ends, when that has been saved.

    Replies lack the session's `hidden` fields.
    """

    def __init__(
        self,
        store: Store,
        table: Table,
        kind: type[SessionMessage],
        on_finish: Callable[[SessionMessage], None],
        hidden: Sequence[str] = (),
    ) -> None:
        self._store = store
        self._table = table
        self._kind: type[SessionMessage] = kind
        self._on_finish: Callable[[Any], None] = on_finish
        self._hidden = hidden
        self._noun = kind.__name__.lower()
        self._log: StepLog[SessionMessage] = StepLog(table, kind)
        c = table.c
        heads = select(c.course, c.id, c.version, c.created, c.changed)
        self._heads = keyed_query(heads, c.id)
        # Locks are taken in one order, so that two batches cannot deadlock.
        self._versions = keyed_query(heads.order_by(c.id).with_for_update(), c.id)
        self._known: OrderedDict[_Key, _Known] = OrderedDict()
        self._load: Batcher[_Key, StoredSession[SessionMessage]] = Batcher(
            lambda keys: store.read(partial(self._load_all, keys))
        )
        self._load_theirs: dict[bool, Batcher[_Key, list[SessionMessage]]] = {
            only_open: Batcher(partial(self._load_all_theirs, only_open=only_open)) for only_open in (False, True)
        }
        self._save: Batcher[tuple[IdempotencyKey, _Save], Message] = Batcher(
            lambda saves: store.write(partial(idempotency.apply_each_once, requests=saves, apply=self._save_all))
        )

    def new_id(self) -> str:
        # Some standards do not let an identifier start with a digit. With the time first, the steps and responses of
        # open sessions share a few pages of each index.
        return f"{self._noun}-{time.time_ns() // 10**6:012x}{secrets.token_hex(10)}"

    async def get(self, course: str, session_id: str) -> SessionMessage:
        session, _, changed, base = await self._load((course, session_id))
        self._remember(session, changed, base)
        check_own(caller_key(), session.learner)
        return self._copy(session)

    async def at_version(self, course: str, session_id: str, version: int) -> SessionMessage:
        """Return a session. Raise NOT_FOUND if there is none, and ABORTED if it is at another version."""
        # Saving checks the version again, so one that this replica knows needs no read.
        if (known := self._known.get((course, session_id))) and known.version == version:
            check_own(caller_key(), known.session.learner)
            return self._copy(known.session)
        session = await self.get(course, session_id)
        if session.version != version:
            raise self._version_conflict_error(session.version, version)
        return session

    async def of_learner(self, course: str, learner: str, *, only_open: bool = False) -> list[SessionMessage]:
        return await self._load_theirs[only_open]((course, learner)) if learner else []

    def read_theirs(
        self, learners: Sequence[_Key], connection: Connection, *, only_open: bool = False
    ) -> list[list[SessionMessage]]:
        """Do as `of_learner` does for each course and learner, within a read."""
        theirs: defaultdict[_Key, list[SessionMessage]] = defaultdict(list)
        for one in self._log.of_learners(connection, learners, only_open=only_open):
            theirs[one.session.course, one.session.learner].append(one.session)
        return [list(map(self._copy, theirs[who])) for who in learners]

    async def page(
        self, request: ListTestsRequest | ListPathsRequest | ListDialoguesRequest
    ) -> tuple[list[SessionMessage], str]:
        """Return a page of a course's or a learner's sessions, the newest first, and the next page's token."""
        c = self._table.c
        query = select(c.created, c.id).filter_by(course=request.course)
        query = query.filter_by(learner=request.learner) if request.learner else query.where(c.learner != "")

        def read(connection: Connection) -> tuple[list[SessionMessage], str]:
            def entry(row: Any) -> SessionMessage:
                return self._log.by_ids(connection, [(request.course, row.id)])[0].session

            return fetch_page(connection, request, query, (c.created, c.id), entry, descending=True)

        return await self._store.read(read)

    async def change(
        self, request: ChangeRequest, reply: type[M], step: Callable[[], Awaitable[SessionChange[M]]]
    ) -> M:
        """Run a step and save it once, or return the saved reply of a retried request.

        The step raises the session's version by one; a new session has version 1. A request that names no version is
        meant for the session as it is, so its step is redone if it loses a race.
        """
        tries = 1 if hasattr(request, "version") else _MAX_ATTEMPTS
        while True:
            try:
                return await self._save_once(request, reply, await step())
            except (CallError, InputError) as error:
                # A retry finds that the session has moved on, because of its own first attempt.
                if (first := await idempotency.saved_reply(self._store, request, reply)) is not None:
                    return await self._first_reply(request.course, first)
                tries -= 1
                if not (tries and isinstance(error, CallError) and error.code is StatusCode.ABORTED):
                    raise

    def expiry_job(
        self,
        end: Callable[[SessionMessage], Sequence[Publication]],
        idle_seconds: Callable[[Settings], float] = lambda settings: 3600 * settings.idle_hours,
    ) -> CleanupJob:
        """Return the cleanup job that ends idle sessions. `end` expires one and returns its events."""
        c = self._table.c

        def expire(transaction: Transaction, settings: Settings) -> bool:
            limit = transaction.now - idle_seconds(settings)
            idle = select(c.course, c.id).where(~c.finished, c.created < limit, c.changed < limit, c.format <= STEPPED)
            rows = transaction.connection.execute(idle.limit(_EXPIRY_BATCH).with_for_update(skip_locked=True)).all()
            saves = []
            for session, *_ in self._log.by_ids(transaction.connection, map(tuple, rows)):
                session.version += 1
                saves.append(_encode(SessionChange(session, session, end(session)), "", None))
            self._save_all(transaction, saves)
            return len(rows) == _EXPIRY_BATCH

        return expire

    def delete_old(self, transaction: Transaction, settings: Settings) -> bool:
        """Delete some sessions unchanged for `record_days`, or old dry runs. Return whether more may be left."""
        c, limit = self._table.c, transaction.now - DAY * settings.record_days
        old = c.finished.in_([False, True]), c.created < limit, c.changed < limit
        tried = c.learner == "", c.changed < transaction.now - DAY
        return any(
            delete_batch(transaction.connection, self._table, *due, most=_DELETION_BATCH) for due in (old, tried)
        )

    async def _save_once(self, request: ChangeRequest, kind: type[M], change: SessionChange[M]) -> M:
        """Save a change with its reply. In place of its session, the saved reply has only the id and the version."""
        shown, session = getattr(change.reply, self._noun), change.session
        if session is None:
            key = IdempotencyKey.of(request, kind, shown.learner, FORMAT)
            save = _Save(change)
        else:
            if session.version == 1 and not session.HasField("started"):
                session.started.GetCurrentTime()
            shown.id, shown.version = session.id, session.version
            key = IdempotencyKey.of(request, kind, session.learner, STEPPED)
            save = _encode(change, key.trace, self._known.get((session.course, session.id)))
        reply = idempotency.reply_or_raise(await self._save((key, save)), kind)
        if reply is not change.reply:
            return await self._first_reply(request.course, reply)
        if session is not None:
            self._show(session, shown)
        return reply

    async def _first_reply(self, course: str, saved: M) -> M:
        """Return a copy of a saved reply, with its session as it then was."""
        reply = saved.FromString(saved.SerializeToString())
        if not (shown := getattr(reply, self._noun)).course:
            session = await self._store.read(
                lambda connection: self._log.at(connection, course, shown.id, shown.version)
            )
            if session is None:
                raise self._not_found_error(course, shown.id)
            self._show(session, shown)
        return reply

    def _show(self, session: Any, shown: Any) -> None:
        shown.CopyFrom(session)
        for name in self._hidden:
            shown.ClearField(name)

    def _load_all(self, keys: list[_Key], connection: Connection) -> list[StoredSession[SessionMessage] | Exception]:
        # Folding a session's steps costs more than checking that it is still as this replica knows it.
        known, found = {key: one for key in keys if (one := self._known.get(key))}, {}
        for course, name, version, created, changed in fetch_by_keys(connection, self._heads, known):
            if (kept := known[course, name]).version == version and kept.changed == changed:
                found[course, name] = StoredSession(kept.session, created, changed, kept.base)
        others = self._log.by_ids(connection, (key for key in keys if key not in found))
        found |= {(one.session.course, one.session.id): one for one in others}
        return [found.get(key) or self._not_found_error(*key) for key in keys]

    async def _load_all_theirs(self, learners: list[_Key], *, only_open: bool) -> list[list[SessionMessage]]:
        return await self._store.read(partial(self.read_theirs, learners, only_open=only_open))

    def _copy(self, session: SessionMessage) -> SessionMessage:
        """Return a copy for a call to change, since the cache and the other calls of its batch have the original."""
        copy = self._kind()
        copy.CopyFrom(session)
        return copy

    def _save_all(self, transaction: Transaction, saves: list[_Save]) -> list[Message | Exception]:
        """Save each change whose version follows the stored one. Return replies or errors."""
        sessions = (save.change.session for save in saves)
        keys = [(session.course, session.id) for session in sessions if session is not None and session.version > 1]
        found = fetch_by_keys(transaction.connection, self._versions, keys)
        stored = {(course, name): rest for course, name, *rest in found}
        outcomes: list[Message | Exception] = []
        rows, steps, saved = {}, [], []
        for save in saves:
            change, session = save.change, save.change.session
            if session is not None:
                key = course, name = session.course, session.id
                version, created, changed = stored.get(key, (0, transaction.now, None))
                try:
                    if version != session.version - 1:
                        conflict = self._version_conflict_error(version, session.version - 1)
                        raise conflict if version else self._not_found_error(*key)
                    if change.with_save:
                        change.with_save(transaction)
                except CallError as refusal:
                    outcomes.append(refusal)
                    continue
                if save.changed not in (None, changed):
                    # After a restore, the stored version may differ from the one that this replica knew by its number.
                    save = _encode(change, save.trace, None)
                stored[key] = [version + 1, created, transaction.now]
                about = {"course": course, "id": name, "version": version + 1, "format": STEPPED}
                steps.append({**about, "step": save.step})
                times = {"created": created, "changed": transaction.now, "finished": is_finished(session)}
                rows[key] = {**about, **times, "learner": session.learner, "state": b"", "base": save.base}
                saved.append(save)
                for topic, message in change.events:
                    transaction.publish(topic, course, session.learner, message, save.trace, began=created)
            outcomes.append(change.reply)
        upsert(transaction.connection, self._table, [row for row in rows.values() if row["base"] == row["version"]])
        continued = [row for row in rows.values() if row["base"] != row["version"]]
        upsert(transaction.connection, self._table, continued, only=("version", "changed"))
        insert_all(transaction.connection, self._log.steps, steps)
        transaction.after_commit.append(partial(self._after_commit, saved, transaction.now))
        return outcomes

    def _after_commit(self, saved: list[_Save], changed: float) -> None:
        for change, _, _, base, _ in saved:
            self._remember(change.session, changed, base)
            if is_finished(change.session) and change.session.learner:
                self._on_finish(change.session)
            if change.after_save:
                change.after_save()

    def _remember(self, session: SessionMessage, changed: float, base: int | None) -> None:
        self._known.pop(key := (session.course, session.id), None)
        if not is_finished(session):
            self._known[key] = _Known(session.version, session, changed, base)
            if len(self._known) > _CACHE_SIZE:
                self._known.popitem(last=False)

    def _not_found_error(self, course: str, session_id: str) -> CallError:
        return CallError(StatusCode.NOT_FOUND, f"The course {course!r} has no {self._noun} {session_id!r}.")

    def _version_conflict_error(self, stored: int, given: int) -> CallError:
        problem = f"The {self._noun} is at version {stored}, not {given}. Get it again, and go on from there."
        return CallError(StatusCode.ABORTED, problem)


def _encode(change: SessionChange[Any], trace: str, known: _Known | None) -> _Save:
    """Return the change with its step: what differs from `known`, if that is the version before, and else all of it."""
    if not change.session.learner:
        change = SessionChange(change.reply, change.session)
    responses = [message for _, message in change.events if isinstance(message, Response)]
    if known is None or known.version != change.session.version - 1:
        return _Save(change, trace, *encode_step(change.session, responses, None, None))
    return _Save(change, trace, *encode_step(change.session, responses, known.session, known.base), known.changed)
