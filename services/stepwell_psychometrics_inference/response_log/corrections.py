"""Changing stored responses: voiding and regrading them, and correcting them from an import."""

from collections.abc import Iterable, Sequence

from grpc import StatusCode
from sqlalchemy import ColumnElement, case, func, select

from stepwell.client import CallError
from stepwell.runtime.db.sql import AnyRow, Values, fetch_by_keys, insert_all, keyed_query
from stepwell.runtime.db.store import Transaction
from stepwell.v1.response_pb2 import Origin
from stepwell_psychometrics_inference.ingestion.duplicates import find_by_ids
from stepwell_psychometrics_inference.ingestion.incoming import Incoming
from stepwell_psychometrics_inference.learners.states import invalidate_states
from stepwell_psychometrics_inference.response_log import journal
from stepwell_psychometrics_inference.response_log.announcing import announce_change, announce_corrections
from stepwell_psychometrics_inference.response_log.ordering import IS_STAMPED
from stepwell_psychometrics_inference.tables import MARK, earlier_marks, responses

_c = responses.c
# A row of 0.1.0 has no flag. It is surely live only if its time is the one that the server gave it on arrival.
_IS_LIVE = func.coalesce(~_c.history, IS_STAMPED)


def correct_response(transaction: Transaction, course: str, response_id: str, **correction: bool | float) -> None:
    """Set `voided` or `regraded` on one response. Raise NOT_FOUND."""
    if not (found := find_by_ids(transaction.connection, course, [response_id])):
        raise CallError(StatusCode.NOT_FOUND, f"The course {course!r} has no response {response_id!r}.")
    update_responses(transaction, course, list(found.values()), correction)


def void_responses(transaction: Transaction, course: str, ids: Iterable[str], *, live_only: bool) -> int:
    """Void those of the responses that a platform sent, and return their number. Answers in sessions stay."""
    found = list(find_by_ids(transaction.connection, course, ids).values())
    allowed = [_c.origin == Origin.ORIGIN_PLATFORM, *([_IS_LIVE] if live_only else [])]
    named = select(_c.id, _c.learner).where(_c.course == course, _c.id.in_([row.id for row in found]), *allowed)
    if voidable := transaction.connection.execute(named).all():
        update_responses(transaction, course, voidable, {"voided": True})
    return len(voidable)


def update_responses(transaction: Transaction, course: str, rows: Sequence[AnyRow], values: Values) -> None:
    """Give stored responses the same new values."""
    invalidate_states(transaction.connection, course, {row.learner for row in rows})
    announce_change(transaction, course, (row.learner for row in rows))
    ids = [row.id for row in rows]
    update = responses.update().where(_c.course == course, _c.id.in_(ids))
    transaction.connection.execute(update.values({**values, "changed": next_changed_time(transaction)}))
    journal.publish_stored(transaction, course, ids)
    announce_corrections(transaction, course, ids)


_MARKS = keyed_query(select(_c.id, _c.learner, _c.changed, *(_c[name] for name in MARK)), _c.id)


def replace_marks(transaction: Transaction, course: str, corrected: Sequence[Incoming], import_id: str) -> None:
    """Give stored responses the marks that an import has for them. Their earlier marks are kept, for its undoing."""
    connection, given = transaction.connection, {response.id: response for response in corrected}
    invalidate_states(connection, course, {response.learner for response in corrected})
    announce_change(transaction, course)
    earlier = []
    for row in fetch_by_keys(connection, _MARKS, ((course, id_) for id_ in given)):
        new, until = given[row.id], max(transaction.now, (row.changed or 0) + 1e-6)
        about = {"course": course, "id": row.id, "until": until, "import_id": import_id, "learner": row.learner}
        earlier.append(about | {name: getattr(row, name) for name in MARK})
        mark = {"score": new.score, "outcome": new.outcome, "assisted": new.assisted, "reply": new.reply or row.reply}
        update = responses.update().filter_by(course=course, id=row.id)
        connection.execute(update.values(**mark, regraded=None, rekeyed=None, changed=until))
    insert_all(connection, earlier_marks, earlier)
    journal.publish_stored(transaction, course, given)
    announce_corrections(transaction, course, given)


def next_changed_time(transaction: Transaction) -> ColumnElement[float]:
    """Return the new value of `changed`. It rises even where this replica's clock is behind the last change."""
    return case((_c.changed >= transaction.now, _c.changed + 1e-6), else_=transaction.now)
