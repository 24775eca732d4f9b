"""Prospects, with their publications and the links by which they answer."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0024"
down_revision = "0023"

_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _of_prospect(table: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        ["conference_id", "prospect"],
        ["prospects.conference_id", "prospects.id"],
        name=f"{table}_conference_id_prospect_fk",
        ondelete="CASCADE",
    )


def upgrade() -> None:
    op.create_table(
        "prospects",
        *_required(_ID, "conference_id", "id"),
        *_required(sa.JSON(), "fields", "conflicts"),
        *_required(sa.Text(), "source", "state", "reply", "invited_by", "site"),
        *_required(sa.Boolean(), "is_imported"),
        sa.Column("invited_at", sa.DateTime(timezone=True)),
        sa.PrimaryKeyConstraint("conference_id", "id", name="prospects_pk"),
        sa.ForeignKeyConstraint(
            ["conference_id"],
            ["conferences.id"],
            name="prospects_conference_id_fk",
            ondelete="CASCADE",
        ),
    )
    op.create_table(
        "prospect_publications",
        *_required(_ID, "conference_id", "prospect", "key", "document"),
        *_required(sa.Text(), "title", "abstract"),
        *_required(sa.JSON(), "authors"),
        sa.Column("year", sa.Integer()),
        sa.Column("pdf", _ID),
        sa.PrimaryKeyConstraint(
            "conference_id", "prospect", "key", name="prospect_publications_pk"
        ),
        _of_prospect("prospect_publications"),
    )
    op.create_table(
        "prospect_links",
        *_required(_ID, "digest", "conference_id", "prospect"),
        sa.PrimaryKeyConstraint("digest", name="prospect_links_pk"),
        _of_prospect("prospect_links"),
    )
    op.create_index(
        "prospect_links_conference_id_prospect_ix", "prospect_links", ["conference_id", "prospect"]
    )
