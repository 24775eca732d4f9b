"""Whether a committee member has dropped out."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column(
        "reviewers",
        sa.Column("dropped_out", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
