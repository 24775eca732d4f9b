"""The step that settles an undecided paper."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("paper_decisions", sa.Column("next_step", sa.Text()))
