"""The tables of deliveries and webhooks. An archive holds none of them."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, Table, Text

from stepwell.runtime.db.sql import Id
from stepwell_classroom.context import metadata

deliveries = Table(
    "classroom_deliveries",
    metadata,
    Column("course", Id, primary_key=True),
    Column("id", Id, primary_key=True),
    Column("kind", Id, nullable=False),
    Column("target", Id, nullable=False),
    Column("learner", Id, nullable=False),
    Column("subject", Id, nullable=False),
    Column("format", Integer, nullable=False),
    Column("payload", LargeBinary, nullable=False),
    # Rises whenever there is something new to send.
    Column("version", Integer, nullable=False),
    Column("state", Integer, nullable=False),
    Column("queued", Double, nullable=False),
    # Set while it is pending: when it may next be claimed. Under a lease, that is when the lease runs out.
    Column("due", Double),
    Column("lease", Text),
    Column("tries", Integer, nullable=False),
    Column("tried", Double),
    Column("problem", Text, nullable=False),
    Column("created", Double, nullable=False),
)
_c = deliveries.c
_IS_PENDING = _c.due.is_not(None)
Index("classroom_deliveries_due", _c.kind, _c.target, _c.due, sqlite_where=_IS_PENDING, postgresql_where=_IS_PENDING)
Index("classroom_deliveries_by_state", _c.state, _c.kind, _c.queued)
Index("classroom_deliveries_by_course_state", _c.course, _c.state, _c.queued, _c.id)
Index("classroom_deliveries_by_learner", _c.course, _c.learner, _c.subject)
Index("classroom_deliveries_by_time", _c.course, _c.queued, _c.id)

webhooks = Table(
    "classroom_webhooks",
    metadata,
    Column("course", Id, primary_key=True),
    Column("id", Id, primary_key=True),
    Column("url", Text, nullable=False),
    # Separated by spaces.
    Column("events", Text, nullable=False),
    Column("description", Text, nullable=False),
    # It was made on a laptop with no keys, so by whoever runs Stepwell.
    Column("may_reach_loopback", Boolean, nullable=False),
    Column("secret", Text, nullable=False),
    Column("old_secret", Text),
    Column("old_secret_expires", Double),
    Column("created", Double, nullable=False),
)

# Whether a concept was mastered at the learner's record `number`. Only courses that send concept.mastered have rows.
mastered = Table(
    "classroom_mastered",
    metadata,
    Column("course", Id, primary_key=True),
    Column("learner", Id, primary_key=True),
    Column("concept", Id, primary_key=True),
    Column("number", BigInteger, nullable=False),
    Column("mastered", Boolean, nullable=False),
    Column("created", Double, nullable=False),
)

NOT_ARCHIVED = deliveries, webhooks, mastered
