"""The most points that each item has been given."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "cat_highest_points",
        sa.Column("course", _ID, primary_key=True),
        sa.Column("item", _ID, primary_key=True),
        sa.Column("points", sa.Double(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
    )
