"""The figures by which learners are sorted."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "psychometrics_summaries",
        sa.Column("course", _ID, primary_key=True),
        sa.Column("learner", _ID, primary_key=True),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("model", sa.Integer(), nullable=False),
        sa.Column("theta", sa.Double(), nullable=False),
        sa.Column("se", sa.Double(), nullable=False),
        sa.Column("mastery", sa.Double(), nullable=False),
        sa.Column("mastered", sa.Integer(), nullable=False),
        sa.Column("time", sa.Double()),
    )
