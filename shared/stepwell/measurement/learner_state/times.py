"""What a response's time can mean: a date, a number on the log's own scale, or nothing."""

import numpy as np

from stepwell.arrays import Floats, Indices

DAY = 86_400.0
FIRST_DATE = 631_152_000.0
"""The start of 1990. An earlier time is not a date: it counts seconds from some origin, or is an order number.

A time of 0 or less is unknown, as NaN is.
"""


def log_time(seconds: float | None) -> float | None:
    """Return a time that is a number on the log's own scale, or None if it is a date or unknown."""
    return seconds if seconds is not None and 0 < seconds < FIRST_DATE else None


def are_order_numbers(learner: Indices, time: Floats) -> bool:
    """Return whether times may only number the responses: all are whole, and no two learners share one.

    In a log of some size that counts seconds, two learners do answer in the same second.
    """
    order = np.argsort(time, kind="stable")
    shared = (np.diff(time[order]) == 0) & (np.diff(learner[order]) != 0)
    return bool((time % 1 == 0).all() and not shared.any())
