"""The stopping rules: a test ends on a decision, on precision, at its length, or when it runs out of items."""

from enum import IntEnum

import numpy as np

from stepwell.arrays import Codes, Indices, Mask
from stepwell.cat.blueprint import Blueprint
from stepwell.cat.pass_rule import Decision, PassRule
from stepwell.cat.sittings import Sittings
from stepwell.measurement.irt import ItemParameters


class StopReason(IntEnum):
    GOING = 0
    LENGTH = 1
    PRECISION = 2
    BANK_EXHAUSTED = 3
    DECISION = 4


class StoppingRules:
    def __init__(self, blueprint: Blueprint, parameters: ItemParameters, unknown: Mask) -> None:
        self._blueprint, mark = blueprint, blueprint.pass_mark
        self._pass_rule = None if mark is None else PassRule(mark, blueprint, parameters, unknown)

    def apply(self, sittings: Sittings, slot: Indices, shift: float = 0) -> tuple[Codes, Codes]:
        """Return each test's `StopReason` and `Decision`. Reasons rank: decision, precision, length, empty bank.

        `shift` is further evidence for a pass, as in `PassRule.evaluate`.
        """
        blueprint, steps = self._blueprint, sittings.asked.shape[1]
        stop, decision = np.zeros((2, len(sittings)), dtype=np.int8)
        if len(sittings.available) != 1 or np.count_nonzero(sittings.available) <= steps:
            stop[~sittings.legal().any(axis=1)] = StopReason.BANK_EXHAUSTED
        if steps >= blueprint.max_items:
            stop[slot >= blueprint.max_items] = StopReason.LENGTH
        if blueprint.target_se == 0 and blueprint.pass_mark is None:
            return stop, decision
        scored = steps - np.isnan(sittings.scores).sum(axis=1)
        enough = scored >= max(blueprint.min_items, 1)
        stop[enough & (sittings.se <= blueprint.target_se) & (blueprint.target_se > 0)] = StopReason.PRECISION
        if self._pass_rule is None:
            return stop, decision
        is_above, is_clear = self._pass_rule.evaluate(sittings, shift)
        stop[enough & is_clear] = StopReason.DECISION
        is_decided = stop == StopReason.DECISION
        if not blueprint.indifference:
            is_complete = (stop == StopReason.LENGTH) & enough & (2 * scored > blueprint.max_items)
            is_decided |= is_complete | (stop == StopReason.PRECISION)
        decision[:] = np.where(is_decided, np.where(is_above, Decision.PASS, Decision.FAIL), Decision.UNSURE)
        return stop, decision
