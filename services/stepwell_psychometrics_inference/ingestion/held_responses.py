"""Responses to items that a course lacks. They are held, and recorded once it has the item."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from sqlalchemy import Connection, func, select

from stepwell.client import CallError
from stepwell.client.convert.messages import set_time
from stepwell.limits import PAGE_SIZE
from stepwell.runtime.db.formats import FORMAT, decode_message
from stepwell.runtime.db.sql import fetch_in_course, insert_missing, keyed_query
from stepwell.runtime.db.store import Store, Transaction
from stepwell.runtime.erasure import lock_courses
from stepwell.runtime.jobs.signals import Signal, wait_at_most
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell.v1.response_pb2 import Response
from stepwell.v1.statistics_pb2 import HeldItem
from stepwell_psychometrics_inference.courses.catalog import CourseCatalog
from stepwell_psychometrics_inference.ingestion.incoming import Incoming
from stepwell_psychometrics_inference.ingestion.origins import ArrivalRoute
from stepwell_psychometrics_inference.ingestion.recording import (
    ID_TAKEN,
    BatchArrival,
    ResponseRefusal,
    record_batch,
)
from stepwell_psychometrics_inference.ingestion.site_accounts import resolve_learners
from stepwell_psychometrics_inference.tables import courses, held

logger = logging.getLogger(__name__)

_PART = 250
_POLL_SECONDS = 60
_c = held.c
_BY_ID = keyed_query(select(held), _c.id)
_WAITING = select(_c.course, _c.item, courses.c.revision).join(courses, courses.c.name == _c.course).distinct()


def hold_refused(
    transaction: Transaction, request: psy.RecordResponsesRequest, reply: psy.RecordResponsesResponse
) -> None:
    """Hold the responses that `reply` refuses for their unknown items, and move them to its `held`."""
    course, now = request.course, transaction.now
    unknown = [one for one in reply.refused if one.cause == psy.REFUSAL_CAUSE_UNKNOWN_ITEM]
    given = [Incoming(request.responses[one.index], course, 0, ArrivalRoute.CALL, now, "", 0) for one in unknown]
    if on_sites := [one for one in given if one.site]:
        for one, learner in zip(on_sites, resolve_learners(transaction, course, on_sites), strict=True):
            one.learner = learner
    stored = fetch_in_course(transaction.connection, _BY_ID, course, [one.id for one in given])
    first = {row.id: _answer_of(decode_message(Response, row.format, row.response)) for row in stored}
    rows = []
    for place, (refusal, one) in enumerate(zip(unknown, given, strict=True)):
        if first.setdefault(one.id, _answer_of(one.message)) != _answer_of(one.message):
            refusal.cause, refusal.reason = ID_TAKEN
            continue
        # A microsecond each keeps the order of those that have no time.
        row = {"course": course, "id": one.id, "item": one.item, "created": now - (len(given) - place) / 1e6}
        rows.append(row | {"learner": one.learner, "format": FORMAT, "response": one.message.SerializeToString()})
        reply.held.append(refusal.index)
    insert_missing(transaction.connection, held, rows)
    others = [one for one in reply.refused if one.cause != psy.REFUSAL_CAUSE_UNKNOWN_ITEM]
    reply.ClearField("refused")
    reply.refused.extend(others)


def _answer_of(response: Response) -> tuple[object, ...]:
    return response.learner, response.item, response.step, response.score


def held_items(course: str, connection: Connection) -> list[HeldItem]:
    """Return the items that responses are held for, those with the most first."""
    counts = select(_c.item, func.count()).filter_by(course=course).group_by(_c.item)
    rows = connection.execute(counts.order_by(func.count().desc(), _c.item).limit(PAGE_SIZE))
    return [HeldItem(id=item, responses=count) for item, count in rows]


class HeldResponses:
    """Records held responses when their items have come. Fire `changed` when a course has new content."""

    def __init__(self, store: Store, catalog: CourseCatalog) -> None:
        self.changed = Signal()
        self._store = store
        self._catalog = catalog

    async def serve(self) -> None:
        lacking: set[tuple[str, str, int]] = set()
        while True:
            changed = self.changed.next()
            rows = await self._store.read(lambda connection: connection.execute(_WAITING).all())
            waiting = {(row.course, row.item, row.revision) for row in rows}
            unchecked: defaultdict[str, list[str]] = defaultdict(list)
            for course, item, _ in waiting - lacking:
                unchecked[course].append(item)
            for course, items in unchecked.items():
                while known := await self._store.write_in_turn(partial(self._release, course, items)):
                    waiting -= {one for one in waiting if one[0] == course and one[1] in known}
            lacking = waiting
            await wait_at_most(changed, _POLL_SECONDS)

    def _release(self, course: str, items: Sequence[str], transaction: Transaction) -> set[str]:
        """Record some of the responses to those of the items that the course now has. Return their items."""
        connection = transaction.connection
        lock_courses(transaction, [course])
        try:
            measured = self._catalog.current(connection, course)
        except CallError:
            return set()
        known = [item for item in items if item in measured.model.content.item_index]
        due = select(held).where(_c.course == course, _c.item.in_(known)).order_by(_c.learner, _c.created)
        if not (rows := connection.execute(due.limit(_PART).with_for_update(skip_locked=True)).all()):
            return set()
        responses = [decode_message(Response, row.format, row.response) for row in rows]
        for row, response in zip(rows, responses, strict=True):
            # The course may have been loaded from an archive under another name.
            response.course = course
            if not response.HasField("time"):
                set_time(response.time, row.created)
        batch = [(response, "", 0.0) for response in responses]
        outcomes = record_batch(transaction, measured, batch, BatchArrival(ArrivalRoute.CALL))
        if refused := sum(isinstance(outcome, ResponseRefusal) for outcome in outcomes):
            logger.warning("%d held responses of %r were refused: their ids were taken meanwhile", refused, course)
        connection.execute(held.delete().where(_c.course == course, _c.id.in_([row.id for row in rows])))
        transaction.after_commit.append(partial(self._catalog.new_responses.update, {course: len(rows)}))
        return {row.item for row in rows}
