"""The ability estimate that every selector shares: the posterior mean, updated an answer at a time."""

from dataclasses import dataclass

import numpy as np

from stepwell.arrays import Floats, Indices
from stepwell.measurement.ability import ABILITY_LIMIT
from stepwell.measurement.estimation.likelihood import log_likelihoods, squared_slopes
from stepwell.measurement.estimation.quadrature import QuadratureGrid
from stepwell.measurement.irt import ItemParameters
from stepwell.measurement.jit import kernel

# Keeps products clear of zero, from which no later answer could bring a node back, and of slow subnormal numbers.
_FLOOR = 1e-140


@dataclass(frozen=True, eq=False, slots=True)
class AbilityPosterior:
    """Each test's posterior weights on the grid (up to a factor), with their mean and standard deviation."""

    weights: Floats
    theta: Floats
    se: Floats


def grid_for(parameters: ItemParameters, length: int) -> QuadratureGrid:
    """Return a grid that is fine enough for `length` of the bank's most discriminating items."""
    steepest = np.sort(squared_slopes(parameters.levels, parameters.point))[-length:]
    return QuadratureGrid.for_slopes(float(steepest.sum()), reach=ABILITY_LIMIT)


class EapEstimator:
    """The expected a posteriori (EAP) estimator, for tests of up to `length` questions."""

    def __init__(self, parameters: ItemParameters, length: int) -> None:
        self._levels, point = parameters.levels, parameters.point
        grid = grid_for(parameters, length)
        self.nodes = grid.nodes
        self._prior = np.exp(grid.log_prior)
        self._likelihoods = np.maximum(np.exp(log_likelihoods(self._levels, point, grid.nodes)), _FLOOR)

    def prior(self, tests: int) -> AbilityPosterior:
        weights = np.empty((tests, len(self._prior)))
        weights[:] = self._prior
        return AbilityPosterior(weights, np.zeros(tests), np.ones(tests))

    def update(self, posterior: AbilityPosterior, asked: Indices, scores: Floats) -> None:
        """Fold further answers (tests by steps) into `posterior`. In one call or many, the result is the same."""
        first, cuts = self._levels.first, self._levels.cuts
        _update_posteriors(
            self._likelihoods, self.nodes, first, cuts, asked, scores, posterior.weights, posterior.theta, posterior.se
        )


@kernel
def _update_posteriors(
    likelihoods: Floats,
    nodes: Floats,
    first_rows: Indices,
    cuts: Floats,
    asked: Indices,
    scores: Floats,
    weights: Floats,
    theta: Floats,
    se: Floats,
) -> None:
    for test in range(asked.shape[0]):
        for step in range(asked.shape[1]):
            if np.isnan(scores[test, step]):
                continue
            item, passed = np.uint32(asked[test, step]), 0
            for rank in range(cuts.shape[1]):
                passed += scores[test, step] >= cuts[item, rank]
            row = np.uint32(first_rows[item] + passed)
            total = first = second = 0.0
            for q in range(len(nodes)):
                weight = weights[test, q] * likelihoods[row, q] + _FLOOR
                weights[test, q] = weight
                total += weight
                first += weight * nodes[q]
                second += weight * nodes[q] * nodes[q]
            theta[test] = first / total
            se[test] = np.sqrt(max(second / total - theta[test] * theta[test], 0.0))
            if total < 1e-10:
                for q in range(len(nodes)):
                    weights[test, q] /= total
