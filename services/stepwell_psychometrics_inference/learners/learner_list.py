"""Listing a course's learners, a page at a time, by id or by one of their figures."""

import asyncio
import time
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from sqlalchemy import ColumnElement, Connection, func, select

from stepwell.errors import InputError
from stepwell.limits import BATCH, check_id, check_range
from stepwell.measurement.learner_state.times import log_time
from stepwell.runtime.db.store import Store
from stepwell.runtime.transport.pagination import contains_text, fetch_page, has_prefix
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell.v1.course_pb2 import Ability
from stepwell_psychometrics_inference.courses.catalog import CourseCatalog, MeasuredCourse, get_course
from stepwell_psychometrics_inference.learners import summaries
from stepwell_psychometrics_inference.tables import RESPONSE_COUNT, learners
from stepwell_psychometrics_inference.tables import summaries as stored

_LEARNERS_PER_READ = 1_000
_LOWEST = -1e300
_STORED_KEYS = {
    psy.LEARNER_ORDER_ABILITY: stored.c.theta,
    psy.LEARNER_ORDER_MASTERY: stored.c.mastery,
    psy.LEARNER_ORDER_LAST_RESPONSE: stored.c.time,
}
_l = learners.c


class LearnerList:
    def __init__(self, store: Store, catalog: CourseCatalog) -> None:
        self._store = store
        self._catalog = catalog
        self._turns = WeakValueDictionary[str, asyncio.Lock]()

    async def page(self, request: psy.ListLearnersRequest, seconds: float) -> psy.ListLearnersResponse:
        """Return a page, after up to `seconds` of work on the stored figures that its order needs."""
        if request.order not in psy.LearnerOrder.values():
            raise InputError("The order is not one that this release knows.")
        check_range("number of ids in also_found", len(request.also_found), 0, BATCH)
        for learner in request.also_found:
            check_id("learner", learner)
        unsorted = await self._refresh(request, time.monotonic() + seconds) if request.order in _STORED_KEYS else 0
        reply = await self._store.database.read(partial(self._read_page, request), apart=True)
        reply.unsorted = unsorted
        return reply

    async def _refresh(self, request: psy.ListLearnersRequest, deadline: float) -> int:
        """Bring the listed learners' stored figures up to date. Return how many were left at the deadline."""
        read = partial(self._store.database.read, apart=True)
        async with self._turns.setdefault(request.course, asyncio.Lock()):
            measured, due = await read(partial(self._out_of_date, request))
            for start in range(0, len(due), _LEARNERS_PER_READ):
                if start and time.monotonic() > deadline:
                    return len(due) - start
                rows = await read(partial(summaries.summary_rows, measured, due[start : start + _LEARNERS_PER_READ]))
                await self._store.write_in_turn(partial(summaries.store_summaries, request.course, rows))
        return 0

    def _out_of_date(
        self, request: psy.ListLearnersRequest, connection: Connection
    ) -> tuple[MeasuredCourse, list[str]]:
        measured = self._catalog.current(connection, request.course)
        query = select(_l.learner).select_from(summaries.WITH_SUMMARIES).where(*_listed(connection, request))
        return measured, sorted(connection.scalars(query.where(summaries.is_out_of_date(connection, measured))))

    def _read_page(self, request: psy.ListLearnersRequest, connection: Connection) -> psy.ListLearnersResponse:
        get_course(connection, request.course)
        count = RESPONSE_COUNT.label("count_of_responses")
        query = select(_l.learner, count).where(*_listed(connection, request))
        order: list[Any] = [count] if request.order == psy.LEARNER_ORDER_RESPONSES else []
        if request.order in _STORED_KEYS:
            order = [func.coalesce(_STORED_KEYS[request.order], _LOWEST).label("figure")]
            query = query.add_columns(*order).select_from(summaries.WITH_SUMMARIES)
        found, token = fetch_page(
            connection,
            request,
            query,
            [*order, _l.learner],
            lambda row: psy.LearnerSummary(id=row.learner, responses=row.count_of_responses),
            descending=request.descending,
        )
        by_id = {one.id: one for one in found}
        for learner, last in summaries.last_times(connection, request.course, by_id).items():
            if last is not None:
                by_id[learner].last_response_time.FromMicroseconds(round(last * 1e6))
                by_id[learner].MergeFrom(psy.LearnerSummary(last_log_time=log_time(last)))
        if request.estimates or request.order in (psy.LEARNER_ORDER_ABILITY, psy.LEARNER_ORDER_MASTERY):
            measured = self._catalog.current(connection, request.course)
            for learner, (theta, se, mastery, mastered) in summaries.figures_of(connection, measured, by_id).items():
                ability = Ability(theta=theta, se=se, uncalibrated=measured.course.uncalibrated)
                by_id[learner].MergeFrom(
                    psy.LearnerSummary(ability=ability, mastery=mastery, concepts_mastered=mastered)
                )
        return psy.ListLearnersResponse(learners=found, next_page_token=token)


def _listed(connection: Connection, request: psy.ListLearnersRequest) -> list[ColumnElement[bool]]:
    """Return the conditions that a learner is in the list."""
    conditions = [_l.course == request.course, RESPONSE_COUNT > 0, has_prefix(_l.learner, request.prefix)]
    if request.search:
        conditions.append(contains_text(connection, _l.learner, request.search) | _l.learner.in_(request.also_found[:]))
    return conditions
