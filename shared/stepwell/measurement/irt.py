"""Item parameters, and the response curves that they define."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy.special import expit

from stepwell.arrays import Floats, Indices
from stepwell.course.frames import Tabular
from stepwell.course.items import Item, Parameters, Threshold
from stepwell.measurement.estimation.score_levels import ScoreLevels


@dataclass(frozen=True, eq=False)
class ItemParameters(Tabular):
    """The curves of the items `ids`: `P = c + (1 - c) / (1 + exp(-a (theta - b)))`, with ability N(0, 1).

    `a` is discrimination, `b` difficulty and `c` guessing, each an array in the order of `ids`. `thresholds` has an
    entry for each item, or none at all where no item gives partial credit. A graded item (Samejima) has `c` = 0, and
    its `b` is that of its first threshold with a score of 0.5 or more.
    """

    ids: tuple[str, ...]
    a: Floats
    b: Floats
    c: Floats
    thresholds: tuple[tuple[Threshold, ...], ...] = ()

    @classmethod
    def of(cls, items: Sequence[Item], fitted: "ItemParameters | None" = None) -> "ItemParameters":
        """Return the parameters of `items`: fitted where there are any, else authored, else a = 1 and b = 0."""
        known = {} if fitted is None else fitted.by_id()
        return cls.from_ids({item.id: known.get(item.id) or item.parameters or Parameters() for item in items})

    @classmethod
    def from_ids(cls, items: Mapping[str, Parameters]) -> "ItemParameters":
        table = np.array([(p.a, p.b, p.c) for p in items.values()], dtype=np.float64).reshape(-1, 3)
        a, b, c = np.ascontiguousarray(table.T)
        thresholds = tuple(p.thresholds for p in items.values())
        return cls(tuple(items), a, b, c, thresholds if any(thresholds) else ())

    def by_id(self) -> dict[str, Parameters]:
        columns = self.a.tolist(), self.b.tolist(), self.c.tolist(), self.thresholds or [()] * len(self)
        return dict(zip(self.ids, map(Parameters, *columns), strict=True))

    def to_polars(self) -> pl.DataFrame:
        """Return the columns `item`, `a`, `b` and `c`, and with graded items also `b1`, `score1` and so on."""
        from stepwell.course.files.result_tables import parameter_table

        return parameter_table(self.by_id())

    def take(self, items: Indices) -> "ItemParameters":
        chosen = items.tolist()
        thresholds = tuple(self.thresholds[item] for item in chosen) if self.thresholds else ()
        ids = tuple(self.ids[item] for item in chosen)
        return ItemParameters(ids, self.a[items], self.b[items], self.c[items], thresholds if any(thresholds) else ())

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def index(self) -> dict[str, int]:
        return {item: position for position, item in enumerate(self.ids)}

    @cached_property
    def levels(self) -> ScoreLevels:
        return ScoreLevels.of([[level.score for level in item] for item in self.thresholds] or [()] * len(self))

    @cached_property
    def difficulties(self) -> Floats:
        """Items by thresholds, padded with NaN. A right/wrong item has one threshold, at `b`."""
        table = np.full(self.levels.cuts.shape, np.nan)
        table[:, 0] = self.b
        for item, levels in enumerate(self.thresholds):
            table[item, : len(levels)] = [level.b for level in levels]
        return table

    @cached_property
    def intercepts(self) -> Floats:
        """`-a b` for each of `difficulties`. The padding is minus infinity: a threshold that nobody passes."""
        return np.where(self.levels.used, -self.a[:, None] * self.difficulties, -np.inf)

    @property
    def point(self) -> Floats:
        """The parameters as `estimation.likelihood` lays them out."""
        return np.column_stack([self.a, self.c, np.where(self.levels.used, self.intercepts, 0)])

    def probability(self, theta: Floats | float, items: Indices | slice | int = slice(None)) -> Floats:
        """Return the probability of a right answer. `theta` is broadcast against `items`, by default all of them."""
        c = self.c[items]
        return np.asarray(c + (1 - c) * expit(self.a[items] * (theta - self.b[items])))

    def information(self, theta: Floats | float, items: Indices | slice | int = slice(None)) -> Floats:
        """Return Fisher information, computed in forms that stay finite in the tails.

        It is a^2 (1 - P) (P - c)^2 / (P (1 - c)^2) for a right/wrong item. For a graded one, where `p[k]` is the
        probability of passing threshold `k`, it is a^2 times the sum of p[k] (1 - p[k]) (p[k - 1] - p[k + 1]).
        """
        a, c, passing = self.a[items], self.c[items], self._threshold_probabilities(theta, items)
        known = passing[..., 0]
        p = np.maximum(c + (1 - c) * known, np.finfo(np.float64).tiny)
        plain = (1 - c) * (1 - known) * known * (known / p)
        if not self.thresholds:
            return np.asarray(a**2 * plain)
        around = np.concatenate([np.ones_like(passing[..., :1]), passing, np.zeros_like(passing[..., :1])], axis=-1)
        graded = (passing * (1 - passing) * (around[..., :-2] - around[..., 2:])).sum(axis=-1)
        return np.asarray(a**2 * np.where(self.levels.graded[items], graded, plain))

    def score_moments(self, theta: Floats, items: Indices) -> tuple[Floats, Floats]:
        """Return the mean and the variance of the score, with guessing and partial credit."""
        c, used = self.c[items, None], self.levels.used[items]
        passing = (c + (1 - c) * self._threshold_probabilities(theta, items)) * used
        scores = np.where(used, self.levels.scores[items], 0)
        mean, square = ((passing * np.diff(powers, prepend=0)).sum(axis=-1) for powers in (scores, scores**2))
        return mean, square - mean**2

    def simulate_scores(self, theta: Floats, items: Indices, luck: Floats) -> Floats:
        """Return simulated scores, given a uniform draw for each. An answer is right if `luck < probability`."""
        c = self.c[items, None]
        passed = luck[..., None] < c * self.levels.used[items] + (1 - c) * self._threshold_probabilities(theta, items)
        return np.asarray(np.where(passed, self.levels.scores[items], 0).max(axis=-1))

    def _threshold_probabilities(self, theta: Floats | float, items: Indices | slice | int) -> Floats:
        """Return the probability of passing each threshold without guessing, along a new last axis."""
        return np.asarray(expit(np.asarray(self.a[items] * theta)[..., None] + self.intercepts[items]))
