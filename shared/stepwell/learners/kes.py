"""KES, the usual simulator of path research: a frozen DKT, fed its own answers. A baseline."""

import numpy as np

from stepwell.arrays import Floats, Indices
from stepwell.course.log import Log
from stepwell.learners.ability_scale import AbilityScale
from stepwell.learners.dice import Dice
from stepwell.learners.learner import LearnerModel
from stepwell.measurement import tracers
from stepwell.measurement.calibration import TooLittleData
from stepwell.measurement.course_model import CourseModel
from stepwell.measurement.tracers.replay import final_states

_TRACER = "dkt"


class KesLearners(LearnerModel):
    """All begin alike, and differ by their luck. A right answer raises the state whether or not anything taught."""

    needs_torch = True

    @staticmethod
    def train(course: CourseModel, log: Log, seed: int) -> bytes:
        try:
            return tracers.train_tracer(_TRACER, course, log, seed).weights
        except TooLittleData:
            raise TooLittleData("The log is too small to train the DKT of kes. Use the learner model irt.") from None

    def __init__(self, course: CourseModel, weights: bytes) -> None:
        self.course = course
        self._tracer = tracers.TrainedTracer(_TRACER, weights).build(course)
        self._scale = AbilityScale(course)

    def draw(self, dice: Dice) -> Floats:
        return self._tracer.start(len(dice))

    def follow(self, log: Log) -> Floats:
        return final_states(self._tracer, self.course.content, log.mastery_evidence())

    def chance(self, states: Floats, item: Indices) -> Floats:
        return self._tracer.predict(states, np.arange(len(states), dtype=np.int32), item)

    def score(self, states: Floats, item: Indices, luck: Floats) -> Floats:
        return (luck < self.chance(states, item)).astype(np.float64)

    def practise(self, states: Floats, item: Indices, score: Floats, teaching: float = 1.0) -> Floats:
        return self._tracer.update(states, np.arange(len(states), dtype=np.int32), item, score).states

    def ability(self, states: Floats) -> Floats:
        return self._scale.ability(self.chance, states)

    def mastery(self, states: Floats) -> Floats:
        return self._tracer.mastery(states)
