"""The time limits that replace those which tests started with."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "cat_moved_limits",
        sa.Column("course", _ID, primary_key=True),
        sa.Column("learner", _ID, primary_key=True),
        sa.Column("test", _ID, primary_key=True),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("seconds", sa.Integer(), nullable=False),
        sa.Column("ends_by", sa.BigInteger()),
    )
