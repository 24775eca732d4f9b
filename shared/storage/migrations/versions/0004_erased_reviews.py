"""Which reviews were erased with their paper or their reviewer."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "erased_reviews",
        sa.Column("conference_id", ID, nullable=False),
        sa.Column("paper", ID, nullable=False),
        sa.Column("reviewer", ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["conference_id"],
            ["conferences.id"],
            name="erased_reviews_conference_id_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("conference_id", "paper", "reviewer", name="erased_reviews_pk"),
    )
