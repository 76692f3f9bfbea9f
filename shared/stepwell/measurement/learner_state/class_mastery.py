"""What a class's mastery says of each learner and each concept. A concept that is not assessed is never called weak."""

from itertools import compress
from typing import NamedTuple

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from stepwell.arrays import Floats
from stepwell.measurement.learner_state.mastery import Mastery

WEAK = 0.35
"""The mastery below which a concept is called weak. One right answer, if it is hard to guess, gives more."""


class ConceptStanding(NamedTuple):
    """How a class does on the concept of index `concept`. `mean` is over the `assessed` learners, and 0 with none.

    `weakest` has the indices of the assessed learners who have not mastered it, the weakest first.
    """

    concept: int
    assessed: int
    mastered: int
    mean: float
    weakest: list[int]


class Gap(NamedTuple):
    """A concept that a learner has not mastered, and its prerequisites that they have not mastered either.

    `start_with` is what to practise first: the concept, or the weak prerequisite that lies at the root of it.
    """

    concept: str
    unmet: list[str]
    start_with: str


def mean_mastery(mastery: Mastery) -> Floats:
    """Return each learner's mean over the concepts on which they are assessed, or NaN where there are none."""
    counts = mastery.assessed.sum(axis=-1)
    totals = np.where(mastery.assessed, mastery.value, 0).sum(axis=-1)
    return np.where(counts > 0, totals / np.maximum(counts, 1), np.nan)


def levels(mastery: Mastery) -> NDArray[np.str_]:
    """Return "none" where a concept is not assessed, and elsewhere "weak", "partial" or "mastered"."""
    cases = [~mastery.assessed, mastery.mastered(), mastery.value < WEAK]
    return np.select(cases, ["none", "mastered", "weak"], "partial")


def concept_standings(mastery: Mastery, named: int = 5) -> list[ConceptStanding]:
    """Return the concepts, the weakest first and the unassessed last, each with up to `named` of its learners.

    One learner's slip must not head the list, so concepts with under a quarter as many assessed learners as the best
    known one follow the others.
    """
    assessed, mastered, standings = mastery.assessed, mastery.mastered(), []
    for concept in range(mastery.value.shape[1]):
        value, known, done = mastery.value[:, concept], assessed[:, concept], mastered[:, concept]
        lacking = np.flatnonzero(known & ~done)
        weakest = lacking[np.argsort(value[lacking], kind="stable")[:named]].tolist()
        mean = float(value[known].mean()) if known.any() else 0.0
        standings.append(ConceptStanding(concept, int(known.sum()), int(done.sum()), mean, weakest))
    most = max((one.assessed for one in standings), default=0)
    return sorted(standings, key=lambda one: (not one.assessed, 4 * one.assessed < most, one.mean, -one.assessed))


def learners_lacking(mastery: Mastery) -> list[int]:
    """Return the indices of the learners who have not mastered one concept, the weakest first and the unassessed last.

    `mastery` has one figure for each learner. Of two equal values, that which rests on more answers comes first.
    """
    order = np.lexsort((-mastery.answers, mastery.value, ~mastery.assessed))
    return [int(learner) for learner in order[~mastery.mastered()[order]]]


def learner_gaps(graph: "nx.DiGraph[str]", concepts: list[str], mastery: Mastery) -> list[Gap]:
    """Return those of `concepts` that one learner has not mastered: the weakest first, and the unassessed last."""
    # Of two equal values, that which rests on more answers is the surer weakness.
    value = dict(zip(concepts, zip(mastery.value.tolist(), (-mastery.answers).tolist(), strict=True), strict=True))
    unmastered = compress(concepts, ~mastery.mastered())
    weak = set(compress(concepts, mastery.assessed & ~mastery.mastered()))
    ordered = sorted(unmastered, key=lambda concept: (concept not in weak, value[concept]))
    place = {concept: number for number, concept in enumerate(ordered)}
    unmet = {concept: sorted(place.keys() & graph.pred.get(concept, ()), key=place.__getitem__) for concept in ordered}

    def root_of(concept: str) -> str:
        while unmet[concept] and unmet[concept][0] in weak:
            concept = unmet[concept][0]
        return concept

    return [Gap(concept, unmet[concept], root_of(concept)) for concept in ordered]
