"""What items are out of, and the scores that rest on a guess at that."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "cat_item_maxima",
        sa.Column("course", _ID, primary_key=True),
        sa.Column("item", _ID, primary_key=True),
        sa.Column("maximum", sa.Double(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
    )
    op.create_table(
        "cat_guessed_scores",
        sa.Column("course", _ID, primary_key=True),
        sa.Column("response", _ID, primary_key=True),
        sa.Column("learner", _ID, nullable=False),
        sa.Column("item", _ID, nullable=False),
        sa.Column("points", sa.Double(), nullable=False),
        sa.Column("out_of", sa.Double(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Index("cat_guessed_scores_by_item", "course", "item", "out_of"),
        sa.Index("cat_guessed_scores_by_learner", "learner", "course"),
        sa.Index("cat_guessed_scores_by_age", "created"),
    )
