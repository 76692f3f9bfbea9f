"""Reading responses' marks as they are after corrections."""

from sqlalchemy import Connection, func, select

from stepwell.runtime.db.sql import AnyRow, fetch_in_course, keyed_query
from stepwell.runtime.transport.pagination import fetch_page
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell.v1.response_pb2 import Outcome
from stepwell_psychometrics_inference.courses import catalog
from stepwell_psychometrics_inference.response_log.ordering import SCORE
from stepwell_psychometrics_inference.tables import earlier_items, responses

_c = responses.c
_MARKS = select(
    *(_c.id, _c.learner, _c.number, _c.step, _c.reply, _c.outcome, _c.voided, _c.regraded, _c.rekeyed),
    SCORE.label("score"),
    _c.score.label("original"),
)
_BY_ID = keyed_query(_MARKS, _c.id)


def get_marks(request: psy.GetMarksRequest, connection: Connection) -> psy.GetMarksResponse:
    course = catalog.get_course(connection, request.course)
    rows = fetch_in_course(connection, _BY_ID, course.name, set(request.response_ids))
    return psy.GetMarksResponse(marks=[_mark_message(row) for row in rows], regrading=course.regrading)


def rekeyed_page(request: psy.ListRekeyedResponsesRequest, connection: Connection) -> psy.ListRekeyedResponsesResponse:
    """Return a page of an item's responses that a corrected key has given another score, and the counts of all."""
    catalog.get_course(connection, request.course)
    item = {"course": request.course, "item": request.item}
    # The responses have no index by item, so the log is read only for one that was edited.
    if connection.execute(select(earlier_items.c.until).filter_by(**item, same=True)).first() is None:
        return psy.ListRekeyedResponsesResponse()
    theirs = _c.course == request.course, _c.item == request.item, _c.regraded.is_(None), _c.rekeyed != _c.score
    counting = select(func.count().filter(_c.rekeyed > _c.score), func.count().filter(_c.rekeyed < _c.score))
    raised, lowered = connection.execute(counting.where(*theirs)).one()
    found, token = fetch_page(connection, request, _MARKS.where(*theirs), [_c.learner, _c.number], _mark_message)
    return psy.ListRekeyedResponsesResponse(marks=found, next_page_token=token, raised=raised, lowered=lowered)


def _mark_message(row: AnyRow) -> psy.ResponseMark:
    by_hand = row.regraded is not None
    return psy.ResponseMark(
        response_id=row.id,
        learner=row.learner,
        step=row.step,
        reply=row.reply,
        score=row.score,
        original_score=row.original,
        outcome=Outcome.OUTCOME_ANSWERED if by_hand else row.outcome,
        voided=row.voided,
        by_hand=by_hand,
        rekeyed=not by_hand and row.rekeyed is not None and row.rekeyed != row.original,
    )
