"""Converting content, models and logs to protobuf messages and back."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from google.protobuf.timestamp_pb2 import Timestamp

from stepwell.client.convert.questions import hint_message, marking_message, question_from, step_from, step_message
from stepwell.course.accounts import account_name
from stepwell.course.content import Content
from stepwell.course.items import Item, Parameters, Threshold
from stepwell.course.log import Log
from stepwell.errors import InputError
from stepwell.v1 import course_pb2
from stepwell.v1.psychometrics_pb2 import RecordResponsesRequest
from stepwell.v1.response_pb2 import ORIGIN_PLATFORM, OUTCOME_ANSWERED, Origin, Response, SeenItem

if TYPE_CHECKING:
    # These load SciPy and the compiler of kernels, which reading an upload and most commands can do without.
    from stepwell.measurement.course_model import CourseModel
    from stepwell.measurement.irt import ItemParameters

# The years 1 and 9999, between which a Timestamp must lie.
_EARLIEST, _LATEST = -62_135_596_800, 253_402_300_799
_ORIGINS = {name.removeprefix("ORIGIN_").lower(): number for name, number in Origin.items() if number}


def content_message(content: Content) -> course_pb2.Content:
    return course_pb2.Content(
        items=[_item_message(item) for item in content.items],
        prerequisites=[course_pb2.Prerequisite(prerequisite=a, concept=b) for a, b in content.prerequisites],
    )


def _item_message(item: Item) -> course_pb2.Item:
    return course_pb2.Item(
        id=item.id,
        concepts=item.concepts,
        text=item.text,
        choices=item.choices,
        answer=item.answer,
        solution=item.solution,
        steps=map(step_message, item.steps),
        hints=map(hint_message, item.hints),
        parameters=None if item.parameters is None else parameters_message(item.parameters),
        retired=item.retired,
        doubt=item.doubt,
        credit=item.credit,
        lesson=item.lesson,
        exam_only=item.exam_only,
        marking=marking_message(item.marking),
        html=dict(item.html),
        points=item.points,
    )


def content_from(message: course_pb2.Content) -> Content:
    return Content(
        tuple(_item_from(item) for item in message.items),
        tuple((link.prerequisite, link.concept) for link in message.prerequisites),
    )


def _item_from(item: course_pb2.Item) -> Item:
    own = question_from(item)
    return Item(
        id=item.id,
        concepts=tuple(item.concepts),
        text=item.text,
        choices=own.choices,
        answer=own.answer,
        solution=item.solution,
        steps=tuple(map(step_from, item.steps)),
        hints=own.hints,
        parameters=_item_parameters_from(item.parameters) if item.HasField("parameters") else None,
        retired=item.retired,
        doubt=item.doubt,
        credit=item.credit,
        lesson=item.lesson,
        exam_only=item.exam_only,
        marking=own.marking,
        html=tuple(sorted(item.html.items())),
        points=item.points,
    )


def parameters_message(given: Parameters) -> course_pb2.ItemParameters:
    thresholds = [course_pb2.Threshold(score=level.score, b=level.b) for level in given.thresholds]
    return course_pb2.ItemParameters(a=given.a, b=given.b, c=given.c, thresholds=thresholds)


def _item_parameters_from(given: course_pb2.ItemParameters) -> Parameters:
    return Parameters(given.a, given.b, given.c, tuple(Threshold(level.score, level.b) for level in given.thresholds))


def parameters_from(model: course_pb2.Model) -> "ItemParameters":
    from stepwell.measurement.irt import ItemParameters

    return ItemParameters.from_ids({item.id: _item_parameters_from(item.parameters) for item in model.items})


def model_from(content: Content, model: course_pb2.Model) -> "CourseModel":
    """Return the content joined to a model's item parameters and inferred prerequisites."""
    from stepwell.measurement.course_model import CourseModel

    inferred = [(link.prerequisite, link.concept) for link in model.inferred_prerequisites]
    return CourseModel.of(content, parameters_from(model), inferred)


def set_time(field: Timestamp, seconds: float) -> None:
    """Set a field to a Unix time, in whole microseconds. This takes a third of the time of `FromMicroseconds`."""
    microseconds = round(seconds * 1e6)
    field.seconds, field.nanos = microseconds // 1_000_000, microseconds % 1_000_000 * 1_000


def seen_item_message(item: str, seconds: float) -> SeenItem:
    """Return the message for an item that was last shown at this Unix time."""
    seen = SeenItem(item=item)
    set_time(seen.time, seconds)
    return seen


def history_requests(log: Log, ids: Sequence[str], size: int) -> Iterator[RecordResponsesRequest]:
    """Yield requests that record the log as history, each with `size` responses. They name no course."""
    if np.any((log.time < _EARLIEST) | (log.time > _LATEST)):
        raise InputError("The log's times do not fall between the years 1 and 9999. Give dates, or seconds since 1970.")
    for start in range(0, len(log), size):
        rows = slice(start, start + size)
        columns = (log.learner, log.item, log.score, log.outcome, log.assisted, log.time)
        request = RecordResponsesRequest(history=True)
        batch, learners, items = request.responses, log.learner_ids, log.item_ids
        for id_, learner, item, score, outcome, assisted, time in zip(
            ids[rows], *(column[rows].tolist() for column in columns), strict=True
        ):
            response = batch.add(id=id_, learner=learners[learner], item=items[item], score=score)
            if assisted or outcome != OUTCOME_ANSWERED:
                response.outcome, response.assisted = outcome, assisted
            if not math.isnan(time):
                set_time(response.time, time)
        if log.details is not None:
            for response, details in zip(batch, log.details[rows].iter_rows(named=True), strict=True):
                response.reply = details.get("reply") or ""
                response.step = details.get("step") or 0
                response.trial = details.get("trial") or False
                response.origin = _ORIGINS.get(details.get("origin") or "", ORIGIN_PLATFORM)
                if site := details.get("site"):
                    response.learner, response.site = account_name(response.learner, site), site
        yield request


def response_frame(responses: Sequence[Response]) -> pl.DataFrame:
    """Return the messages as the table that `log_from` takes."""
    origins = {number: name for name, number in _ORIGINS.items()}
    schema = pl.Schema(
        {
            **dict.fromkeys(("id", "learner", "item", "reply", "origin"), pl.String),
            **dict.fromkeys(("score", "time"), pl.Float64),
            **dict.fromkeys(("outcome", "step"), pl.Int32),
            **dict.fromkeys(("assisted", "trial"), pl.Boolean),
        }
    )
    rows = [
        (
            *(r.id, r.learner, r.item, r.reply or None, origins.get(r.origin)),
            *(r.score, r.time.ToMicroseconds() / 1e6 if r.HasField("time") else None),
            *(r.outcome, r.step, r.assisted, r.trial),
        )
        for r in responses
    ]
    return pl.DataFrame(rows, schema, orient="row")


def log_from(frame: pl.DataFrame) -> Log:
    """Return a log from a table with the columns of `Response`. Those that `Log` lacks become its details."""
    columns = ("learner", "item", "score", "time", "outcome", "assisted")
    return Log.of(
        frame["learner"],
        frame["item"],
        frame["score"].to_numpy(),
        time=frame["time"].to_numpy(),
        outcome=frame["outcome"].to_numpy(),
        assisted=frame["assisted"].to_numpy(),
        details=frame.drop(columns),
    )
