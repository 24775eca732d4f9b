"""Papers' keywords; and of a PDF's reading, the extractor's version and the hidden text."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    for table, name, kind, default in (
        ("papers", "keywords", sa.Text(), ""),
        ("extractions", "version", sa.Integer(), "0"),
        ("extractions", "hidden_text", sa.Text(), ""),
    ):
        op.add_column(table, sa.Column(name, kind, nullable=False, server_default=default))
