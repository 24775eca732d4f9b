"""The blobs that wait to be deleted."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "unused_blobs",
        sa.Column("organisation_id", _ID, nullable=False),
        sa.Column("digest", _ID, nullable=False),
        sa.Column("since", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("organisation_id", "digest", name="unused_blobs_pk"),
        sa.ForeignKeyConstraint(
            ["organisation_id"],
            ["organisations.id"],
            name="unused_blobs_organisation_id_fk",
            ondelete="CASCADE",
        ),
    )
