"""Scores from points that come without their maximum."""

import math

from stepwell.course.items import Item
from stepwell.errors import InputError

# Partial marks that were added up can overshoot by a rounding error.
_ROUNDING = 1e-6
_SPACING = 0.006


def maximum_of(item: Item, points: float, known: float) -> float:
    """Return what the points are out of: the item's own `points`. Raise InputError if they are more.

    An item with none is out of its `known` maximum, or of these points if they are more. Above 1, it is out of
    at least the number of its evenly spaced thresholds.
    """
    if item.points and points > item.points * (1 + _ROUNDING):
        raise InputError(
            f"The item {item.id!r} got {points:g} points, and its course says that it is out of {item.points:g}. "
            "Correct its points in the bank."
        )
    highest = points if points > known * (1 + _ROUNDING) else known
    return item.points or (max(highest, even_levels(item)) if highest > 1 else highest)


def even_levels(item: Item) -> int:
    """Return the number of the item's levels of credit, or 0 if it has no parameters or they are unevenly spaced."""
    if item.parameters is None:
        return 0
    scores = [level.score for level in item.parameters.thresholds] or [1]
    is_even = all(math.isclose(score, n / len(scores), abs_tol=_SPACING) for n, score in enumerate(scores, 1))
    return len(scores) if is_even else 0
