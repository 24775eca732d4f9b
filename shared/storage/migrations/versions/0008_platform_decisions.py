"""The decision that a paper has on the platform."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("papers", sa.Column("decided_as", sa.Text(), nullable=False, server_default=""))
