"""What a learner has seen: in their log, their other tests, practice and dialogues, before a test and during it."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Iterable, Sequence
from dataclasses import replace
from typing import TypeAlias

from grpc import StatusCode
from sqlalchemy import Connection, select

from stepwell.client import CallError, Client
from stepwell.runtime.db.batching import Batcher
from stepwell.runtime.db.sql import delete_batch, fetch_by_keys, keyed_query, upsert
from stepwell.runtime.db.store import Store, Transaction
from stepwell.runtime.jobs.cleanup import DAY
from stepwell.runtime.observability import metrics
from stepwell.runtime.sessions.session_store import SessionStore
from stepwell.runtime.settings import Settings
from stepwell.runtime.transport.rpc import wait_timeout
from stepwell.v1 import cat_pb2 as cat
from stepwell.v1.paths_pb2 import GuardPathsRequest, GuardPathsResponse
from stepwell.v1.psychometrics_pb2 import GetLearnerRequest, GetLearnerResponse
from stepwell.v1.tutor_pb2 import GuardDialoguesRequest, GuardDialoguesResponse
from stepwell_cat_selector.session import CatSession
from stepwell_cat_selector.tables import shown

logger = logging.getLogger(__name__)

_SeenTimes: TypeAlias = dict[str, float]
"""When each item was last seen."""
_SeenReply: TypeAlias = GetLearnerResponse | GuardPathsResponse | GuardDialoguesResponse

_ASK_SECONDS = 3.0
_MAX_NOTICE_ITEMS = 2_000
"""A notice with more items would be too large an event, so it stands for them all."""
_JUST_NOW = 2**20
_CLOCK_SKEW_SECONDS = 5
_SHOWN = keyed_query(select(shown), shown.c.learner)


class SeenItems:
    def __init__(self, store: Store, client: Client, tests: SessionStore[cat.Test]) -> None:
        self._client = client
        self._tests = tests
        self._stale = metrics.STALE_REPLIES.labels(store.service)
        self._shown: Batcher[tuple[str, str], _SeenTimes] = Batcher(
            lambda learners: store.read(lambda connection: _shown_to(connection, learners))
        )

    async def load_at_start(self, session: CatSession, others: Sequence[cat.Test]) -> CatSession:
        """Note in a test what its learner has seen, and tell practice and the tutor that the test is about to open.

        A test starts without a service that is down, unless it must leave out what is in the learner's log.
        """
        if not session.test.learner:
            return session
        test, client, within = session.test, self._client, min(wait_timeout() / 2, _ASK_SECONDS)
        asking = GetLearnerRequest(course=test.course, learner=test.learner, mastery_only=True, list_seen=True)
        in_log, announced = client.get_learner(asking, within=within), open_notice(session)
        in_paths = client.guard_paths(GuardPathsRequest(course=test.course, notice=announced), within=within)
        in_tutor = client.guard_dialogues(GuardDialoguesRequest(course=test.course, notice=announced), within=within)
        *told, meanwhile = await asyncio.gather(
            self._fetch(in_log, is_needed=test.settings.exclude_seen),
            self._fetch(in_paths),
            self._fetch(in_tutor),
            self._shown((test.course, test.learner)),
        )
        times = _latest([*told, meanwhile, *map(_asked_in, others)])
        if test.settings.exclude_seen:
            test.seen[:] = sorted(times)
        ranks = {time: rank for rank, time in enumerate(sorted(set(times.values())), 1)}
        _remember(session, {item: ranks[time] for item, time in times.items()})
        return replace(session, open_elsewhere=open_items(others))

    async def refresh(self, session: CatSession) -> CatSession:
        """Note in an open test what its learner has been shown elsewhere since it started. That is seldom anything."""
        test = session.test
        since = test.started.ToMicroseconds() / 1e6 - _CLOCK_SKEW_SECONDS
        lately = {item for item, time in (await self._shown((test.course, test.learner))).items() if time >= since}
        if not lately:
            return session
        others = [other for other in await self._tests.of_learner(test.course, test.learner) if other.id != test.id]
        met, index = set(test.memory.met), session.engine.model.content.item_index
        lately |= {item for other in others for item in _asked_in(other) if index.get(item) not in met}
        _remember(session, dict.fromkeys(lately, _JUST_NOW))
        return replace(session, open_elsewhere=open_items(others))

    async def _fetch(self, call: Awaitable[_SeenReply], *, is_needed: bool = False) -> _SeenTimes:
        try:
            return {one.item: one.time.ToMicroseconds() / 1e6 for one in (await call).seen}
        except CallError as error:
            if is_needed or not (error.is_passing or error.code is StatusCode.UNIMPLEMENTED):
                raise
            logger.debug("A test starts without all that its learner has seen: %s", error)
            self._stale.inc()
        return {}


def open_notice(session: CatSession) -> cat.TestNotice:
    """Return the notice that tells other services of an open test, and of the items that it might ask."""
    test, pool = session.test, session.constraints.pool
    is_narrow = pool.sum() <= _MAX_NOTICE_ITEMS and (session.engine.model.active & ~pool).any()
    items = session.pool if is_narrow else None
    return cat.TestNotice(course=test.course, learner=test.learner, test_id=test.id, items=items)


def open_items(tests: Iterable[cat.Test]) -> frozenset[str]:
    return frozenset(test.question.item for test in tests if not test.stop_reason)


def record_shown(transaction: Transaction, course: str, learner: str, items: Iterable[str]) -> None:
    """Store that the learner was shown these items elsewhere. Their open tests read this at each step."""
    about = {"course": course, "learner": learner, "created": transaction.now, "time": transaction.now}
    upsert(transaction.connection, shown, [about | {"item": item} for item in sorted(set(items))])


def delete_old_shown(transaction: Transaction, settings: Settings) -> bool:
    return delete_batch(transaction.connection, shown, shown.c.time < transaction.now - DAY * settings.keep_days)


def _shown_to(connection: Connection, learners: list[tuple[str, str]]) -> list[_SeenTimes]:
    found: defaultdict[tuple[str, str], _SeenTimes] = defaultdict(dict)
    for row in fetch_by_keys(connection, _SHOWN, learners):
        found[row.course, row.learner][row.item] = row.time
    return [found[who] for who in learners]


def _asked_in(test: cat.Test) -> _SeenTimes:
    """Return a test's items, dated from its start. They include those unanswered, or not yet in the log."""
    items = [*(asked.item for asked in test.asked), test.question.item or test.abandoned]
    return {item: (test.started.ToMicroseconds() + place) / 1e6 for place, item in enumerate(items) if item}


def _latest(sources: Iterable[_SeenTimes]) -> _SeenTimes:
    latest: _SeenTimes = {}
    for source in sources:
        latest |= {item: max(time, latest.get(item, time)) for item, time in source.items()}
    return latest


def _remember(session: CatSession, ranks: dict[str, int]) -> None:
    memory, index = session.test.memory, session.engine.model.content.item_index
    met = dict(zip(memory.met, memory.recency, strict=True))
    met |= {index[item]: rank for item, rank in ranks.items() if item in index}
    memory.met[:], memory.recency[:] = list(met), list(met.values())
