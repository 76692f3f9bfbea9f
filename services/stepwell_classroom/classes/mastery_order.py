"""Keeping the order by mastery up to date."""

from collections.abc import Iterable

from stepwell.runtime.db.sql import upsert
from stepwell.runtime.db.store import Transaction
from stepwell_classroom.classes.tables import outdated


def mark_outdated(transaction: Transaction, course: str, learners: Iterable[str]) -> None:
    """Have these members' mastery read again."""
    rows = [{"course": course, "learner": one, "claimed": 0.0, "created": transaction.now} for one in sorted(learners)]
    upsert(transaction.connection, outdated, rows)
