"""The result of a finished test, and the scoring of one that ended early."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from stepwell.arrays import Floats, Indices, Mask
from stepwell.cat.constraints.next_step import CatStep, Purpose
from stepwell.cat.engine import CatEngine
from stepwell.cat.pass_rule import Decision
from stepwell.cat.rescoring import corrected_step
from stepwell.cat.subscores import ConceptSubscore, concept_subscores


@dataclass(frozen=True)
class CatResult:
    """One test's result. `low` and `high` bound the 95% interval of ability, from the normal approximation.

    `percent` and `percent_margin` are as in `percent_score`.
    """

    theta: float
    se: float
    low: float
    high: float
    decision: Decision
    pass_probability: float | None
    subscores: tuple[ConceptSubscore, ...]
    uncalibrated_questions: int
    unreached: int
    percent: float
    percent_margin: float


def final_result(
    engine: CatEngine,
    answered: CatStep,
    last: CatStep,
    retired: tuple[int, ...] = (),
    first_scores: Floats | None = None,
    *,
    was_precise: bool = False,
) -> CatResult:
    """Return one test's result. `last` is `answered`, or that with the unreached questions added as wrong.

    The `retired` items are left out of the pool. If marks were corrected, `first_scores` has the original ones for the
    questions of `last`; it and `was_precise` are as in `corrected_step`.
    """
    estimator = engine.estimator_for(last.sittings.scores, last.blueprint)
    if first_scores is None:
        posterior = estimator.prior(1)
        estimator.update(posterior, last.sittings.asked, last.sittings.scores)
        weights = posterior.weights[0]
    else:
        last, weights = corrected_step(engine, last, first_scores, was_precise=was_precise)
    pool = engine.score_pool(engine.constraints(last.blueprint), estimator, retired)
    percent, margin = pool.score(last.sittings.asked[0], last.sittings.scores[0], weights)
    asked, scores, mark = answered.sittings.asked[0], answered.sittings.scores[0], last.blueprint.pass_mark
    theta, se = float(last.sittings.theta[0]), float(last.sittings.se[0])
    ability = NormalDist(theta, max(se, 1e-9))
    return CatResult(
        theta,
        se,
        low=ability.inv_cdf(0.025),
        high=ability.inv_cdf(0.975),
        decision=Decision(last.decision[0]),
        pass_probability=None if mark is None else 1 - ability.cdf(mark),
        subscores=concept_subscores(engine.model, asked, scores, answered.sittings.theta[0]),
        uncalibrated_questions=int(engine.constraints(last.blueprint).unknown[asked[np.isfinite(scores)]].sum()),
        unreached=int(last.slot[0] - answered.slot[0]),
        percent=percent,
        percent_margin=margin,
    )


def score_unreached_as_wrong(
    engine: CatEngine, step: CatStep, available: Mask, first: Indices, rng: np.random.Generator
) -> CatStep:
    """Return the step at which one test would have stopped, had every answer from this step on been wrong.

    So leaving questions unanswered is no better than getting them wrong. `first` has the scored question that was open,
    if any. The others are the selector's, and count for no exposure.
    """
    item, is_trial = first, False
    while not step.stop[0]:
        if not len(item):
            item, is_trial = engine.choose(step, rng).item, step.purpose[0] == Purpose.TRIAL
        so_far = step.sittings
        step = engine.step(
            np.append(so_far.asked, item)[None],
            np.append(so_far.scores, 0.0)[None],
            step.blueprint,
            rng,
            available,
            replaced=_append_mark(so_far.replaced, so_far.asked, mark=False),
            trial=_append_mark(so_far.trial, so_far.asked, mark=is_trial),
        )
        item = item[:0]
    return step


def _append_mark(marks: Mask | None, asked: Indices, *, mark: bool) -> Mask:
    return np.append(np.zeros(asked.shape, dtype=np.bool_) if marks is None else marks, mark)[None]
