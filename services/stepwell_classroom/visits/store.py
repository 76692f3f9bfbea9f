"""Opening and ending visits."""

import secrets

from stepwell.limits import SIGNED_IN_SECONDS
from stepwell.runtime.db.formats import FORMAT
from stepwell.runtime.db.store import Transaction
from stepwell.runtime.transport.api_keys import hash_secret
from stepwell.v1.visits_pb2 import Visit
from stepwell_classroom.visits.tables import visits


def open_visit(transaction: Transaction, visit: Visit) -> str:
    """Store a visit, with its time of expiry, and return its token."""
    token = secrets.token_urlsafe(24)
    visit.expires.FromSeconds(int(transaction.now) + SIGNED_IN_SECONDS)
    row = {"course": visit.course, "learner": visit.learner, "format": FORMAT, "visit": visit.SerializeToString()}
    transaction.connection.execute(visits.insert().values(digest=hash_secret(token), created=transaction.now, **row))
    return token


def end_visits(transaction: Transaction, course: str, learner: str) -> None:
    """End a learner's visits to a course, or with the learner "", those of its teachers."""
    transaction.connection.execute(visits.delete().filter_by(course=course, learner=learner))
