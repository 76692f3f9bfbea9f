"""The tables of visits and ended sign-ins. They hold only hashes of tokens."""

from sqlalchemy import Column, Double, Index, Integer, LargeBinary, Table, Text

from stepwell.runtime.db.sql import Id
from stepwell_classroom.context import metadata

visits = Table(
    "classroom_visits",
    metadata,
    Column("digest", Id, primary_key=True),
    Column("course", Id, nullable=False),
    Column("learner", Id, nullable=False),
    # The hash of the cookie that came with the first page, empty if none did, and null until then.
    Column("browser", Text),
    Column("format", Integer, nullable=False),
    Column("visit", LargeBinary, nullable=False),
    Column("created", Double, nullable=False),
    Index("classroom_visits_by_learner", "course", "learner"),
    Index("classroom_visits_by_age", "created"),
)

ended_sign_ins = Table(
    "classroom_ended_sign_ins",
    metadata,
    Column("digest", Id, primary_key=True),
    Column("created", Double, nullable=False),
)
