"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "classroom_accommodations",
        sa.Column("course", _ID, nullable=False),
        sa.Column("assignment", _ID, nullable=False),
        sa.Column("learner", _ID, nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("format", sa.Integer(), nullable=False),
        sa.Column("accommodation", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("course", "assignment", "learner"),
    )
    op.create_index("classroom_accommodations_by_learner", "classroom_accommodations", ["course", "learner"])
    op.create_table(
        "classroom_assignments",
        sa.Column("course", _ID, nullable=False),
        sa.Column("id", _ID, nullable=False),
        sa.Column("term", _ID, nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("release_at", sa.Double(), nullable=True),
        sa.Column("format", sa.Integer(), nullable=False),
        sa.Column("assignment", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("course", "id"),
    )
    op.create_index("classroom_assignments_by_release", "classroom_assignments", ["release_at"])
    op.create_index("classroom_assignments_by_term", "classroom_assignments", ["course", "term"])
    op.create_table(
        "classroom_attempts",
        sa.Column("course", _ID, nullable=False),
        sa.Column("learner", _ID, nullable=False),
        sa.Column("assignment", _ID, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("check_at", sa.Double(), nullable=True),
        sa.Column("format", sa.Integer(), nullable=False),
        sa.Column("record", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("course", "learner", "assignment", "number"),
    )
    op.create_index("classroom_attempts_by_assignment", "classroom_attempts", ["course", "assignment"])
    op.create_index("classroom_attempts_by_check", "classroom_attempts", ["check_at"])
    op.create_table(
        "classroom_deliveries",
        sa.Column("course", _ID, nullable=False),
        sa.Column("id", _ID, nullable=False),
        sa.Column("kind", _ID, nullable=False),
        sa.Column("target", _ID, nullable=False),
        sa.Column("learner", _ID, nullable=False),
        sa.Column("subject", _ID, nullable=False),
        sa.Column("format", sa.Integer(), nullable=False),
        sa.Column("payload", sa.LargeBinary(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("state", sa.Integer(), nullable=False),
        sa.Column("queued", sa.Double(), nullable=False),
        sa.Column("due", sa.Double(), nullable=True),
        sa.Column("lease", sa.Text(), nullable=True),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("tried", sa.Double(), nullable=True),
        sa.Column("problem", sa.Text(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("course", "id"),
    )
    op.create_index("classroom_deliveries_by_course_state", "classroom_deliveries", ["course", "state", "queued", "id"])
    op.create_index("classroom_deliveries_by_learner", "classroom_deliveries", ["course", "learner", "subject"])
    op.create_index("classroom_deliveries_by_state", "classroom_deliveries", ["state", "kind", "queued"])
    op.create_index("classroom_deliveries_by_time", "classroom_deliveries", ["course", "queued", "id"])
    op.create_index(
        "classroom_deliveries_due",
        "classroom_deliveries",
        ["kind", "target", "due"],
        sqlite_where=sa.text("due IS NOT NULL"),
        postgresql_where=sa.text("due IS NOT NULL"),
    )
    op.create_table(
        "classroom_ended_sign_ins",
        sa.Column("digest", _ID, nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "classroom_grades",
        sa.Column("course", _ID, nullable=False),
        sa.Column("assignment", _ID, nullable=False),
        sa.Column("learner", _ID, nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("percent", sa.Double(), nullable=True),
        sa.Column("in_progress", sa.Boolean(), server_default="0", nullable=False),
        sa.Column("format", sa.Integer(), nullable=False),
        sa.Column("grade", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("course", "assignment", "learner"),
    )
    op.create_index("classroom_grades_by_learner", "classroom_grades", ["course", "learner"])
    op.create_index("classroom_grades_by_percent", "classroom_grades", ["course", "assignment", "percent", "learner"])
    op.create_table(
        "classroom_line_items",
        sa.Column("course", _ID, nullable=False),
        sa.Column("id", _ID, nullable=False),
        sa.Column("platform_course", _ID, nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("assignment", _ID, nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("course", "id"),
    )
    op.create_index("classroom_line_items_by_assignment", "classroom_line_items", ["course", "assignment"])
    op.create_table(
        "classroom_links",
        sa.Column("course", _ID, nullable=False),
        sa.Column("learner", _ID, nullable=False),
        sa.Column("term", _ID, nullable=False),
        sa.Column("digest", _ID, nullable=False),
        sa.Column("finder", _ID, nullable=False),
        sa.Column("salt", sa.Text(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("course", "learner", "term", "digest"),
    )
    op.create_index("classroom_links_by_finder", "classroom_links", ["finder"])
    op.create_table(
        "classroom_mastered",
        sa.Column("course", _ID, nullable=False),
        sa.Column("learner", _ID, nullable=False),
        sa.Column("concept", _ID, nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("mastered", sa.Boolean(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("course", "learner", "concept"),
    )
    op.create_table(
        "classroom_members",
        sa.Column("course", _ID, nullable=False),
        sa.Column("learner", _ID, nullable=False),
        sa.Column("term", _ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("group_names", sa.Text(), nullable=False),
        sa.Column("has_left", sa.Boolean(), nullable=False),
        sa.Column("words", sa.Text(), nullable=False),
        sa.Column("sort_name", _ID, nullable=False),
        sa.Column("mastery", sa.Double(), nullable=True),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("course", "learner", "term"),
    )
    op.create_table(
        "classroom_outdated_members",
        sa.Column("course", _ID, nullable=False),
        sa.Column("learner", _ID, nullable=False),
        sa.Column("claimed", sa.Double(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("course", "learner"),
    )
    op.create_index("classroom_outdated_members_claimed", "classroom_outdated_members", ["claimed", "course"])
    op.create_table(
        "classroom_platform_courses",
        sa.Column("id", _ID, nullable=False),
        sa.Column("platform_id", _ID, nullable=False),
        sa.Column("deployment", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("words", _ID, nullable=False),
        sa.Column("members_url", sa.Text(), nullable=False),
        sa.Column("line_items_url", sa.Text(), nullable=False),
        sa.Column("launched", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("classroom_platform_courses_by_title", "classroom_platform_courses", ["platform_id", "words", "id"])
    op.create_table(
        "classroom_platforms",
        sa.Column("id", _ID, nullable=False),
        sa.Column("issuer", _ID, nullable=False),
        sa.Column("client_id", _ID, nullable=False),
        sa.Column("format", sa.Integer(), nullable=False),
        sa.Column("platform", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("classroom_platforms_by_client", "classroom_platforms", ["issuer", "client_id"], unique=True)
    op.create_table(
        "classroom_rankings",
        sa.Column("course", _ID, nullable=False),
        sa.Column("learner", _ID, nullable=False),
        sa.Column("term", _ID, nullable=False),
        sa.Column("sort", _ID, nullable=False),
        sa.Column("group_name", _ID, nullable=False),
        sa.Column("has_left", sa.Boolean(), nullable=False),
        sa.Column("rising", sa.Double(), nullable=False),
        sa.Column("falling", sa.Double(), nullable=False),
        sa.Column("sort_name", _ID, nullable=False),
        sa.Column("missing_from", sa.Double(), nullable=True),
        sa.Column("late", sa.Boolean(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("course", "learner", "term", "sort", "group_name"),
    )
    op.create_index(
        "classroom_rankings_falling",
        "classroom_rankings",
        ["course", "term", "sort", "has_left", "group_name", "falling", "sort_name", "learner"],
    )
    op.create_index(
        "classroom_rankings_late",
        "classroom_rankings",
        ["course", "learner", "term", "late"],
        sqlite_where=sa.text("late = 1"),
        postgresql_where=sa.text("late"),
    )
    op.create_index(
        "classroom_rankings_missing",
        "classroom_rankings",
        ["course", "learner", "term", "missing_from"],
        sqlite_where=sa.text("missing_from IS NOT NULL"),
        postgresql_where=sa.text("missing_from IS NOT NULL"),
    )
    op.create_index(
        "classroom_rankings_rising",
        "classroom_rankings",
        ["course", "term", "sort", "has_left", "group_name", "rising", "sort_name", "learner"],
    )
    op.create_table(
        "classroom_registration_urls",
        sa.Column("digest", _ID, nullable=False),
        sa.Column("public_url", sa.Text(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "classroom_resource_links",
        sa.Column("course", _ID, nullable=False),
        sa.Column("platform_course", _ID, nullable=False),
        sa.Column("link", _ID, nullable=False),
        sa.Column("named", sa.Text(), nullable=False),
        sa.Column("assignment", _ID, nullable=False),
        sa.Column("line_item", _ID, nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("course", "platform_course", "link"),
    )
    op.create_table(
        "classroom_scores",
        sa.Column("course", _ID, nullable=False),
        sa.Column("learner", _ID, nullable=False),
        sa.Column("line_item", _ID, nullable=False),
        sa.Column("percent", sa.Double(), nullable=True),
        sa.Column("comment", sa.Text(), nullable=False),
        sa.Column("submitted", sa.Double(), nullable=False),
        sa.Column("timestamp", sa.Double(), nullable=True),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("course", "learner", "line_item"),
    )
    op.create_index("classroom_scores_by_line_item", "classroom_scores", ["course", "line_item"])
    op.create_table(
        "classroom_subjects",
        sa.Column("course", _ID, nullable=False),
        sa.Column("learner", _ID, nullable=False),
        sa.Column("platform_course", _ID, nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("seen", sa.Double(), nullable=True),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("course", "learner", "platform_course"),
    )
    op.create_index("classroom_subjects_by_tie", "classroom_subjects", ["course", "platform_course"])
    op.create_table(
        "classroom_teacher_launches",
        sa.Column("digest", _ID, nullable=False),
        sa.Column("format", sa.Integer(), nullable=False),
        sa.Column("launch", sa.LargeBinary(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "classroom_terms",
        sa.Column("course", _ID, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("course", "number"),
    )
    op.create_table(
        "classroom_ties",
        sa.Column("platform_course", _ID, nullable=False),
        sa.Column("course", _ID, nullable=False),
        sa.Column("term", _ID, nullable=False),
        sa.Column("sync_due", sa.Double(), nullable=True),
        sa.Column("synced", sa.Double(), nullable=True),
        sa.Column("sync_problem", sa.Text(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("holder", sa.Text(), nullable=True),
        sa.Column("held_until", sa.Double(), nullable=True),
        sa.Column("deaths", sa.Integer(), nullable=True),
        sa.PrimaryKeyConstraint("platform_course"),
    )
    op.create_index("classroom_ties_by_sync", "classroom_ties", ["sync_due"])
    op.create_index("classroom_ties_by_term", "classroom_ties", ["course", "term"])
    op.create_table(
        "classroom_tool_keys",
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("pem", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_table(
        "classroom_used_logins",
        sa.Column("state", _ID, nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("state"),
    )
    op.create_index("classroom_used_logins_by_age", "classroom_used_logins", ["created"])
    op.create_table(
        "classroom_visits",
        sa.Column("digest", _ID, nullable=False),
        sa.Column("course", _ID, nullable=False),
        sa.Column("learner", _ID, nullable=False),
        sa.Column("browser", sa.Text(), nullable=True),
        sa.Column("format", sa.Integer(), nullable=False),
        sa.Column("visit", sa.LargeBinary(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_index("classroom_visits_by_age", "classroom_visits", ["created"])
    op.create_index("classroom_visits_by_learner", "classroom_visits", ["course", "learner"])
    op.create_table(
        "classroom_webhooks",
        sa.Column("course", _ID, nullable=False),
        sa.Column("id", _ID, nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("events", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("may_reach_loopback", sa.Boolean(), nullable=False),
        sa.Column("secret", sa.Text(), nullable=False),
        sa.Column("old_secret", sa.Text(), nullable=True),
        sa.Column("old_secret_expires", sa.Double(), nullable=True),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("course", "id"),
    )
