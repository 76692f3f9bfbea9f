"""When, how often and for how long a learner may work on an assignment."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto

from stepwell.errors import InputError


class State(Enum):
    """Where a learner stands. DONE means that they have used their attempts, and CLOSED that it ended before that."""

    UPCOMING = auto()
    OPEN = auto()
    IN_PROGRESS = auto()
    DONE = auto()
    CLOSED = auto()


@dataclass(frozen=True)
class Accommodation:
    """What one learner is allowed beyond the rest. Their dates, where given, replace the assignment's."""

    extra_percent: int = 0
    extra_seconds: int = 0
    extra_attempts: int = 0
    due: float | None = None
    closes: float | None = None


@dataclass(frozen=True)
class Conditions:
    """An assignment's dates, attempts and time limit in seconds. For the last two, 0 means no limit."""

    opens: float = -math.inf
    due: float = math.inf
    closes: float = math.inf
    max_attempts: int = 1
    time_limit: int = 0

    def with_accommodation(self, extra: Accommodation) -> "Conditions":
        """Return one learner's conditions. It never closes for them before their own due date."""
        closes = self.closes if extra.closes is None else extra.closes
        if extra.closes is None and extra.due is not None:
            closes = max(closes, extra.due)
        limit = math.ceil(self.time_limit * (100 + extra.extra_percent) / 100) + extra.extra_seconds
        return Conditions(
            self.opens,
            self.due if extra.due is None else extra.due,
            closes,
            self.max_attempts and self.max_attempts + extra.extra_attempts,
            self.time_limit and limit,
        )

    def with_at_least(self, time_limit: int) -> "Conditions":
        """Return the conditions of a test that started with this time limit, which a later change never shortens."""
        return replace(self, time_limit=time_limit and self.time_limit and max(time_limit, self.time_limit))

    def closes_for_all(self, accommodations: Iterable[Accommodation]) -> float:
        """Return the time from which nobody can work on it."""
        return max([self.closes, *(self.with_accommodation(one).closes for one in accommodations)])

    def attempts_left(self, started: int) -> int | None:
        """Return how many more attempts may start, or None if there is no limit."""
        return max(self.max_attempts - started, 0) if self.max_attempts else None

    def state(self, now: float, started: int, *, has_open: bool) -> State:
        """Return where a learner stands who has `started` so many attempts."""
        if has_open and now < self.closes:
            return State.IN_PROGRESS
        if self.attempts_left(started) == 0:
            return State.DONE
        if now >= self.closes:
            return State.CLOSED
        return State.UPCOMING if now < self.opens else State.OPEN

    def check_dates(self, subject: str = "The assignment") -> None:
        """Raise InputError unless it opens first, and is due no later than it closes."""
        if self.due <= self.opens:
            raise InputError(f"{subject} is due before it has opened. Move one of the two dates.")
        if self.closes <= self.opens:
            raise InputError(f"{subject} closes before it has opened. Move one of the two dates.")
        if self.closes < self.due < math.inf:
            raise InputError(f"{subject} closes before it is due. Move one of the two dates.")
