"""Responses that wait for their items."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "psychometrics_held",
        sa.Column("course", _ID, primary_key=True),
        sa.Column("id", _ID, primary_key=True),
        sa.Column("item", _ID, nullable=False),
        sa.Column("learner", _ID, nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("format", sa.Integer(), nullable=False),
        sa.Column("response", sa.LargeBinary(), nullable=False),
    )
    op.create_index("psychometrics_held_by_item", "psychometrics_held", ["course", "item"])
    op.create_index("psychometrics_held_of_learner", "psychometrics_held", ["course", "learner"])
