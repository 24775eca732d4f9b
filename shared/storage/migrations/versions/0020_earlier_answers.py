"""A review keeps the answers that it gave at first."""

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    op.add_column("reviews", sa.Column("earlier", sa.JSON(), nullable=False, server_default="{}"))
