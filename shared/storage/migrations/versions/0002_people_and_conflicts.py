"""The evidence of conflicts, the origins of publications, and the owners of keys and links."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column(
        "reviewers", sa.Column("collaborators", sa.JSON(), nullable=False, server_default="[]")
    )
    op.add_column(
        "reviewers",
        sa.Column("is_distinct", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.add_column(
        "publications",
        sa.Column("origins", sa.JSON(), nullable=False, server_default='["unrecorded"]'),
    )
    for table in ("conferences", "api_keys", "invitations"):
        op.add_column(table, sa.Column("owner_id", ID))
    op.drop_column("publications", "coauthors")  # It was worked out from `authors`, which stays.
    op.create_table(
        "cleared",
        sa.Column("conference_id", ID, nullable=False),
        sa.Column("paper", ID, nullable=False),
        sa.Column("reviewer", ID, nullable=False),
        *(
            sa.ForeignKeyConstraint(
                ["conference_id", column],
                [f"{column}s.conference_id", f"{column}s.id"],
                name=f"cleared_conference_id_{column}_fk",
                ondelete="CASCADE",
            )
            for column in ("paper", "reviewer")
        ),
        sa.PrimaryKeyConstraint("conference_id", "paper", "reviewer", name="cleared_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index("cleared_conference_id_reviewer_ix", "cleared", ["conference_id", "reviewer"])
    op.create_table(
        "deleted_publications",
        sa.Column("person_id", ID, nullable=False),
        sa.Column("key", ID, nullable=False),
        sa.Column("year", sa.Integer(), nullable=False),
        sa.Column("authors", sa.JSON(), nullable=False),
        sa.Column("origins", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["person_id"],
            ["people.id"],
            name="deleted_publications_person_id_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("person_id", "key", name="deleted_publications_pk"),
    )
