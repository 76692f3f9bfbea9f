"""Reads a learner's mastery from psychometrics-inference or, when that is down, from a copy of its events."""

from collections.abc import Sequence

from sqlalchemy import select

from stepwell.client import CallError, Client
from stepwell.limits import AFTER_IDS
from stepwell.runtime.db.sql import AnyRow, upsert
from stepwell.runtime.db.store import Store, Transaction
from stepwell.runtime.messaging.topics import Event
from stepwell.v1.course_pb2 import Mastery
from stepwell.v1.events_pb2 import ResponseTraced
from stepwell.v1.paths_pb2 import Path
from stepwell.v1.psychometrics_pb2 import GetLearnerRequest, GetLearnerResponse, TraceAnswersRequest
from stepwell.v1.response_pb2 import Response
from stepwell_path_recommender.tables import mastery


def store_mastery(transaction: Transaction, events: Sequence[Event[ResponseTraced]]) -> None:
    """Store each concept's latest mastery from these events."""
    latest = {
        (event.record.course, event.record.learner, entry.concept): (event, entry)
        for event in sorted(events, key=lambda event: event.message.number)
        for entry in event.message.mastery
    }
    upsert(transaction.connection, mastery, [_row(*latest[key]) for key in sorted(latest)], if_greater="number")


def _row(event: Event[ResponseTraced], entry: Mastery) -> dict[str, object]:
    is_earned = entry.HasField("chance")
    return {
        "course": event.record.course,
        "learner": event.record.learner,
        "concept": entry.concept,
        "number": event.message.number,
        "created": event.record.began,
        "value": entry.chance if is_earned else entry.value,
        "earned": entry.value if is_earned else None,
        "answers": entry.answers if is_earned else None,
        "review_time": entry.review_time.ToMicroseconds() / 1e6 if entry.HasField("review_time") else None,
    }


def _entry(row: AnyRow) -> Mastery:
    entry = Mastery(concept=row.concept, value=row.earned, answers=row.answers, chance=row.value)
    if row.review_time is not None:
        entry.review_time.FromMicroseconds(round(row.review_time * 1e6))
    return entry


class MasteryReader:
    def __init__(self, store: Store, client: Client) -> None:
        self._store = store
        self._client = client

    async def read(self, path: Path, within: float, after: Sequence[str] = (), recent: int = 0) -> GetLearnerResponse:
        """Return the learner as of the path's last response and those that `after` names, or else marked `stale`."""
        if not path.learner:
            return await self._of_dry_run(path, within)
        after = [*after, path.last_response_id][-AFTER_IDS:] if path.done else after
        request = GetLearnerRequest(
            course=path.course, learner=path.learner, after=after, mastery_only=True, recent=recent
        )
        if path.settings.HasField("only_tests"):
            request.only_tests.CopyFrom(path.settings.only_tests)
        try:
            return await self._client.get_learner(request, within=within)
        except CallError as error:
            # The events have every test in them.
            if not error.is_passing or request.HasField("only_tests"):
                raise
        return await self._from_events(path)

    async def _of_dry_run(self, path: Path, within: float) -> GetLearnerResponse:
        """Return a learner who has given this path's answers, and no others."""
        answers = [Response(item=done.item, score=done.score) for done in path.done if done.HasField("score")]
        traced = await self._client.trace_answers(
            TraceAnswersRequest(course=path.course, answers=answers), within=within
        )
        return GetLearnerResponse(mastery=traced.mastery, model=traced.model, version=len(path.done), recent=answers)

    async def _from_events(self, path: Path) -> GetLearnerResponse:
        """Return the path's own copy of the mastery, with the changes that events have brought since."""
        theirs = select(mastery).filter_by(course=path.course, learner=path.learner)
        newer = theirs.where(mastery.c.number > path.mastery_responses)
        heard = await self._store.read(lambda connection: connection.execute(newer).all())
        known = {entry.concept: entry for entry in path.mastery} | {row.concept: _entry(row) for row in heard}
        return GetLearnerResponse(
            mastery=known.values(),
            version=max((row.number for row in heard), default=path.mastery_responses),
            model=path.memory.opening.model,
            stale=True,
        )
