"""Telling the other services of the changes to a log that no `mastery` event reports."""

from collections import defaultdict
from collections.abc import Iterable

from sqlalchemy import select

from stepwell.runtime.db.sql import fetch_in_course, keyed_query
from stepwell.runtime.db.store import Transaction
from stepwell.runtime.messaging.topics import CORRECTIONS
from stepwell.v1.events_pb2 import MarksCorrected
from stepwell.v1.response_pb2 import Origin
from stepwell_psychometrics_inference.tables import responses

_ORIGINS = keyed_query(select(responses.c.id, responses.c.learner, responses.c.origin), responses.c.id)


def announce_change(transaction: Transaction, course: str, learners: Iterable[str] = ("",)) -> None:
    """Publish that these learners' mastery may have changed, or by default, that anybody's may have."""
    for learner in sorted(set(learners)):
        transaction.publish(CORRECTIONS, course, learner, MarksCorrected(course=course, learner=learner))


def announce_corrections(transaction: Transaction, course: str, ids: Iterable[str]) -> None:
    """Publish that these stored responses have changed, as far as they were given in tests."""
    by_learner: defaultdict[str, list[str]] = defaultdict(list)
    for row in fetch_in_course(transaction.connection, _ORIGINS, course, set(ids)):
        if row.origin == Origin.ORIGIN_TEST:
            by_learner[row.learner].append(row.id)
    for learner, theirs in by_learner.items():
        event = MarksCorrected(course=course, learner=learner, response_ids=theirs)
        transaction.publish(CORRECTIONS, course, learner, event)
