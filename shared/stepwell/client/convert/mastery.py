"""Converting mastery to protobuf messages and back."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from stepwell.client.convert.messages import set_time
from stepwell.measurement.course_model import CourseModel
from stepwell.measurement.learner_state.mastery import Mastery
from stepwell.v1 import course_pb2


def mastery_messages(mastery: Mastery, concepts: Sequence[str], now: float) -> list[course_pb2.Mastery]:
    """Return a message for each of `concepts`, which name the first entries of `mastery`."""
    columns = mastery.value, mastery.answers, mastery.mastered(), mastery.chance, mastery.review_time, mastery.due(now)
    messages = []
    for concept, value, answers, mastered, chance, review_time, due in zip(
        concepts, *(column.tolist() for column in columns), strict=False
    ):
        message = course_pb2.Mastery(
            concept=concept, value=value, answers=int(answers), mastered=mastered, chance=chance, due=due
        )
        if not math.isnan(review_time):
            set_time(message.review_time, review_time)
        messages.append(message)
    return messages


def mastery_from_rows(rows: Sequence[course_pb2.MasteryRow], concepts: int) -> Mastery:
    """Return mastery as [learners, concepts]. Rows have no chance and no time of review, so those are NaN."""
    value, answers, unknown = np.full((3, len(rows), concepts), np.nan)
    for number, row in enumerate(rows):
        value[number], answers[number] = row.values[:], row.answers[:]
    return Mastery(value, answers, unknown, unknown)


def mastery_from(messages: Iterable[course_pb2.Mastery], model: CourseModel) -> Mastery:
    """Return one learner's mastery of every concept of the model. A concept with no message is not assessed."""
    mastery, index = Mastery.unassessed(model.typical_items.probability(0.0)), model.content.concept_index
    for message in messages:
        if (concept := index.get(message.concept)) is None:
            continue
        if not message.HasField("chance"):
            # As 0.1.0 stored it, in a path or an event: its value was the chance.
            mastery.chance[concept] = message.value
            continue
        mastery.value[concept], mastery.answers[concept] = message.value, message.answers
        mastery.chance[concept] = message.chance
        if message.HasField("review_time"):
            mastery.review_time[concept] = message.review_time.ToMicroseconds() / 1e6
    return mastery
