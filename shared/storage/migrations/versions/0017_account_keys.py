"""A key manages accounts and other keys only if it was made for that."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    column: sa.Column[bool] = sa.Column(
        "manages_accounts", sa.Boolean(), nullable=False, server_default=sa.false()
    )
    op.add_column("api_keys", column)
