"""Revisions that store only what they change, and what is needed to tell that a run is stale."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("runs", sa.Column("base_id", ID))
    op.add_column("runs", sa.Column("basis", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("assignment_pairs", sa.Column("panel", sa.Integer()))
    op.add_column(
        "expertise",
        sa.Column("in_console", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.create_table(
        "revised_panels",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("paper", ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name="revised_panels_run_id_fk", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "paper", name="revised_panels_pk"),
    )
    op.create_table(
        "former_reviewers",
        sa.Column("conference_id", ID, nullable=False),
        sa.Column("id", ID, nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("proposed", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["conference_id"],
            ["conferences.id"],
            name="former_reviewers_conference_id_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("conference_id", "id", name="former_reviewers_pk"),
    )
