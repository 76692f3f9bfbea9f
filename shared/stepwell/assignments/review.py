"""What a learner may see of a finished test, and from when."""

import math
from dataclasses import dataclass
from enum import IntEnum

from stepwell.errors import InputError


class ReviewTime(IntEnum):
    AT_ONCE = 1
    AFTER_CLOSE = 2
    NEVER = 3

    def starts(self, closes_for_all: float) -> float:
        """Return the time from which the learner may look."""
        return {self.AT_ONCE: -math.inf, self.AFTER_CLOSE: closes_for_all, self.NEVER: math.inf}[self]


@dataclass(frozen=True)
class Review:
    """When a learner sees the score, each question with their reply and its mark, and the right answers."""

    score: ReviewTime
    marks: ReviewTime
    keys: ReviewTime

    @classmethod
    def with_defaults(
        cls,
        score: ReviewTime = ReviewTime.AT_ONCE,
        marks: ReviewTime | None = None,
        keys: ReviewTime = ReviewTime.NEVER,
        *,
        ever_closes: bool,
    ) -> "Review":
        """Return a review whose marks, unless given, come after the close, or at once if there is none.

        They then never come after the keys, nor at once while the score is held back.
        """
        waits = ever_closes or score is not ReviewTime.AT_ONCE
        return cls(score, marks or min(ReviewTime.AFTER_CLOSE if waits else ReviewTime.AT_ONCE, keys), keys)

    def check(self, closes_for_all: float) -> None:
        """Raise InputError if keys would come before their questions, or scores wait for a close that never comes."""
        if self.keys < self.marks:
            raise InputError("Learners cannot see the right answers sooner than the questions and their marks.")
        if self.score is ReviewTime.AFTER_CLOSE and closes_for_all == math.inf:
            raise InputError("Scores are to be shown after the assignment closes, so give it a closing time.")


NOTHING_HIDDEN = Review(ReviewTime.AT_ONCE, ReviewTime.AT_ONCE, ReviewTime.AT_ONCE)
