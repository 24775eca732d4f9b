"""The senior area chair whom an area chair is fixed under."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    column = sa.Column("senior_area_chair", sa.Text(), nullable=False, server_default="")
    op.add_column("reviewers", column)
