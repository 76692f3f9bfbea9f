"""Reading the stored responses."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import polars as pl
from sqlalchemy import Connection, bindparam, case, exists, func, select, tuple_

from stepwell.client.convert.messages import log_from, seen_item_message
from stepwell.course.log import Log
from stepwell.runtime.db.sql import AnyRow, fetch, fetch_in_course, keyed_query
from stepwell.v1.psychometrics_pb2 import StreamLogRequest
from stepwell.v1.response_pb2 import Outcome, Response, SeenItem
from stepwell_psychometrics_inference.response_log.ordering import IN_ORDER, SCORE, TIME
from stepwell_psychometrics_inference.tables import earlier_items, responses

_PAGE = 2_000
_MAX_OPTION_LENGTH = 500
_MAX_OPTIONS = 40
_c = responses.c

_ANSWER = select(_c.learner, _c.item, _c.step, _c.assisted, _c.trial).order_by(_c.learner, *IN_ORDER)
# A regrade gives a score even to what was not answered.
_MARK = SCORE.label("score"), func.coalesce(_c.regraded * 0 + Outcome.OUTCOME_ANSWERED, _c.outcome).label("outcome")

COUNTED_RESPONSES = _ANSWER.add_columns(TIME.label("time"), *_MARK).where(_c.voided.is_not(True))
"""The responses that count, with corrections applied, in each learner's order."""

_UNMARKED = _ANSWER.add_columns(_c.course, _c.time, _c.id, _c.origin, _c.reply, _c.revision, _c.received, *IN_ORDER)
_AS_SENT = _UNMARKED.add_columns(_c.score, _c.outcome)
ALL_RESPONSES = _UNMARKED.add_columns(*_MARK)
"""All responses, the voided too, with the columns that `response_message` needs, and `IN_ORDER`."""

_LAST_SEEN = func.max(func.coalesce(TIME, _c.received))
_SEEN = keyed_query(
    select(_c.learner, _c.item, _LAST_SEEN).group_by(_c.learner, _c.item).order_by(_LAST_SEEN, func.max(_c.number)),
    _c.learner,
)
_LATEST = (
    COUNTED_RESPONSES.where(_c.course == bindparam("course"), _c.learner == bindparam("learner"))
    .order_by(None)
    .order_by(*(column.desc() for column in IN_ORDER))
    .limit(bindparam("most"))
)

_e = earlier_items.c
_IS_TO_AN_OLD_QUESTION = exists().where(_e.course == _c.course, _e.item == _c.item, _e.until > _c.revision, ~_e.same)

COUNTED_SCHEMA = pl.Schema(
    {
        **dict.fromkeys(("learner", "item"), pl.String),
        "step": pl.Int32,
        **dict.fromkeys(("assisted", "trial"), pl.Boolean),
        **dict.fromkeys(("time", "score", "outcome"), pl.Float64),
    }
)
"""The types of the columns of `COUNTED_RESPONSES`."""
_SCHEMA = pl.Schema([*COUNTED_SCHEMA.items(), ("reply", pl.String)])


def course_log(connection: Connection, course: str, learner: str | None = None) -> Log:
    """Return the log that fits and abilities use: responses that are not voided, to the items' present questions.

    Replies are kept only as far as they may be options, so that typed answers cannot fill the memory.
    """
    reply = case((func.length(_c.reply).between(1, _MAX_OPTION_LENGTH), _c.reply))
    query = COUNTED_RESPONSES.add_columns(reply).where(_c.course == course, ~_IS_TO_AN_OLD_QUESTION)
    if learner is not None:
        query = query.where(_c.learner == learner)
    pages = connection.execute(query.execution_options(yield_per=_PAGE)).partitions()
    options: defaultdict[str, set[str]] = defaultdict(set)
    text = pl.Categorical(pl.Categories.random())

    def frame(page: Sequence[AnyRow]) -> pl.DataFrame:
        columns: dict[str, Sequence[Any]] = dict(zip(_SCHEMA, zip(*page, strict=True), strict=False))
        if page and any(replies := columns["reply"]):
            pairs = zip(replies, columns["item"], strict=True)
            columns["reply"] = [reply and _option(reply, options[item]) for reply, item in pairs]
        return pl.DataFrame(columns or None, _SCHEMA).cast({"reply": text})

    return log_from(pl.concat([frame([]), *map(frame, pages)], rechunk=True))


def _option(reply: str, known: set[str]) -> str | None:
    """Return the reply if it is among the first distinct ones to its item, and add it to `known`."""
    if len(known) < _MAX_OPTIONS:
        known.add(reply)
    return reply if reply in known else None


def items_seen(connection: Connection, course: str, learners: Collection[str]) -> dict[str, list[SeenItem]]:
    """Return each item that each learner has met, the longest unseen first. An untimed response is dated on arrival."""
    seen: dict[str, list[SeenItem]] = {learner: [] for learner in learners}
    for learner, item, time in fetch_in_course(connection, _SEEN, course, learners):
        seen[learner].append(seen_item_message(item, time))
    return seen


def latest_responses(connection: Connection, course: str, learner: str, most: int) -> Sequence[AnyRow]:
    """Return the learner's last responses that are not voided, in order."""
    return fetch(connection, _LATEST, course=course, learner=learner, most=most)[::-1]


def page_after(
    connection: Connection, request: StreamLogRequest, place: tuple[Any, ...]
) -> tuple[list[Response], tuple[Any, ...]]:
    """Return the page of responses after a sort position, or the first for (), and the position of its end."""
    query = _AS_SENT if request.as_sent else ALL_RESPONSES.where(_c.voided.is_not(True))
    query = query.where(_c.course == request.course)
    if request.learners:
        query = query.where(_c.learner.in_([who for who in request.learners if not place or who >= place[0]]))
    if request.current_questions:
        query = query.where(~_IS_TO_AN_OLD_QUESTION)
    if place:
        query = query.where(_c.learner >= place[0], tuple_(_c.learner, *IN_ORDER) > place)
    rows = connection.execute(query.limit(_PAGE)).all()
    return [response_message(row) for row in rows], (rows[-1].learner, *sort_position(rows[-1])) if rows else place


def sort_position(row: AnyRow) -> tuple[Any, ...]:
    """Return the values of `IN_ORDER` in a row of `ALL_RESPONSES`."""
    return tuple(getattr(row, column.name) for column in IN_ORDER)


def response_message(row: AnyRow) -> Response:
    fields = ("id", "course", "learner", "item", "score", "origin", "reply", "step", "revision", "assisted", "trial")
    response = Response(**{name: getattr(row, name) for name in fields})
    response.outcome = Outcome.ValueType(int(row.outcome))
    response.received.FromMicroseconds(round(row.received * 1e6))
    if row.time is not None:
        response.time.FromMicroseconds(round(row.time * 1e6))
    return response
