"""The first tables."""

from alembic import op

from stepwell_classroom.service import SERVICE

revision = "0001"
down_revision = None


def upgrade() -> None:
    SERVICE.tables.create_all(op.get_bind())
