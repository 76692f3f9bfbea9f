"""Checks all of an assignment but its work, and fills in its defaults, so that a later release cannot change them."""

from collections import Counter
from datetime import UTC, datetime

from stepwell.assignments.scoring import Band, checked_bands
from stepwell.errors import InputError
from stepwell.limits import (
    ATTEMPTS,
    BANDS,
    EXTRA_PERCENT,
    INSTRUCTIONS_LENGTH,
    PAGE_SIZE,
    TIME_LIMIT_SECONDS,
    check_id,
    check_range,
)
from stepwell.v1 import assignments_pb2 as messages
from stepwell.v1.assignments_pb2 import Accommodation, Assignment
from stepwell_classroom.assignments import rules

_YEARS = 2000, 2199
_EARLIEST, _LATEST = (datetime(year, 1, 1, tzinfo=UTC).timestamp() for year in (_YEARS[0], _YEARS[1] + 1))


def with_defaults(given: Assignment) -> Assignment:
    """Return a checked copy of an assignment. Raise InputError."""
    assignment = rules.copy_of(given)
    assignment.name = " ".join(given.name.split())
    check_id("assignment's name", assignment.name)
    check_range("length of the instructions", len(given.instructions), 0, INSTRUCTIONS_LENGTH)
    if not given.WhichOneof("work"):
        assignment.test.SetInParent()
    if not given.HasField("max_attempts"):
        assignment.max_attempts = 1
    check_range("number of attempts", assignment.max_attempts, 0, ATTEMPTS)
    check_range("time limit in seconds", given.test.time_limit_seconds, 0, TIME_LIMIT_SECONDS)
    times = {value for _, value in given.review.ListFields()}
    if given.counting not in messages.Counting.values() or not times <= set(messages.ReviewTime.values()):
        raise InputError("The way of counting or a review time is not one that this release knows.")
    assignment.counting = given.counting or messages.COUNTING_HIGHEST
    assignment.groups[:] = list(dict.fromkeys(" ".join(group.split()) for group in given.groups))
    check_range("number of groups", len(assignment.groups), 0, PAGE_SIZE)
    for group in assignment.groups:
        check_id("group's name", group)
    _check_years(assignment)
    rules.conditions_of(assignment).check_dates()
    _check_accommodations(assignment)
    _set_review(assignment)
    _set_bands(assignment)
    return assignment


def _check_years(dated: Assignment | Accommodation) -> None:
    for field, time in dated.ListFields():
        if field.name in ("opens", "due", "closes") and not (
            _EARLIEST <= time.seconds < _LATEST and 0 <= time.nanos < 10**9
        ):
            raise InputError(
                f"A date must be in the years {_YEARS[0]} to {_YEARS[1]}. Check the one for “{field.name}”."
            )


def _check_accommodations(assignment: Assignment) -> None:
    check_range("number of learners with accommodations", len(assignment.accommodations), 0, PAGE_SIZE)
    for one in assignment.accommodations:
        check_id("learner of an accommodation", one.learner)
        check_range("percent of extra time", one.extra_time.percent, 0, EXTRA_PERCENT)
        check_range("number of extra seconds", one.extra_time.seconds, 0, TIME_LIMIT_SECONDS)
        check_range("number of extra attempts", one.extra_attempts, 0, ATTEMPTS)
        _check_years(one)
        rules.conditions_of(assignment, one.learner).check_dates(f"For {one.learner!r}, the assignment")
    for learner, count in Counter(one.learner for one in assignment.accommodations).items():
        if count > 1:
            raise InputError(f"The learner {learner!r} has {count} accommodations. Put all that they get in one.")
    assignment.accommodations.sort(key=lambda one: one.learner)


def _set_review(assignment: Assignment) -> None:
    """Fill in the review times of a test, but for that of its marks, whose default follows the closing time."""
    rules.review_of(assignment).check(rules.closes_for_all(assignment))
    if assignment.HasField("test"):
        review = rules.review_message(assignment)
        assignment.review.score, assignment.review.keys = review.score, review.keys
    else:
        assignment.ClearField("review")


def _set_bands(assignment: Assignment) -> None:
    check_range("number of bands", len(assignment.bands), 0, BANDS)
    bands = [Band(" ".join(band.name.split()), band.from_percent) for band in assignment.bands]
    for band in bands:
        check_id("name of a band", band.name)
    del assignment.bands[:]
    assignment.bands.extend(messages.Band(**band._asdict()) for band in checked_bands(bands))
