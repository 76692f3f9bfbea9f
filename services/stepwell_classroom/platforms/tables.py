"""The tables of platforms. An archive holds none of them, as a tie is a grant of this installation's."""

from sqlalchemy import Column, Double, Index, Integer, LargeBinary, Table, Text

from stepwell.runtime.db.sql import Id
from stepwell.runtime.jobs.leases import lease_columns
from stepwell_classroom.context import metadata

tool_keys = Table(
    "classroom_tool_keys",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("pem", Text, nullable=False),
)

registration_urls = Table(
    "classroom_registration_urls",
    metadata,
    Column("digest", Id, primary_key=True),
    Column("public_url", Text, nullable=False),
    Column("created", Double, nullable=False),
)

platforms = Table(
    "classroom_platforms",
    metadata,
    Column("id", Id, primary_key=True),
    Column("issuer", Id, nullable=False),
    Column("client_id", Id, nullable=False),
    Column("format", Integer, nullable=False),
    Column("platform", LargeBinary, nullable=False),
    Index("classroom_platforms_by_client", "issuer", "client_id", unique=True),
)

used_logins = Table(
    "classroom_used_logins",
    metadata,
    Column("state", Id, primary_key=True),
    Column("created", Double, nullable=False),
    Index("classroom_used_logins_by_age", "created"),
)

teacher_launches = Table(
    "classroom_teacher_launches",
    metadata,
    Column("digest", Id, primary_key=True),
    Column("format", Integer, nullable=False),
    Column("launch", LargeBinary, nullable=False),
    Column("created", Double, nullable=False),
)

platform_courses = Table(
    "classroom_platform_courses",
    metadata,
    Column("id", Id, primary_key=True),
    Column("platform_id", Id, nullable=False),
    Column("deployment", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("words", Id, nullable=False),
    # Empty where the platform does not offer the service.
    Column("members_url", Text, nullable=False),
    Column("line_items_url", Text, nullable=False),
    Column("launched", Double, nullable=False),
    Index("classroom_platform_courses_by_title", "platform_id", "words", "id"),
)

ties = Table(
    "classroom_ties",
    metadata,
    Column("platform_course", Id, primary_key=True),
    Column("course", Id, nullable=False),
    Column("term", Id, nullable=False),
    # When to fetch its class list and its columns. Null once nobody has come from it for long.
    Column("sync_due", Double),
    Column("synced", Double),
    Column("sync_problem", Text, nullable=False),
    Column("created", Double, nullable=False),
    *lease_columns(),
    Index("classroom_ties_by_term", "course", "term"),
    Index("classroom_ties_by_sync", "sync_due"),
)

# Each learner's id on the platform.
subjects = Table(
    "classroom_subjects",
    metadata,
    Column("course", Id, primary_key=True),
    Column("learner", Id, primary_key=True),
    Column("platform_course", Id, primary_key=True),
    Column("subject", Text, nullable=False),
    # When the platform last showed them to be a learner there. Null once its class list lacks them.
    Column("seen", Double),
    Column("created", Double, nullable=False),
    Index("classroom_subjects_by_tie", "course", "platform_course"),
)

# The assignment of each link that names none of the tied term, or that came with no column.
resource_links = Table(
    "classroom_resource_links",
    metadata,
    Column("course", Id, primary_key=True),
    Column("platform_course", Id, primary_key=True),
    Column("link", Id, primary_key=True),
    # What it named when the choice was made.
    Column("named", Text, nullable=False),
    Column("assignment", Id, nullable=False),
    # Empty until it has one.
    Column("line_item", Id, nullable=False),
    Column("created", Double, nullable=False),
)

line_items = Table(
    "classroom_line_items",
    metadata,
    Column("course", Id, primary_key=True),
    Column("id", Id, primary_key=True),
    Column("platform_course", Id, nullable=False),
    Column("url", Text, nullable=False),
    Column("assignment", Id, nullable=False),
    Column("created", Double, nullable=False),
    Index("classroom_line_items_by_assignment", "course", "assignment"),
)

# What each cell of a platform's gradebook should hold.
scores = Table(
    "classroom_scores",
    metadata,
    Column("course", Id, primary_key=True),
    Column("learner", Id, primary_key=True),
    Column("line_item", Id, primary_key=True),
    # Null if the score has been withdrawn.
    Column("percent", Double),
    Column("comment", Text, nullable=False),
    Column("submitted", Double, nullable=False),
    # That of the last try to send it.
    Column("timestamp", Double),
    Column("created", Double, nullable=False),
    Index("classroom_scores_by_line_item", "course", "line_item"),
)

OF_COURSES = ties, subjects, resource_links, line_items, scores
