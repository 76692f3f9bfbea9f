"""The analysis of a calibrated log, as flags alone or in full."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.hermite_e import hermegauss

from stepwell.arrays import Floats
from stepwell.course.content import Content
from stepwell.course.log import Log
from stepwell.measurement.ability import Abilities, abilities
from stepwell.measurement.calibration import Calibration
from stepwell.measurement.estimation.likelihood import log_likelihoods
from stepwell.measurement.item_analysis.distractors import OptionStatistics, item_options
from stepwell.measurement.item_analysis.fit_statistics import ItemFitStatistics, item_statistics
from stepwell.measurement.item_analysis.flags import all_flags, suggested_key
from stepwell.measurement.item_analysis.leave_one_out import LeaveOneOut

_OFFSETS, _WEIGHTS = hermegauss(21)


@dataclass(frozen=True, eq=False)
class ItemAnalysis:
    """The analysis of a log's first attempts. Items follow the log's, and `abilities` has the learners who made any.

    `reliability` is the share of the variance in ability that the estimates capture. `alpha` is Cronbach's, and NaN
    unless every learner met every item that anyone met.
    """

    calibration: Calibration
    mean_score: Floats
    statistics: ItemFitStatistics
    options: tuple[tuple[OptionStatistics, ...], ...]
    suggested: tuple[OptionStatistics | None, ...]
    flags: tuple[tuple[str, ...], ...]
    abilities: Abilities
    reliability: float
    alpha: float

    def curve(self, item: int, theta: Floats) -> Floats:
        """Return the item's expected credit for learners whose other answers put them at `theta`.

        That is the model's curve, smoothed by the doubt about their ability, as the observed rates are.
        """
        one = self.calibration.parameters.take(np.array([item], dtype=np.int32))
        around = theta[:, None] + np.nan_to_num(self.statistics.posterior_sd[item]) * _OFFSETS
        expected = one.levels.credits @ np.exp(log_likelihoods(one.levels, one.point, around.ravel()))
        return np.asarray(expected.reshape(around.shape) @ _WEIGHTS / _WEIGHTS.sum())


def item_flags(log: Log, content: Content, calibration: Calibration) -> tuple[tuple[str, ...], ...]:
    """Return the flags of each of `log.item_ids`, in plain words, including the calibration's own."""
    statistics, options = _statistics_and_options(log.first_attempts(), content, calibration)
    return all_flags(calibration, statistics, [suggested_key(item) for item in options])


def analyze(log: Log, content: Content, calibration: Calibration) -> ItemAnalysis:
    """Return the full analysis of a log, given the calibration of that same log."""
    attempts = log.first_attempts()
    statistics, options = _statistics_and_options(attempts, content, calibration)
    suggested = tuple(suggested_key(item) for item in options)
    everyone, measured = abilities(attempts, calibration.parameters), np.unique(attempts.learner)
    theta, se = everyone.theta[measured], everyone.se[measured]
    totals = np.bincount(attempts.item, attempts.score, len(log.item_ids))
    return ItemAnalysis(
        calibration,
        totals / np.where(calibration.responses > 0, calibration.responses, np.nan),
        statistics,
        options,
        suggested,
        all_flags(calibration, statistics, suggested),
        Abilities(theta, se, tuple(log.learner_ids[learner] for learner in measured)),
        reliability=float(theta.var() / (theta.var() + np.mean(se**2))),
        alpha=_cronbach_alpha(attempts),
    )


def _statistics_and_options(
    attempts: Log, content: Content, calibration: Calibration
) -> tuple[ItemFitStatistics, tuple[tuple[OptionStatistics, ...], ...]]:
    left_out = LeaveOneOut.of(attempts, calibration)
    statistics, group = item_statistics(attempts.item, left_out)
    return statistics, item_options(attempts, content, left_out.ability, group, statistics.spread)


def _cronbach_alpha(attempts: Log) -> float:
    """Return Cronbach's alpha, or NaN if the response matrix has gaps or the totals do not vary."""
    met = np.bincount(attempts.learner) > 0
    learners, items = int(met.sum()), np.count_nonzero(np.bincount(attempts.item))
    total = np.bincount(attempts.learner, attempts.score)[met].var()
    if len(attempts) < learners * items or not total:
        return math.nan
    means = np.bincount(attempts.item, attempts.score) / learners
    parts = attempts.score @ attempts.score / learners - means @ means
    return float(items / (items - 1) * (1 - parts / total))
