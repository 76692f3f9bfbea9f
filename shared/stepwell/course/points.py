"""Scores from points that come without their maximum."""

import math

from stepwell.course.items import Item
from stepwell.errors import InputError

# Partial marks that were added up can overshoot by a rounding error.
_ROUNDING = 1e-6
_SPACING = 0.006


def score_of_points(item: Item, points: float, highest: float) -> float:
    """Return the points as a share of the item's own `points`. Raise InputError if they are more.

    An item with none is out of the `highest` that anybody has had for it, and at least 1. If that is above 1,
    and the item has more evenly spaced thresholds, it is out of their number.
    """
    if item.points and points > item.points * (1 + _ROUNDING):
        raise InputError(
            f"The item {item.id!r} got {points:g} points, and its course says that it is out of {item.points:g}. "
            "Correct its points in the bank."
        )
    most = item.points or (max(highest, even_levels(item)) if highest > 1 + _ROUNDING else 1)
    return min(points / most, 1)


def even_levels(item: Item) -> int:
    """Return the number of the item's levels of credit, or 0 if it has no parameters or they are unevenly spaced."""
    if item.parameters is None:
        return 0
    scores = [level.score for level in item.parameters.thresholds] or [1]
    is_even = all(math.isclose(score, n / len(scores), abs_tol=_SPACING) for n, score in enumerate(scores, 1))
    return len(scores) if is_even else 0
