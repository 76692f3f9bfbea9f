"""The pass rule: Wald's sequential probability ratio test, between the two edges of the zone of indifference.

For a learner at or beyond one edge, the probability that the other ever becomes `1 / (1 - confidence)` times as likely
is at most `1 - confidence` (Ville's inequality), whatever the length and the choice of items. A decision forced at the
end would spoil that bound, so none is. So would an item whose parameters are unknown, which therefore adds nothing.

With no zone, the rule goes by the estimate and its interval, and `confidence` bounds no error.
"""

from enum import IntEnum

import numpy as np
from scipy.special import ndtri

from stepwell.arrays import Mask
from stepwell.cat.blueprint import Blueprint
from stepwell.cat.sittings import Sittings
from stepwell.measurement.estimation.likelihood import log_likelihoods
from stepwell.measurement.irt import ItemParameters


class Decision(IntEnum):
    """`NONE` with no pass mark. A test is `UNSURE` until its answers settle the matter, and may end so."""

    NONE = 0
    PASS = 1
    FAIL = 2
    UNSURE = 3


class PassRule:
    def __init__(self, mark: float, blueprint: Blueprint, parameters: ItemParameters, unknown: Mask) -> None:
        self._mark, self._blueprint, self._levels = mark, blueprint, parameters.levels
        edges = mark + blueprint.indifference * np.array([-1.0, 1.0])
        self._log_ratios = np.diff(log_likelihoods(self._levels, parameters.point, edges))[:, 0]
        self._log_ratios[np.repeat(unknown, np.diff(self._levels.first))] = 0

    def evaluate(self, sittings: Sittings, shift: float = 0) -> tuple[Mask, Mask]:
        """Return whether each test points to a pass, and whether its evidence is enough to decide.

        `shift` is added to the log of the likelihood ratio.
        """
        mark, confidence = self._mark, self._blueprint.confidence
        if not self._blueprint.indifference:
            return sittings.theta >= mark, np.abs(sittings.theta - mark) >= ndtri(confidence) * sittings.se
        scores = sittings.scores.ravel()
        each = self._log_ratios[self._levels.rows(sittings.asked.ravel(), np.nan_to_num(scores))]
        log_ratio = np.where(np.isnan(scores), 0, each).reshape(sittings.asked.shape).sum(axis=1) + shift
        return log_ratio > 0, np.abs(log_ratio) >= -np.log1p(-confidence)
