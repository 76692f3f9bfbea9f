"""One stored test joined to the library: its step, and the test as callers get it."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from stepwell.arrays import Mask
from stepwell.cat import Blueprint, CatEngine, ExposureControl, Purpose
from stepwell.cat.constraints.next_step import CatConstraints, CatStep
from stepwell.cat.lacat import Lacat, LacatAgents
from stepwell.cat.ragged import Answered, GeneratorPerTest, pad_histories
from stepwell.cat.selectors.registry import LACAT
from stepwell.course.content import Content
from stepwell.llm import LlmCaller
from stepwell.v1 import cat_pb2 as cat
from stepwell_cat_selector.exposure_counts import LocalExposure

_TRIAL = cat.PURPOSE_TRIAL


@dataclass(eq=False)
class CatSession:
    """A stored test with its engine, which runs `selector`. `active` marks the items that are not retired by now.

    `count` is the exposure count, under a ceiling. The learner's other tests have the items `open_elsewhere`.
    `latest` is the course's content by now.
    """

    test: cat.Test
    blueprint: Blueprint
    engine: CatEngine
    selector: str
    uncalibrated: bool
    active: Mask
    count: LocalExposure | None
    latest: Content
    open_elsewhere: frozenset[str] = frozenset()

    @property
    def constraints(self) -> CatConstraints:
        return self.engine.constraints(self.blueprint)

    @property
    def exposure(self) -> ExposureControl | None:
        return self.count.exposure if self.count else None

    @property
    def available(self) -> Mask:
        return self._without(self.active, self.test.seen)

    @property
    def askable(self) -> Mask:
        """The available items that are not open in another test of the learner's."""
        return self._without(self.available, self.open_elsewhere)

    @property
    def pool(self) -> list[str]:
        """The items that the test might ask."""
        return [self.engine.model.parameters.ids[i] for i in np.flatnonzero(self.constraints.pool & self.available)]

    @cached_property
    def step(self) -> CatStep:
        """The engine's step, after the answers that the test has when this is first read."""
        return step_together([self])

    @property
    def history(self) -> list[Answered]:
        index = self.engine.model.content.item_index
        return [
            (index[one.item], math.nan, one.replaced, one.audit.purpose == _TRIAL)
            if one.unscored
            else (index[one.item], one.score, False, False)
            for one in self.test.asked
        ]

    @property
    def needs_deliberation(self) -> bool:
        """Whether LACAT's agents run now. They also run before a trial, or its speed would give it away."""
        if self.selector != LACAT:
            return False
        step, is_drawn = self.step, self.step.purpose[0] == Purpose.EXPLORE
        return not (step.stop[0] or is_drawn or np.isnan(step.sittings.scores).all())

    async def deliberate(self, caller: LlmCaller) -> cat.Deliberation:
        candidates = self.engine.candidates(self.step, self.exposure)[0]
        shuffling = np.random.default_rng([self.test.settings.seed, len(self.test.asked), 1])
        advice = await self.lacat.advise(self.step, 0, candidates, shuffling, caller)
        ids = self.engine.model.parameters.ids
        return cat.Deliberation(
            profile=cat.Profile(**advice.profile.model_dump()) if advice.profile else None,
            criticism=advice.criticism,
            shortlist=[ids[item] for item in advice.shortlist],
            pick=ids[advice.item] if advice.item >= 0 else "",
            reason=advice.reason,
            by_model=advice.by_model,
            fallbacks=advice.fallbacks,
        )

    def _without(self, items: Mask, names: Collection[str]) -> Mask:
        if not names:
            return items
        index, items = self.engine.model.content.item_index, items.copy()
        items[[index[name] for name in names if name in index]] = False
        return items

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng([self.test.settings.seed, len(self.test.asked)])

    @property
    def lacat(self) -> Lacat:
        off = self.test.settings.lacat
        return Lacat(self.engine, LacatAgents(not off.no_summarizer, not off.no_reasoner, not off.no_critic))


def step_together(sessions: Sequence[CatSession]) -> CatStep:
    """Estimate and constrain, in one batch, tests that share their engine, blueprint and count of exposure."""
    first, last_seen = sessions[0], None
    asked, scores, replaced, trial = pad_histories([session.history for session in sessions])
    masks = [session.askable for session in sessions]
    for row, session in enumerate(sessions):
        if (memory := session.test.memory).met and session.test.settings.prefer_unseen:
            if last_seen is None:
                last_seen = np.zeros((len(sessions), len(first.active)), dtype=np.int32)
            last_seen[row, list(memory.met)] = memory.recency
    return first.engine.step(
        asked,
        scores,
        first.blueprint,
        GeneratorPerTest([partial(getattr, session, "rng") for session in sessions]),
        masks[0] if all(mask is masks[0] for mask in masks) else np.array(masks),
        first.exposure,
        replaced=replaced if replaced.any() else None,
        trial=trial,
        last_seen=last_seen,
    )


def reveal_reason(asked: cat.AskedItem) -> None:
    """Replace the neutral reason that hid trials with the true one from the audit."""
    if asked.audit.reason:
        asked.reason = asked.audit.reason
        asked.audit.ClearField("reason")


def public_view(test: cat.Test) -> cat.Test:
    """Return a copy of the test, without what the service keeps for itself."""
    copy = cat.Test()
    copy.CopyFrom(test)
    copy.ClearField("memory")
    return copy
