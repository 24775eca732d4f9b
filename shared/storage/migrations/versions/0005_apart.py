"""Reviewers who are kept apart."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "apart",
        sa.Column("conference_id", ID, nullable=False),
        sa.Column("first", ID, nullable=False),
        sa.Column("second", ID, nullable=False),
        *(
            sa.ForeignKeyConstraint(
                ["conference_id", column],
                ["reviewers.conference_id", "reviewers.id"],
                name=f"apart_conference_id_{column}_fk",
                ondelete="CASCADE",
            )
            for column in ("first", "second")
        ),
        sa.PrimaryKeyConstraint("conference_id", "first", "second", name="apart_pk"),
    )
    op.create_index("apart_conference_id_second_ix", "apart", ["conference_id", "second"])
