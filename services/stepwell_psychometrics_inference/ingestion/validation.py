"""Validating content before it is stored. Each check raises InputError."""

from itertools import pairwise

from stepwell.client.convert.questions import question_from
from stepwell.course.grading.keys import marking_fault
from stepwell.course.log import RIGHT_FROM
from stepwell.errors import InputError
from stepwell.limits import ITEM_BYTES, POINTS, check_id, check_range
from stepwell.v1 import course_pb2


def check_content(content: course_pb2.Content) -> None:
    for number, item in enumerate(content.items, 1):
        check_id(f"id of item {number}", item.id)
        for concept in item.concepts:
            check_id(f"name of a concept of the item {item.id!r}", concept)
        check_range(f"size in bytes of the item {item.id!r}", item.ByteSize(), 0, ITEM_BYTES)
        check_range(f"number of points of the item {item.id!r}", item.points, 0, POINTS)
        _check_markings(item.id, item)
        if item.HasField("parameters"):
            given = item.parameters
            if not (0 < abs(given.a) <= 100 and abs(given.b) <= 1000 and 0 <= given.c < 1):
                raise InputError(f"The item {item.id!r} needs 0 < |a| <= 100, |b| <= 1000 and 0 <= c < 1.")
            _check_thresholds(item.id, given)
    for number, link in enumerate(content.prerequisites, 1):
        check_id(f"prerequisite of link {number}", link.prerequisite)
        check_id(f"concept of link {number}", link.concept)


def _check_markings(item: str, given: course_pb2.Item | course_pb2.Step) -> None:
    """Refuse a marking that cannot work, unless its question is flagged, and so is never marked."""
    if given.HasField("marking") and not given.doubt and (fault := marking_fault(question_from(given))):
        raise InputError(f"The marking of the item {item!r} cannot work. {fault}")
    steps = given.steps if isinstance(given, course_pb2.Item) else ()
    for step in (*steps, *(hint.scaffold for hint in given.hints if hint.HasField("scaffold"))):
        _check_markings(item, step)


def _check_thresholds(item: str, given: course_pb2.ItemParameters) -> None:
    levels = given.thresholds
    if not levels:
        return
    rising = all(one.score < then.score and given.a * (then.b - one.b) > 0 for one, then in pairwise(levels))
    in_range = levels[0].score > 0 and RIGHT_FROM <= levels[-1].score <= 1 and all(abs(one.b) <= 1000 for one in levels)
    if not (rising and in_range):
        raise InputError(
            f"The thresholds of the item {item!r} need scores above 0 that rise with their b. "
            "The highest score must be between 0.5 and 1."
        )
    if given.c or given.b != next((level.b for level in levels if level.score >= RIGHT_FROM), given.b):
        raise InputError(f"The graded item {item!r} needs c = 0, and the b of its first threshold scoring 0.5 or more.")
