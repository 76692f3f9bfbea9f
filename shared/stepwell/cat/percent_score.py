"""A test's score as a percentage: what the learner would get if they answered every item of its pool.

The items that they did answer count as marked. The model predicts the others, unless most of the answers were to items
with unknown parameters. Those are drawn at random, and their curves are mere defaults, so their mean mark stands for
the unknown items that were not asked.
"""

from typing import NamedTuple

import numpy as np

from stepwell.arrays import Floats, Indices, Mask
from stepwell.cat.ability_estimator import EapEstimator
from stepwell.cat.constraints.next_step import CatConstraints
from stepwell.measurement.course_model import CourseModel

_Z = 1.959964
_ITEMS_AT_ONCE = 500
_MADE_UP_MARKS = (0.0, 0.0, 1.0, 1.0)
"""Added to a sample to judge its spread, so that a few equal marks do not look certain (Agresti and Coull)."""


class PercentScore(NamedTuple):
    """A score from 0 to 100, and half the width of its 95% interval."""

    percent: float
    margin: float


class ScorePool:
    """The items that a blueprint's tests may score, less the `retired`. Each content target weighs by its share."""

    def __init__(
        self, model: CourseModel, constraints: CatConstraints, estimator: EapEstimator, retired: tuple[int, ...]
    ) -> None:
        self._parameters, self._nodes, self._unknown = model.parameters, estimator.nodes, constraints.unknown
        areas, shares = _areas(model, constraints)
        if np.delete(areas, retired, axis=1).any():
            areas[:, list(retired)] = False
        self._areas, sizes = areas, areas.sum(axis=1)
        self._item_weights = shares * (sizes > 0) / np.maximum(sizes, 1) / (shares[sizes > 0].sum() or 1)
        """For each area, the weight of each of its items."""
        self._unknown_sizes = (areas & self._unknown).sum(axis=1)
        pool = areas.any(axis=0)
        self._known_totals = self._totals(np.flatnonzero(pool & ~self._unknown).astype(np.int32))
        self._all_totals = self._known_totals + self._totals(np.flatnonzero(pool & self._unknown).astype(np.int32))

    def score(self, asked: Indices, scores: Floats, posterior: Floats) -> PercentScore:
        """Return one test's score. A NaN score is no answer. `posterior` has its weights on the estimator's grid."""
        items, marks = asked[~np.isnan(scores)], scores[~np.isnan(scores)]
        is_unknown = self._unknown[items]
        if len(items) and is_unknown.mean() >= 0.5:
            totals = self._known_totals - self._totals(items[~is_unknown])
            mean, variance = self._from_sample(items[is_unknown], marks[is_unknown])
        else:
            totals, mean, variance = self._all_totals - self._totals(items), 0.0, 0.0
        weights = posterior / posterior.sum()
        predicted = totals[0] @ weights
        mean += predicted + self._weights(items) @ marks
        variance += ((totals[0] - predicted) ** 2 + totals[1]) @ weights
        # Rounding removes what the subtractions leave of a pool that was answered whole.
        return PercentScore(
            round(100 * float(np.clip(mean, 0, 1)), 6), round(100 * _Z * max(float(variance), 0) ** 0.5, 4)
        )

    def _weights(self, items: Indices) -> Floats:
        return np.asarray(self._item_weights @ self._areas[:, items])

    def _totals(self, items: Indices) -> Floats:
        """Return two rows by nodes: the mean and the variance of the weighted sum of these items' marks."""
        totals = np.zeros((2, len(self._nodes)))
        for part in (items[start : start + _ITEMS_AT_ONCE] for start in range(0, len(items), _ITEMS_AT_ONCE)):
            mean, variance = self._parameters.score_moments(self._nodes[:, None], part)
            weights = self._weights(part)
            totals += mean @ weights, variance @ weights**2
        return totals

    def _from_sample(self, items: Indices, marks: Floats) -> tuple[float, float]:
        """Return the mean and the variance of what the unasked unknown items add, given the marks on asked ones."""
        sampled = self._areas[:, items]
        counts = sampled.sum(axis=1)
        left = self._unknown_sizes - counts
        means = np.where(counts > 0, sampled @ marks / np.maximum(counts, 1), marks.mean())
        spread = np.append(marks, _MADE_UP_MARKS).var()
        variances = spread * self._item_weights**2 * (left + left**2 / np.maximum(counts, 1))
        return float(self._item_weights * left @ means), float(variances.sum())


def _areas(model: CourseModel, constraints: CatConstraints) -> tuple[Mask, Floats]:
    """Return each area's items, and its share. Items on standby count only where a test cannot do without them."""
    is_short = constraints.members.sum(axis=1) < constraints.needs
    pool = np.asarray(np.where(is_short[:, None], constraints.scorable, constraints.members).any(axis=0))
    if not (targets := constraints.blueprint.targets):
        return pool[None], np.ones(1)
    columns = [model.content.concept_index[concept] for concept, _ in targets]
    return (model.item_concepts[:, columns].toarray().T > 0) & pool, np.array([share for _, share in targets], float)
