"""A blueprint applied to a bank: whether each test goes on, and which items its next question may be.

After content targets and enemies, each of these rules keeps the items that meet it, unless that would leave none: known
parameters (if such items can fill half the test), unseen, within the exposure ceiling, known parameters, on the least
covered concept, and of repeats the longest unseen. The selector chooses among the rest.
"""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
from scipy import sparse

from stepwell.arrays import Codes, Floats, Indices, Mask
from stepwell.cat.blueprint import Blueprint
from stepwell.cat.constraints.concept_balancing import ConceptBalancer
from stepwell.cat.constraints.content_targets import apportion_slots
from stepwell.cat.constraints.exposure_control import ExposureControl, within_allowance
from stepwell.cat.constraints.item_pools import area_ceilings, area_pools
from stepwell.cat.sittings import Sittings
from stepwell.cat.stopping import StoppingRules
from stepwell.errors import InputError
from stepwell.measurement.course_model import CourseModel

QUESTIONS_PER_TRIAL = 10


class Purpose(IntEnum):
    """Why a question is asked. Items with unknown parameters are drawn at random, for a trial or to explore.

    A trial is not scored. An exploring question is, because the known items cannot fill the test.
    """

    MEASURE = 0
    TRIAL = 1
    EXPLORE = 2


@dataclass(frozen=True, eq=False, slots=True)
class CatStep:
    """Each test's `StopReason` and `Decision`, and the `Purpose` and the slot, from 0, of its next question.

    The sittings' `available` has only the items that the blueprint allows next. `credit` is what the slot adds to the
    allowance of exposure of each item in its area. `passed_over` is as in `ConceptBalancer`.
    """

    blueprint: Blueprint
    sittings: Sittings
    stop: Codes
    decision: Codes
    purpose: Codes
    slot: Indices
    credit: Floats
    passed_over: Mask

    def where(self, keep: Mask | slice) -> "CatStep":
        parts = self.stop[keep], self.decision[keep], self.purpose[keep], self.slot[keep], self.credit[keep]
        return CatStep(self.blueprint, self.sittings.where(keep), *parts, self.passed_over[keep])


class CatConstraints:
    """A blueprint's constraints on one bank, where `unknown` marks the items whose parameters are not known.

    An *area* is a content target's concept. A test with no targets has one area.
    """

    def __init__(self, blueprint: Blueprint, model: CourseModel, unknown: Mask) -> None:
        self.blueprint, self.unknown, index = blueprint, unknown, model.content.item_index
        self.bank = model.active.copy()
        self.bank[_indices_of("item", blueprint.exclude, index)] = False
        self.reserved = unknown & bool(blueprint.trials and not blueprint.trial_items)
        """The items that are asked on trial or not at all."""
        self.reserved[_indices_of("trial item", blueprint.trial_items, index)] = True

        names = [concept for concept, _ in blueprint.targets]
        columns = _indices_of("concept", names, model.content.concept_index)
        self.sequence = apportion_slots([share for _, share in blueprint.targets] or [1.0], blueprint.max_items + 1)
        self.needs = np.bincount(self.sequence[:-1], minlength=len(names)).astype(np.int32)
        self.areas = tuple(names[area] for area in self.sequence[:-1]) if names else ()
        """The concept of each slot, if there are targets."""
        fits = (model.item_concepts[:, columns].toarray().T > 0) if names else np.ones((1, len(unknown)), np.bool_)
        fits &= self.bank & ~self.reserved & (self.needs > 0)[:, None]
        groups = [_indices_of("item", set(group), index) for group in blueprint.enemies]
        ends, members = np.cumsum([0, *map(len, groups)]), [item for group in groups for item in group]
        self.groups = sparse.csr_array((np.ones(len(members), np.int32), members, ends), (len(groups), len(unknown)))

        self.members, standby = area_pools(fits, unknown, self.needs, blueprint.max_exposure)
        """Areas by items: those that fill the area's slots. The standby items do once no member is left."""
        self.scorable = self.members | standby
        ceilings = area_ceilings(self.members, self.needs, groups, blueprint.max_exposure)
        self.ceiling, self.is_limited = float(ceilings.max()), bool(ceilings[self.needs > 0].min() < 1)
        self._per_slot = ceilings / np.maximum(self.needs, 1)

        spare = np.asarray(standby.any(axis=0) & ~self.members.any(axis=0))
        self.on_trial: Mask = self.reserved if self.reserved.any() else spare
        is_full = (self.members.sum(axis=1) >= self.needs).all() and not blueprint.trial_items
        usual = (blueprint.max_items + QUESTIONS_PER_TRIAL // 2) // QUESTIONS_PER_TRIAL if is_full else 0
        self.trials = (usual if blueprint.trials is None else blueprint.trials) * bool(self.on_trial.any())
        """The most trials that a test has."""
        self._has_unknown = bool((self.scorable & unknown).any())
        self.balance = ConceptBalancer(model, blueprint.max_items, wanted=blueprint.balance_concepts and not names)
        self.stopping = StoppingRules(blueprint, model.parameters, unknown)

    @property
    def pool(self) -> Mask:
        """The items that a test might ask."""
        return np.asarray(self.scorable.any(axis=0) | (self.on_trial & self.bank & bool(self.trials)))

    def step(self, sittings: Sittings, rng: np.random.Generator, exposure: ExposureControl | None = None) -> CatStep:
        """Apply the stopping rules to each test, and narrow its available items to those that may come next."""
        blueprint, (tests, steps) = self.blueprint, sittings.asked.shape
        slot, trials, is_credited = _progress(sittings)
        free = sittings.available & self.bank
        if blueprint.enemies:
            free = free & ~self._enemies_of(sittings.asked)
        is_uniform = not blueprint.targets or (sittings.replaced is None and sittings.trial is None)
        areas = self.sequence[np.minimum([steps] if is_uniform else slot, blueprint.max_items)]
        sittings = replace(sittings, available=free & self.scorable[areas])
        stop, decision = self.stopping.apply(sittings, slot)
        credit, purpose = np.zeros(tests), np.zeros(tests, dtype=np.int8)
        if self.is_limited:
            credit += np.logical_not(is_credited) * self._per_slot[areas]
        if self._has_unknown or self.trials or sittings.last_seen is not None:
            debts = self.debts(exposure)
            items = self._items_to_score(sittings, areas, debts, credit)
            purpose[(items & self.unknown).any(axis=1)] = Purpose.EXPLORE
            if self.trials:
                due = np.where(stop > 0, 0, self.trials - trials)
                is_trial, pool = self._trial_items(replace(sittings, available=free), slot, due, debts, credit, rng)
                purpose[is_trial], items[is_trial] = Purpose.TRIAL, pool[is_trial]
            sittings = replace(sittings, available=items)
        if self.is_limited and (self.trials or stop.any()):
            credit *= np.where(stop > 0, slot < blueprint.max_items, purpose != Purpose.TRIAL.value)
        return CatStep(blueprint, sittings, stop, decision, purpose, slot, credit, self.balance.passed_over(tests, rng))

    def debts(self, exposure: ExposureControl | None) -> Floats:
        """Return how far each item has overdrawn its allowance of exposure, or an empty array with no ceiling."""
        return (exposure or ExposureControl()).debts(len(self.bank) * self.is_limited)

    def earned(self, credit: Floats) -> Floats:
        """Return each item's allowance from a credit to each area. Items on trial earn with every question."""
        return np.asarray(credit @ self.members + self.on_trial * (credit @ self.needs / self.blueprint.max_items))

    def unspent(self, step: CatStep) -> Floats:
        """Return the credit to each area for the slots that the step's stopped tests will never fill."""
        slots, areas = self.blueprint.max_items, len(self.needs)
        last = np.minimum(step.slot[step.stop > 0], slots)
        stopped_before = np.bincount(last + 1, minlength=slots).cumsum()[:slots]
        later = np.bincount(self.sequence[:-1], stopped_before, areas) * self._per_slot
        return np.asarray(later + np.bincount(self.sequence[last], step.credit[step.stop > 0], areas))

    def _enemies_of(self, asked: Indices) -> Mask:
        ends, shape = np.arange(len(asked) + 1) * asked.shape[1], (len(asked), self.groups.shape[1])
        history = sparse.csr_array((np.ones(asked.size, np.int32), asked.ravel(), ends), shape=shape)
        return np.asarray(((history @ self.groups.T) @ self.groups).astype(np.bool_).toarray())

    def _items_to_score(self, sittings: Sittings, areas: Indices, debts: Floats, credit: Floats) -> Mask:
        """Mark each test's candidates for a scored question, by the module's order of rules."""
        items, last_seen = prefer(sittings.legal(), self.members[areas]), sittings.last_seen
        if last_seen is not None:
            items = prefer(items, last_seen == 0)
        if (is_mixed := np.asarray((items & self.unknown).any(axis=1))).any():
            known = items & ~self.unknown
            is_known = _ration(is_mixed, known, debts, credit) | ~is_mixed
            items = np.where(is_known[:, None], known, items & self.unknown)
        if last_seen is not None and (are_repeats := (items & (last_seen > 0)).any(axis=1, keepdims=True)).any():
            loads = self.balance.loads(sittings, np.zeros((len(sittings), 0), dtype=np.bool_))
            oldest = keep_lowest(keep_lowest(prefer(items, within_allowance(debts, credit[:, None])), loads), last_seen)
            items = np.where(are_repeats, oldest, items)
        return items

    def _trial_items(
        self, sittings: Sittings, slot: Indices, due: Indices, debts: Floats, credit: Floats, rng: np.random.Generator
    ) -> tuple[Mask, Mask]:
        """Mark the tests that have a trial next, and their candidates for it.

        Trials fall at random between the first question and the last, so that none can be told by its place. A trial
        that the blueprint did not ask for is never a repeat, nor over the ceiling.
        """
        pool, before_last = sittings.legal() & self.on_trial, self.blueprint.max_items - slot - 1
        unseen = np.ones((1, 1), dtype=np.bool_) if sittings.last_seen is None else sittings.last_seen == 0
        is_time = (rng.random(len(slot)) * (due + before_last) < due) & ((slot > 0) | (before_last == 0)) & (due > 0)
        if self.blueprint.trials:
            return is_time & pool.any(axis=1), prefer(pool, unseen)
        return _ration(is_time, pool & unseen, debts, credit * ~is_time), pool & unseen


def _ration(wanting: Mask, items: Mask, debts: Floats, credit: Floats) -> Mask:
    """Mark the first of the `wanting` tests, as many as can have one of their `items` within the ceiling."""
    can = wanting & (items & within_allowance(debts, credit.cumsum()[:, None])).any(axis=1)
    if not len(debts):
        return np.asarray(can)
    uses = np.maximum(np.floor(credit.sum() - debts[items[can].any(axis=0)]) + 1, 0).sum()
    return np.asarray(can & (can.cumsum() <= max(uses, 1)))


def _progress(sittings: Sittings) -> tuple[Indices, Indices | int, Mask | bool]:
    """Return the slots filled, the trials asked, and whether the open slot has had a question already."""
    tests, steps = sittings.asked.shape
    if sittings.replaced is None and sittings.trial is None:
        return np.full(tests, steps, dtype=np.int32), 0, False
    counted, place = sittings.counted(), np.arange(1, steps + 1)
    trial = np.zeros_like(counted) if sittings.trial is None else sittings.trial
    is_credited = (~(counted | trial) * place).max(axis=1, initial=0) > (counted * place).max(axis=1, initial=0)
    return counted.sum(axis=1, dtype=np.int32), trial.sum(axis=1, dtype=np.int32), is_credited


def _indices_of(kind: str, names: Iterable[str], index: dict[str, int]) -> list[int]:
    for name in names:
        if name not in index:
            nearest = ", ".join(map(repr, difflib.get_close_matches(name[:100], list(index)[:10_000], cutoff=0)))
            raise InputError(f"The course has no {kind} {name[:100]!r}. The nearest are {nearest or 'none'}.")
    return [index[name] for name in names]


def prefer(items: Mask, wanted: Mask) -> Mask:
    """Narrow a mask of tests by items to the wanted ones, in each test that has any. Any other keeps all it had."""
    both = items & wanted
    return np.where(both.any(axis=1, keepdims=True), both, items)


def keep_lowest(items: Mask, ranks: Indices) -> Mask:
    """Keep each test's items of the lowest rank."""
    least = np.where(items, ranks, np.iinfo(np.int32).max).min(axis=1, keepdims=True)
    return np.asarray(items & (ranks == least))
