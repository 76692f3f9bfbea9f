"""Scores for practice and problems, named bands, and the grade that a learner's attempts make."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from stepwell.errors import InputError
from stepwell.measurement.learner_state.mastery import MIN_ANSWERS

_MOST_UNMASTERED = 99.0


class Score(NamedTuple):
    """A percentage, and half the width of its 95% interval."""

    percent: float
    margin: float = 0


class Band(NamedTuple):
    name: str
    from_percent: float


class Counting(IntEnum):
    HIGHEST = 1
    FIRST = 2
    LAST = 3
    MEAN = 4


@dataclass(frozen=True)
class ScoredAttempt:
    """An attempt that has a score. One that is not `finished` is practice or problems, with the score so far."""

    score: Score
    late: bool = False
    finished: bool = True


def goal_percent(mastery: float, answers: int, threshold: float) -> float:
    """Return the progress on a goal: 100 once it is mastered, and until then the share of the way there."""
    if mastery >= threshold and answers >= MIN_ANSWERS:
        return 100.0
    return min(100 * min(mastery / threshold, 1) * min(answers / MIN_ANSWERS, 1), _MOST_UNMASTERED)


def counted(attempts: Sequence[ScoredAttempt], counting: Counting) -> ScoredAttempt | None:
    """Return what makes the grade, from a learner's attempts in order, or None if there are none.

    An attempt that goes on never lowers a finished one's grade: it counts only alone, or as the highest.
    """
    if counting is not Counting.HIGHEST:
        attempts = [one for one in attempts if one.finished] or attempts
    if not attempts:
        return None
    if counting is Counting.MEAN:
        margin = math.hypot(*(one.score.margin for one in attempts)) / len(attempts)
        mean = Score(fmean(one.score.percent for one in attempts), margin)
        return ScoredAttempt(mean, any(one.late for one in attempts), attempts[0].finished)
    if counting is Counting.HIGHEST:
        return max(attempts, key=lambda one: one.score.percent)
    return attempts[0 if counting is Counting.FIRST else -1]


def band_of(percent: float, bands: Sequence[Band]) -> str:
    """Return the name of the band that a percentage is in, as it is shown, to one decimal. `bands` are rising."""
    return next((band.name for band in reversed(bands) if max(round(percent, 1), 0) >= band.from_percent), "")


def checked_bands(bands: Sequence[Band]) -> list[Band]:
    """Return the bands, the lowest first. Raise InputError unless every percentage is in exactly one."""
    for band in bands:
        if not 0 <= band.from_percent <= 100:
            raise InputError(f"The band {band.name!r} starts at {band.from_percent:g}%. That must be from 0 to 100.")
    rising = sorted(bands, key=lambda band: band.from_percent)
    if rising and rising[0].from_percent:
        raise InputError(f"No band covers the scores under {rising[0].from_percent:g}%. Start the lowest at 0.")
    for lower, higher in pairwise(rising):
        if lower.from_percent == higher.from_percent:
            raise InputError(f"The bands {lower.name!r} and {higher.name!r} both start at {lower.from_percent:g}%.")
    if len({band.name for band in bands}) < len(bands):
        raise InputError("Two bands have the same name. Give each its own.")
    return rising
