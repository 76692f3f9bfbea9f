"""The types of event that a webhook can ask for."""

from enum import StrEnum


class EventType(StrEnum):
    FINISHED = "test.finished"
    RESCORED = "test.rescored"
    GRADE = "grade.changed"
    MASTERED = "concept.mastered"
    FINDING = "finding.raised"
