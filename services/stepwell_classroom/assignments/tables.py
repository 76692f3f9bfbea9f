"""Assignments with their accommodations, each learner's attempts, and the grades that those make."""

from sqlalchemy import Boolean, Column, Double, Index, Integer, LargeBinary, Table

from stepwell.runtime.db.sql import Id
from stepwell_classroom.context import metadata

assignments = Table(
    "classroom_assignments",
    metadata,
    Column("course", Id, primary_key=True),
    Column("id", Id, primary_key=True),
    Column("term", Id, nullable=False),
    Column("created", Double, nullable=False),
    # When the scores that are held back are due to go to the platform.
    Column("release_at", Double),
    Column("format", Integer, nullable=False),
    Column("assignment", LargeBinary, nullable=False),
    Index("classroom_assignments_by_term", "course", "term"),
    Index("classroom_assignments_by_release", "release_at"),
)

# Apart from their assignment, so that they are erased with their learner.
accommodations = Table(
    "classroom_accommodations",
    metadata,
    Column("course", Id, primary_key=True),
    Column("assignment", Id, primary_key=True),
    Column("learner", Id, primary_key=True),
    Column("created", Double, nullable=False),
    Column("format", Integer, nullable=False),
    Column("accommodation", LargeBinary, nullable=False),
    Index("classroom_accommodations_by_learner", "course", "learner"),
)

attempts = Table(
    "classroom_attempts",
    metadata,
    Column("course", Id, primary_key=True),
    Column("learner", Id, primary_key=True),
    Column("assignment", Id, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("created", Double, nullable=False),
    # When to look at it next. Null once it has finished, unless events were lost.
    Column("check_at", Double),
    Column("format", Integer, nullable=False),
    Column("record", LargeBinary, nullable=False),
    Index("classroom_attempts_by_assignment", "course", "assignment"),
    Index("classroom_attempts_by_check", "check_at"),
)

grades = Table(
    "classroom_grades",
    metadata,
    Column("course", Id, primary_key=True),
    Column("assignment", Id, primary_key=True),
    Column("learner", Id, primary_key=True),
    Column("created", Double, nullable=False),
    # Null until an attempt counts.
    Column("percent", Double),
    Column("in_progress", Boolean, nullable=False, server_default="0"),
    Column("format", Integer, nullable=False),
    Column("grade", LargeBinary, nullable=False),
    Index("classroom_grades_by_percent", "course", "assignment", "percent", "learner"),
    Index("classroom_grades_by_learner", "course", "learner"),
)
