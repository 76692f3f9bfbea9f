"""Telling the other services of the changes to a log that no `mastery` event reports."""

from collections.abc import Iterable

from stepwell.runtime.db.store import Transaction
from stepwell.runtime.messaging.topics import LOG_CHANGES
from stepwell.v1.events_pb2 import LogChanged


def announce_change(transaction: Transaction, course: str, learners: Iterable[str] = ("",)) -> None:
    """Publish that these learners' responses have changed, or by default, that anybody's may have."""
    for learner in sorted(set(learners)):
        transaction.publish(LOG_CHANGES, course, learner, LogChanged(course=course, learner=learner))
