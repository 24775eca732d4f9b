"""One pace for each site, and the people in DBLP whom a member may be."""

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"

_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "site_paces",
        sa.Column("site", _ID, nullable=False),
        sa.Column("next_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("site", name="site_paces_pk"),
    )
    op.create_table(
        "dblp_namesakes",
        sa.Column("person_id", _ID, nullable=False),
        sa.Column("pid", _ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("affiliations", sa.JSON(), nullable=False),
        sa.Column("publications", sa.JSON(), nullable=False),
        sa.Column("is_confirmed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("person_id", "pid", name="dblp_namesakes_pk"),
        sa.ForeignKeyConstraint(
            ["person_id"], ["people.id"], name="dblp_namesakes_person_id_fk", ondelete="CASCADE"
        ),
    )
