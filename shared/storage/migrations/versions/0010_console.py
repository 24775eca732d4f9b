"""The names of jobs, and the receipts of the console's forms."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("jobs", sa.Column("name", sa.Text(), nullable=False, server_default=""))
    op.create_table(
        "form_receipts",
        sa.Column("id", _ID, nullable=False),
        sa.Column("account_id", _ID, nullable=False),
        sa.Column("conference_id", _ID),
        sa.Column("location", sa.Text()),
        sa.Column("notice", sa.JSON(none_as_null=True)),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="form_receipts_pk"),
        *(
            sa.ForeignKeyConstraint(
                [column], [f"{table}.id"], name=f"form_receipts_{column}_fk", ondelete="CASCADE"
            )
            for column, table in (("account_id", "accounts"), ("conference_id", "conferences"))
        ),
    )
    for column in ("account_id", "conference_id", "created_at"):
        op.create_index(f"form_receipts_{column}_ix", "form_receipts", [column])
