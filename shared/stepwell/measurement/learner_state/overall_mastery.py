"""Many learners' mastery of a whole course, without the cost of a tracer."""

import numpy as np

from stepwell.arrays import Floats, Indices
from stepwell.measurement.course_model import CourseModel
from stepwell.measurement.learner_state.mastery import Mastery
from stepwell.measurement.learner_state.mastery_evidence import MasteryEvidence

_NUMBERS_AT_ONCE = 2**20


def overall_mastery(
    model: CourseModel, learners: int, learner: Indices, item: Indices, score: Floats
) -> tuple[Floats, Indices]:
    """Return each learner's mean mastery over all the concepts, and how many of them they have mastered.

    The responses are unassisted, and each learner's are in order.
    """
    evidence = MasteryEvidence(model, 0)
    widest, size = int(np.diff(model.concept_links[0]).max()), max(_NUMBERS_AT_ONCE // evidence.end, 1)
    mean, mastered = np.zeros(learners), np.zeros(learners, np.int32)
    for start in range(0, learners, size):
        end = min(start + size, learners)
        theirs, states = (start <= learner) & (learner < end), np.zeros((end - start, evidence.end))
        value, answers = np.empty((2, np.count_nonzero(theirs), widest))
        evidence.advance(states, learner[theirs] - np.int32(start), item[theirs], score[theirs], value, answers)
        value, answers = evidence.values(states), evidence.answers(states)
        mean[start:end] = value.mean(axis=1)
        mastered[start:end] = Mastery(value, answers, value, value).mastered().sum(axis=1)
    return mean, mastered
