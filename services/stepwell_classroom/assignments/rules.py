"""Translates an assignment into the library's rules, and their results into messages."""

import math
from dataclasses import asdict
from typing import TypeVar

from google.protobuf.message import Message

from stepwell.assignments import review, scoring
from stepwell.assignments.conditions import Accommodation, Conditions
from stepwell.v1 import assignments_pb2 as messages
from stepwell.v1.assignments_pb2 import Assignment, AssignmentAttempt, AttemptRecord

_Default = TypeVar("_Default", float, float | None)
_M = TypeVar("_M", bound=Message)


def copy_of(message: _M) -> _M:
    copy = type(message)()
    copy.CopyFrom(message)
    return copy


def time_of(message: Message, field: str, default: _Default) -> _Default:
    """Return a timestamp field in Unix seconds, or `default` if it is absent."""
    return float(getattr(message, field).ToMicroseconds() / 1e6) if message.HasField(field) else default


def conditions_of(assignment: Assignment, learner: str = "") -> Conditions:
    """Return a learner's conditions, or with no learner, the class's."""
    usual = Conditions(
        time_of(assignment, "opens", -math.inf),
        time_of(assignment, "due", math.inf),
        time_of(assignment, "closes", math.inf),
        assignment.max_attempts,
        assignment.test.time_limit_seconds,
    )
    theirs = next((one for one in assignment.accommodations if one.learner == learner), None)
    return usual.with_accommodation(accommodation_of(theirs)) if theirs else usual


def accommodation_of(given: messages.Accommodation) -> Accommodation:
    dates = time_of(given, "due", None), time_of(given, "closes", None)
    return Accommodation(given.extra_time.percent, given.extra_time.seconds, given.extra_attempts, *dates)


def closes_for_all(assignment: Assignment) -> float:
    return conditions_of(assignment).closes_for_all(map(accommodation_of, assignment.accommodations))


def review_of(assignment: Assignment) -> review.Review:
    if assignment.WhichOneof("work") != "test":
        return review.NOTHING_HIDDEN
    given = {field.name: review.ReviewTime(value) for field, value in assignment.review.ListFields()}
    return review.Review.with_defaults(**given, ever_closes=assignment.HasField("closes"))


def review_message(assignment: Assignment) -> messages.Review:
    """Return the review times that hold, with every default filled in."""
    times = asdict(review_of(assignment))
    return messages.Review(**{name: messages.ReviewTime.ValueType(time) for name, time in times.items()})


def scores_from(assignment: Assignment) -> float:
    """Return the time from which learners and a platform may have the scores."""
    return review_of(assignment).score.starts(closes_for_all(assignment))


def score_message(score: scoring.Score, assignment: Assignment) -> messages.Score:
    bands = [scoring.Band(band.name, band.from_percent) for band in assignment.bands]
    return messages.Score(
        percent=score.percent,
        margin=score.margin,
        band=scoring.band_of(score.percent, bands),
        low_band=scoring.band_of(score.percent - score.margin, bands),
        high_band=scoring.band_of(score.percent + score.margin, bands),
    )


def score_of(score: messages.Score) -> scoring.Score:
    return scoring.Score(score.percent, score.margin)


def reported(record: AttemptRecord, assignment: Assignment) -> AssignmentAttempt:
    """Return a stored attempt with its bands and lateness, by the assignment as it is now."""
    attempt = copy_of(record.attempt)
    attempt.late = time_of(record, "worked", -math.inf) > conditions_of(assignment, attempt.learner).due
    for name in ("score", "first_score"):
        if attempt.HasField(name):
            getattr(attempt, name).CopyFrom(score_message(score_of(getattr(attempt, name)), assignment))
    return attempt


def reopen_if_put_off(record: AttemptRecord, assignment: Assignment, now: float) -> bool:
    """Reopen an attempt that was ended by a close which has been put off. Return whether it was one."""
    if not (record.ended_by_close and now < conditions_of(assignment, record.attempt.learner).closes):
        return False
    record.ended_by_close = False
    record.attempt.ClearField("finished")
    return True


def has_begun(record: AttemptRecord) -> bool:
    """Return whether the attempt has a test, a path or a dialogue. Until then it is only reserved, and is not used."""
    return record.attempt.HasField("started")


def is_open(record: AttemptRecord) -> bool:
    return not record.attempt.HasField("finished")
