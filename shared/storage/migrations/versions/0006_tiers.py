"""The tier of an accepted paper."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    for table in ("paper_decisions", "overrides"):
        op.add_column(table, sa.Column("tier", sa.Text()))
