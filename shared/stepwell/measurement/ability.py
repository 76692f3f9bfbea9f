"""Learners' abilities, given the item parameters."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from stepwell.arrays import Floats
from stepwell.course.frames import Tabular
from stepwell.course.log import Log
from stepwell.measurement.estimation.likelihood import log_likelihoods
from stepwell.measurement.estimation.posterior import LearnerPosteriors, ResponsePatterns
from stepwell.measurement.estimation.quadrature import QuadratureGrid
from stepwell.measurement.irt import ItemParameters

ABILITY_LIMIT = 8.0
"""Abilities are sought between minus this and this."""


@dataclass(frozen=True, eq=False)
class Abilities(Tabular):
    """The posterior mean and standard deviation of each learner's ability."""

    theta: Floats
    se: Floats
    learner_ids: tuple[str, ...]

    def to_polars(self) -> pl.DataFrame:
        """Return the columns `learner`, `theta` and `se`."""
        return pl.DataFrame(
            {"learner": pl.Series(self.learner_ids, dtype=pl.String), "theta": self.theta, "se": self.se}
        )


def abilities(log: Log, parameters: ItemParameters) -> Abilities:
    """Return abilities in the order of `log.learner_ids`, from first attempts at the items that `parameters` names.

    Partial credit counts on items that have thresholds. A learner with no such attempt keeps the prior: ability 0 with
    standard error 1.
    """
    attempts = log.first_attempts()
    source = np.array([parameters.index.get(item, -1) for item in log.item_ids], dtype=np.int32)
    # Only the items in use are tabulated, so that one learner's few answers cost little in a large bank.
    used = (source >= 0) & (np.bincount(attempts.item, minlength=len(source)) > 0)
    if not used.all():
        attempts = attempts.where(used[attempts.item])
    items = parameters.take(source[used])
    levels, point = items.levels, items.point
    answers = ResponsePatterns.of(attempts, levels, renumbered=used.cumsum(dtype=np.int32) - 1)

    posteriors = LearnerPosteriors(
        answers, QuadratureGrid.for_slopes(answers.squared_slopes(levels, point), reach=ABILITY_LIMIT)
    )
    posteriors.update(log_likelihoods(levels, point, posteriors.grid.nodes))
    silent = answers.lengths == 0
    theta, se = np.where(silent, 0.0, posteriors.mean), np.where(silent, 1.0, np.sqrt(posteriors.variance))
    return Abilities(theta, se, log.learner_ids)
