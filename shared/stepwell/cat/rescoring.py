"""The evidence of a finished test whose marks were corrected.

A corrected mark counts under its item's own parameters, unless those are unsound. An item that was calibrated under a
wrong key is flat or runs backwards, so a mark that rose would lower the ability. Such an item counts as a typical one
of its bank instead, and always moves the estimate from the first one in the direction that its mark has moved.
"""

from dataclasses import replace

import numpy as np

from stepwell.arrays import Floats, Indices, Mask
from stepwell.cat.constraints.next_step import CatStep
from stepwell.cat.engine import CatEngine
from stepwell.course.updates.corrections import MAX_DIFFICULTY, MIN_SLOPE
from stepwell.measurement.estimation.likelihood import log_likelihoods
from stepwell.measurement.irt import ItemParameters


def corrected_step(
    engine: CatEngine, step: CatStep, first_scores: Floats, *, was_precise: bool = False
) -> tuple[CatStep, Floats]:
    """Return one test's last step with its estimate and decision corrected, and its posterior's weights.

    `step` has the corrected marks, and `first_scores` the original ones, with NaN for a question that was not scored.
    A test that `was_precise` stopped at its target error, and is still decided like one.
    """
    sittings, blueprint, parameters = step.sittings, step.blueprint, engine.model.parameters
    asked, scores, first = sittings.asked[0], sittings.scores[0], np.nan_to_num(first_scores)
    changed = ~np.isnan(scores) & (scores != first) & ~_is_sound(parameters)[asked]
    estimator, constraints = engine.estimator_for(sittings.scores, blueprint), engine.constraints(blueprint)
    tilts = _tilts(parameters, asked[changed], first[changed], scores[changed], estimator.nodes)
    posterior = estimator.prior(1)
    posterior.weights[0] *= np.exp(tilts.sum(axis=0) - tilts.sum(axis=0).max())
    estimator.update(posterior, sittings.asked, sittings.scores)

    sittings = replace(sittings, theta=posterior.theta, se=posterior.se)
    edges = (blueprint.pass_mark or 0) + blueprint.indifference * np.array([-1.0, 1.0])
    at_edges = np.interp(edges, estimator.nodes, tilts[~constraints.unknown[asked[changed]]].sum(axis=0))
    judged = replace(sittings, se=np.minimum(sittings.se, blueprint.target_se)) if was_precise else sittings
    _, decision = constraints.stopping.apply(judged, step.slot, float(at_edges[1] - at_edges[0]))
    return replace(step, sittings=sittings, decision=decision), posterior.weights[0]


def _is_sound(parameters: ItemParameters) -> Mask:
    return (parameters.a >= MIN_SLOPE) & (np.abs(parameters.b) <= MAX_DIFFICULTY)


def _tilts(parameters: ItemParameters, items: Indices, first: Floats, scores: Floats, nodes: Floats) -> Floats:
    """Return, as items by nodes, what to add to the log likelihood of each corrected mark of an unsound item."""
    if not len(items):
        return np.zeros((0, len(nodes)))
    own = parameters.take(items)
    table, places = log_likelihoods(own.levels, own.point, nodes), np.arange(len(items), dtype=np.int32)
    was, now = (np.diff(table[own.levels.rows(places, marks)]) for marks in (first, scores))
    wrong, right = np.diff(_typical_log_likelihoods(parameters, nodes))
    typical = scores[:, None] * right + (1 - scores[:, None]) * wrong
    # A log likelihood that is steeper than the first everywhere raises the posterior, whatever the other answers.
    change = (scores - first)[:, None]
    least = was + MIN_SLOPE * change * np.diff(nodes)
    wanted = np.where(change > 0, np.maximum(typical, least), np.minimum(typical, least))
    return np.pad(np.cumsum(wanted - now, axis=1), ((0, 0), (1, 0)))


def _typical_log_likelihoods(parameters: ItemParameters, nodes: Floats) -> Floats:
    """Return the log likelihoods of a wrong and a right answer to an item with the medians of the sound ones."""
    sound = _is_sound(parameters)
    a, b = (np.median(parameters.a[sound]), np.median(parameters.b[sound])) if sound.any() else (1.0, 0.0)
    typical = ItemParameters(("typical",), np.array([a]), np.array([b]), np.zeros(1))
    return log_likelihoods(typical.levels, typical.point, nodes)
