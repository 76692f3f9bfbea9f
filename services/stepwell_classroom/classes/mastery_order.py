"""Keeping the order by mastery up to date: events mark members as outdated, and their mastery is then read again."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from grpc import StatusCode
from sqlalchemy import Connection, bindparam, select

from stepwell.client import CallError
from stepwell.client.convert.mastery import mastery_from_rows
from stepwell.measurement.learner_state.class_mastery import mean_mastery
from stepwell.runtime.db.sql import fetch_by_keys, fetch_in_course, keyed_query, upsert
from stepwell.runtime.db.store import Transaction, now
from stepwell.runtime.jobs.signals import Signal, wait_at_most
from stepwell.runtime.messaging.topics import Event
from stepwell.v1.psychometrics_pb2 import GetMasteryRequest
from stepwell_classroom.classes.member_rows import member_rows
from stepwell_classroom.classes.rankings import rank_mastery
from stepwell_classroom.classes.tables import members, outdated
from stepwell_classroom.context import Context

_BATCH = 200
_CLAIM_SECONDS = 30
"""After this, another replica takes over from one that may have died."""
_POLL_SECONDS = 2
_o = outdated.c
_MEMBERS = keyed_query(select(members.c.course, members.c.learner), members.c.learner)
_CLAIMS = keyed_query(select(_o.learner, _o.claimed).order_by(_o.learner).with_for_update(), _o.learner)
_SET_MASTERY = members.update().filter_by(course=bindparam("c"), learner=bindparam("l"), term=bindparam("t"))


def mark_outdated(transaction: Transaction, course: str, learners: Iterable[str]) -> None:
    """Have these members' mastery read again."""
    rows = [{"course": course, "learner": one, "claimed": 0.0, "created": transaction.now} for one in sorted(learners)]
    upsert(transaction.connection, outdated, rows)


def has_outdated(connection: Connection, course: str) -> bool:
    return connection.scalar(select(_o.learner).filter_by(course=course).limit(1)) is not None


class MasteryOrder:
    """Reads the outdated members' mastery, and moves them to their places. Fire `marked` when there are new ones."""

    def __init__(self, context: Context) -> None:
        self._store, self._client = context.store, context.client
        self.marked = Signal()

    def note_changes(self, transaction: Transaction, events: Sequence[Event[Any]]) -> None:
        """Mark the members whom the events are about. One that names no learner is about all of its course's."""
        connection, about = transaction.connection, {(event.record.course, event.record.learner) for event in events}
        changed = defaultdict(set)
        for row in fetch_by_keys(connection, _MEMBERS, (pair for pair in about if pair[1])):
            changed[row.course].add(row.learner)
        for course in (course for course, learner in about if not learner):
            changed[course].update(connection.scalars(select(members.c.learner).filter_by(course=course)))
        for course, learners in sorted(changed.items()):
            mark_outdated(transaction, course, learners)
        if any(changed.values()):
            transaction.after_commit.append(self.marked.fire)

    async def run(self) -> None:
        """Work off the outdated members of all courses for ever, pausing after each batch for as long as it took."""
        while True:
            marked, start = self.marked.next(), time.monotonic()
            if course := await self._store.read(_next_course):
                with suppress(CallError):
                    await self.refresh(course)
                await asyncio.sleep(time.monotonic() - start)
            else:
                await wait_at_most(marked, _POLL_SECONDS)

    async def refresh(self, course: str, most: int = _BATCH) -> None:
        """Put up to `most` of a course's outdated members in their places."""
        claimed, learners = await self._store.write(partial(_claim, course, most))
        if not learners:
            return
        try:
            found = await self._client.get_mastery(GetMasteryRequest(course=course, learners=learners))
            means = mean_mastery(mastery_from_rows(found.rows, len(found.concepts))).tolist()
        except CallError as error:
            if error.code is not StatusCode.NOT_FOUND:
                raise
            means = [math.nan] * len(learners)
        known = {learner: None if math.isnan(mean) else mean for learner, mean in zip(learners, means, strict=True)}
        await self._store.write(partial(_save, course, claimed, known))


def _next_course(connection: Connection) -> str | None:
    unclaimed = select(_o.course).where(_o.claimed < now() - _CLAIM_SECONDS)
    course: str | None = connection.scalar(unclaimed.order_by(_o.claimed, _o.course).limit(1))
    return course


def _claim(course: str, most: int, transaction: Transaction) -> tuple[float, list[str]]:
    """Claim some outdated members. Return the time that marks the claim, and their ids."""
    free = select(_o.learner).filter_by(course=course).where(_o.claimed + 0 < transaction.now - _CLAIM_SECONDS)
    some = free.order_by(_o.learner).limit(most).with_for_update(skip_locked=True)
    learners = list(transaction.connection.scalars(some))
    theirs = outdated.update().filter_by(course=course).where(_o.learner.in_(learners))
    transaction.connection.execute(theirs.values(claimed=transaction.now))
    return transaction.now, learners


def _save(course: str, claimed: float, means: Mapping[str, float | None], transaction: Transaction) -> None:
    """Store what a claim has read. A member who was marked again meanwhile stays outdated."""
    connection = transaction.connection
    rows = member_rows(connection, course, None, means, lock=True)
    claims = {row.learner: row.claimed for row in fetch_in_course(connection, _CLAIMS, course, means)}
    # With no mark left, a later claim has already stored something newer.
    changed = [(row, means[row.learner]) for row in rows if row.learner in claims and row.mastery != means[row.learner]]
    if changed:
        values = [{"c": course, "l": row.learner, "t": row.term, "mastery": mean} for row, mean in changed]
        connection.execute(_SET_MASTERY, values)
        rank_mastery(connection, changed)
    done = [learner for learner, theirs in claims.items() if theirs == claimed]
    connection.execute(outdated.delete().filter_by(course=course).where(_o.learner.in_(done)))
