"""The tests that wait to be rescored, and the list of rescorings."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "cat_corrected",
        sa.Column("course", _ID, nullable=False),
        sa.Column("test", _ID, nullable=False),
        sa.Column("learner", _ID, nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("due", sa.Double(), nullable=False),
        sa.Column("token", _ID, nullable=False),
        sa.PrimaryKeyConstraint("course", "test"),
    )
    op.create_index("cat_corrected_by_due", "cat_corrected", ["due"])
    op.create_index("cat_corrected_by_learner", "cat_corrected", ["learner", "course"])
    op.create_table(
        "cat_rescorings",
        sa.Column("course", _ID, nullable=False),
        sa.Column("item", _ID, nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("test", _ID, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("learner", _ID, nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("course", "item", "time", "test", "number"),
    )
    op.create_index("cat_rescorings_by_learner", "cat_rescorings", ["learner", "course"])
    op.create_index("cat_rescorings_by_age", "cat_rescorings", ["created"])
