"""One step of a batch of adaptive tests: estimate, then stop or choose."""

from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import pairwise

import numpy as np

from stepwell.arrays import Codes, Floats, Indices, Mask
from stepwell.cat.ability_estimator import EapEstimator
from stepwell.cat.blueprint import Blueprint
from stepwell.cat.constraints.exposure_control import ExposureControl, within_allowance
from stepwell.cat.constraints.feasibility import check_feasible
from stepwell.cat.constraints.next_step import CatConstraints, CatStep, Purpose, keep_lowest, prefer
from stepwell.cat.percent_score import ScorePool
from stepwell.cat.pick_kernels import pick_by_merit
from stepwell.cat.selectors.max_information import MaximumInformation
from stepwell.cat.selectors.random_selection import RandomSelector
from stepwell.cat.selectors.registry import SELECTORS
from stepwell.cat.sittings import Sittings
from stepwell.course.content import Content
from stepwell.course.items import Item
from stepwell.errors import InputError
from stepwell.measurement.course_model import CourseModel
from stepwell.measurement.irt import ItemParameters

_SHORT_TEST = 32
_MERITS_AT_ONCE = 250_000
_RANDOM_DRAW_REASONS = {
    Purpose.TRIAL: "This question is on trial: it was drawn at random to learn how hard it is, and is not scored.",
    Purpose.EXPLORE: "This question was drawn at random from those with too few answers to tell how hard they are.",
}


@dataclass(frozen=True, eq=False, slots=True)
class NextItems:
    """Each test's ability, its standard error, next item (-1 if it stops), `StopReason` and `Purpose`."""

    theta: Floats
    se: Floats
    item: Indices
    stop: Codes
    purpose: Codes


class CatEngine:
    """Runs adaptive tests on one model. Build it once: it keeps nothing of any test, so threads may share it.

    `weights` are those of a selector that learns. `unknown` marks the items whose parameters are not known.
    """

    def __init__(
        self,
        model: CourseModel | ItemParameters,
        selector: str = "mfi",
        weights: bytes = b"",
        unknown: Mask | None = None,
    ) -> None:
        if isinstance(model, ItemParameters):
            model = CourseModel(Content(tuple(map(Item, model.ids))), model)
        _check_parameters(model.parameters)
        self.model = model
        self._parameters = model.parameters
        self._name = selector
        self._selector = SELECTORS.get(selector)(model, weights)
        self._estimators = {_SHORT_TEST: EapEstimator(model.parameters, _SHORT_TEST)}
        unknown = np.zeros(len(model.parameters), dtype=np.bool_) if unknown is None else unknown
        self.constraints = lru_cache(maxsize=64)(partial(CatConstraints, model=model, unknown=unknown))
        self.score_pool = lru_cache(maxsize=64)(partial(ScorePool, model))

    def with_wording_of(self, model: CourseModel) -> "CatEngine":
        """Return the engine for a model that differs from its own only in wording. The two share all their tables."""
        engine = copy(self)
        engine.model = model
        return engine

    def estimator(self, length: int) -> EapEstimator:
        """Return the estimator for tests of up to `length` questions. A finer grid is built on first use."""
        covered = _SHORT_TEST
        while covered < min(length, len(self._parameters)):
            covered *= 4
        if covered not in self._estimators:
            self._estimators[covered] = EapEstimator(self._parameters, covered)
        return self._estimators[covered]

    def estimator_for(self, scores: Floats, blueprint: Blueprint) -> EapEstimator:
        """Return the estimator for a blueprint's tests that have these scores, as tests by steps."""
        return self.estimator(max(blueprint.max_items, int(np.isfinite(scores).sum(axis=1).max(initial=0))))

    def check(self, blueprint: Blueprint, available: Mask | None = None) -> None:
        """Refuse a blueprint that these items, by default those not retired, cannot meet."""
        check_feasible(self.constraints(blueprint), self.model.active if available is None else available)

    def decide(
        self,
        asked: Indices,
        scores: Floats,
        blueprint: Blueprint,
        rng: np.random.Generator,
        available: Mask | None = None,
        exposure: ExposureControl | None = None,
    ) -> NextItems:
        """Estimate, then stop or choose, from each test's history as tests by steps.

        A NaN score was asked but gave no evidence. `available` marks the items that may be asked: one mask for all the
        tests, or a row for each. The ceiling holds among all the tests that share an `exposure`, and with none, among
        those of this call.
        """
        return self.choose(self.step(asked, scores, blueprint, rng, available, exposure), rng, exposure)

    def step(
        self,
        asked: Indices,
        scores: Floats,
        blueprint: Blueprint,
        rng: np.random.Generator,
        available: Mask | None = None,
        exposure: ExposureControl | None = None,
        *,
        replaced: Mask | None = None,
        trial: Mask | None = None,
        last_seen: Indices | None = None,
    ) -> CatStep:
        """Estimate abilities and apply the constraints: the first half of `decide`. It changes nothing.

        `replaced`, `trial` and `last_seen` are as in `Sittings`. By default, the trials are the questions on trial
        items. A caller that keeps its own estimates can use `CatConstraints.step` directly.
        """
        items = len(self._parameters)
        # The kernels check no bounds, and would be compiled again for arrays of another type or layout.
        asked, scores = np.asarray(asked), np.array(scores, dtype=np.float64, order="C")
        if asked.ndim != 2 or asked.shape != scores.shape:
            raise ValueError(f"asked and scores must both be tests by steps, not {asked.shape} and {scores.shape}.")
        if asked.size and not (asked.min() >= 0 and asked.max() < items):
            raise ValueError(f"asked must hold item indices from 0 to {items - 1}.")
        asked = np.array(asked, dtype=np.int32, order="C")
        if available is None:
            available = self.model.active
        available = np.array(available, dtype=np.bool_, order="C", ndmin=2)
        if available.shape not in ((1, items), (len(asked), items)):
            raise ValueError(f"available must have one entry for each of the {items} items, not {available.shape}.")

        constraints = self.constraints(blueprint)
        trial = constraints.on_trial[asked] if trial is None else trial
        scores[trial] = np.nan
        estimator = self.estimator_for(scores, blueprint)
        posterior = estimator.prior(len(asked))
        estimator.update(posterior, asked, scores)
        marks = replaced, trial if trial.any() else None, last_seen
        sittings = Sittings(asked, scores, posterior.theta, posterior.se, available, *marks)
        return constraints.step(sittings, rng, exposure)

    def choose(
        self,
        step: CatStep,
        rng: np.random.Generator,
        exposure: ExposureControl | None = None,
        preferred: Indices | None = None,
    ) -> NextItems:
        """Pick the next items and count their exposure: the second half of `decide`.

        A test gets its `preferred` item, unless that is -1 or can no longer be had.
        """
        sittings, constraints, exposure = step.sittings, self.constraints(step.blueprint), exposure or ExposureControl()
        item = np.full(len(sittings), -1, dtype=np.int32)
        wanted = item.copy() if preferred is None else np.asarray(preferred, dtype=np.int32)
        if wanted.shape != item.shape or (preferred is not None and wanted.max(initial=0) >= len(self._parameters)):
            raise ValueError("preferred must have an item's index, or -1, for each test.")
        groups: list[tuple[int, Mask | slice]] = [(0, slice(None))]
        if step.blueprint.targets or step.stop.any():
            areas = constraints.sequence[np.minimum(step.slot, step.blueprint.max_items)]
            groups = [(area, (step.stop == 0) & (areas == area)) for area in np.unique(areas[step.stop == 0]).tolist()]
        # What stopped tests leave unspent is given out along with the others' credit, as little of it could be saved.
        has_unspent = constraints.is_limited and step.stop.any()
        unspent = constraints.unspent(step) if has_unspent else np.zeros(len(constraints.needs))
        for area, rows in groups:
            credit = step.credit[rows] + unspent[area] / max(len(step.credit[rows]), 1)
            item[rows] = self._pick_items(step.where(rows), wanted[rows], constraints.debts(exposure), credit, rng)
            unspent[area] = 0
            if constraints.is_limited:
                exposure.settle(item[rows], constraints.earned(credit.sum() * (np.arange(len(unspent)) == area)))
        if unspent.any():
            exposure.settle(item[:0], constraints.earned(unspent))
        return NextItems(sittings.theta, sittings.se, item, step.stop, step.purpose)

    def within_ceiling(self, step: CatStep, exposure: ExposureControl | None = None) -> Mask:
        """Mark the items that meet every constraint, the exposure ceiling included, as tests by items."""
        debts = self.constraints(step.blueprint).debts(exposure)
        return step.sittings.legal() & within_allowance(debts, step.credit[:, None])

    def candidates(self, step: CatStep, exposure: ExposureControl | None = None) -> Mask:
        """Mark the items `within_ceiling` that keep concepts in balance. The ceiling gives way if it leaves none."""
        allowed = prefer(step.sittings.legal(), self.within_ceiling(step, exposure))
        return keep_lowest(allowed, self.constraints(step.blueprint).balance.loads(step.sittings, step.passed_over))

    def most_informative(self, theta: Floats, items: Mask) -> Indices:
        """Return, for each ability and its row of `items`, the one with the most information, or -1 if it has none."""
        if type(self._selector) is MaximumInformation:
            return self._selector.best_of(theta, items)
        merits = np.where(items, self._parameters.information(theta[:, None]), -1)
        return np.where(items.any(axis=1), merits.argmax(axis=1), -1).astype(np.int32)

    def explain(
        self, item: int, theta: float, se: float, answered: int, purpose: int = Purpose.MEASURE, chance: float = 0
    ) -> str:
        """Return why `item` is asked, in one sentence for a teacher. `chance` saves working out that of success."""
        if purpose:
            return _RANDOM_DRAW_REASONS[Purpose(purpose)]
        chosen = getattr(self._selector, "because", f"was chosen by the {self._name} selector")
        if answered:
            # Adding 0.0 turns the -0.0 that rounding can give into 0.0.
            level = (
                f"After {answered} answer{'s' * (answered != 1)} the learner's ability is estimated at "
                f"{round(theta, 2) + 0.0:.2f} (give or take {se:.2f}, where 0 is average)"
            )
        elif round(theta, 2):
            level = f"With no answers yet the learner is taken to have an ability of {theta:.2f}"
        else:
            level = "With no answers yet the learner is taken to be of average ability"
        difficulty = round(float(self._parameters.b[item]), 2) + 0.0
        chance = min(max(chance or float(self._parameters.probability(theta, item)), 0.01), 0.99)
        success = "earn half marks or more" if self._parameters.levels.graded[item] else "be answered correctly"
        return (
            f"{level}, and this question (difficulty {difficulty:.2f}, about {chance:.0%} likely to {success}) "
            f"{chosen}."
        )

    def _pick_items(
        self, step: CatStep, wanted: Indices, debts: Floats, credit: Floats, rng: np.random.Generator
    ) -> Indices:
        sittings, is_drawn, selector = step.sittings, step.purpose > 0, self._selector
        balance, among = self.constraints(step.blueprint).balance, step.blueprint.among_best
        selector_decides = wanted.max(initial=-1) < 0 and not is_drawn.any()
        if selector_decides and type(selector) is MaximumInformation and among == 1:
            return selector.search(sittings, balance, step.passed_over, debts, credit)
        is_unconstrained = len(sittings.available) == 1 and not (len(debts) or balance)
        if selector_decides and type(selector) is RandomSelector and is_unconstrained:
            return selector.draw(sittings, rng)
        luck = rng.random(len(sittings)) if among > 1 else np.zeros(len(sittings))
        picks, size = np.empty(len(sittings), dtype=np.int32), _MERITS_AT_ONCE // max(len(self._parameters), 1) + 1
        for part in (slice(start, start + size) for start in range(0, len(sittings), size)):
            some, credits = sittings.where(part), credit[part].copy()
            credits[0] += credit[: part.start].sum()
            legal, loads = some.legal(), balance.loads(some, step.passed_over[part])
            # The ceiling is applied as each test picks. Allowances grow meanwhile, so selectors are told only of this.
            offered = replace(some, available=prefer(legal, within_allowance(debts, credits.cumsum()[:, None])))
            merits = self._merits(offered, is_drawn[part], rng)
            picks[part] = pick_by_merit(merits, legal, loads, wanted[part], among, luck[part], debts, credits)
        return picks

    def _merits(self, offered: Sittings, is_drawn: Mask, rng: np.random.Generator) -> Floats:
        merits = np.empty(offered.available.shape)
        for selector, rows in ((self._selector, ~is_drawn), (RandomSelector(self.model), is_drawn)):
            if rows.any():
                theirs = offered if rows.all() else offered.where(rows)
                merits[rows] = self._validate_merits(selector.merits(theirs, rng), theirs.available)
        return merits

    def _validate_merits(self, merits: Floats, offered: Mask) -> Floats:
        given = np.asarray(merits)
        if given.shape != offered.shape or given.dtype.kind not in "fiub" or np.isnan(given[offered]).any():
            raise InputError(
                f"The selector {self._name!r} did not give a number for each test and each item. "
                "Fix it, or use another selector."
            )
        return np.where(offered, given, -np.inf)


def warm_up() -> None:
    """Compile or load the kernels, so that the first test does not wait for them."""
    engine = CatEngine(ItemParameters(("item",), np.ones(1), np.zeros(1), np.zeros(1)))
    for blueprint in (Blueprint(), Blueprint(among_best=2)):
        engine.decide(np.empty((1, 0), dtype=np.int32), np.empty((1, 0)), blueprint, np.random.default_rng(0))


def _check_parameters(parameters: ItemParameters) -> None:
    a, b, c = parameters.a, parameters.b, parameters.c
    usable = (np.abs(a) < 1e100) & (np.abs(b) < 1e100) & (c >= 0) & (c < 1)
    if not usable.all():
        at = int(usable.argmin())
        raise InputError(
            f"The item {parameters.ids[at]!r} has a = {a[at]:g}, b = {b[at]:g} and c = {c[at]:g}. "
            "Give it a finite a and b, and a c from 0 to below 1."
        )
    for item, levels in enumerate(parameters.thresholds):
        rising = all(one.score < then.score and a[item] * (then.b - one.b) > 0 for one, then in pairwise(levels))
        if levels and not (rising and c[item] == 0 and all(abs(one.b) < 1e100 for one in levels)):
            raise InputError(
                f"The graded item {parameters.ids[item]!r} needs c = 0, and finite thresholds that rise with the score."
            )
