"""The findings of the checks, what chairs did about them, and reviews that are set aside."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0022"
down_revision = "0021"

_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
_KEYS = {
    "organisations": ["id"],
    "conferences": ["id"],
    "papers": ["conference_id", "id"],
    "reviews": ["conference_id", "paper", "reviewer"],
}


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _deleted_with(parent: str, table: str, *columns: str) -> sa.ForeignKeyConstraint:
    targets = [f"{parent}.{name}" for name in _KEYS[parent]]
    name = f"{table}_{'_'.join(columns)}_fk"
    return sa.ForeignKeyConstraint(columns, targets, name=name, ondelete="CASCADE")


def upgrade() -> None:
    op.add_column(
        "declines", sa.Column("set_aside", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.create_table(
        "inspections",
        *_required(_ID, "organisation_id", "pdf"),
        *_required(sa.Integer(), "version"),
        *_required(sa.Text(), "content"),
        sa.PrimaryKeyConstraint("organisation_id", "pdf", name="inspections_pk"),
        _deleted_with("organisations", "inspections", "organisation_id"),
    )
    op.create_table(
        "check_passes",
        *_required(_ID, "conference_id", "service"),
        *_required(sa.JSON(), "versions", "notices", "memo"),
        *_required(sa.Integer(), "checked"),
        *_required(sa.Double(), "seconds"),
        sa.PrimaryKeyConstraint("conference_id", "service", name="check_passes_pk"),
        _deleted_with("conferences", "check_passes", "conference_id"),
    )
    own = "conference_id", "paper", "reviewer"
    other = "other_conference", "other_paper", "other_reviewer"
    op.create_table(
        "findings",
        *_required(_ID, "conference_id", "id", "check_name", "paper"),
        *(sa.Column(name, _ID) for name in ("reviewer", "pdf", *other)),
        *_required(sa.Integer(), "priority"),
        *_required(sa.Text(), "strength", "evidence", "text", "other_text"),
        sa.Column("page", sa.Integer()),
        *_required(sa.JSON(), "boxes", "phrases"),
        sa.PrimaryKeyConstraint("conference_id", "id", name="findings_pk"),
        _deleted_with("papers", "findings", *own[:2]),
        _deleted_with("reviews", "findings", *own),
        _deleted_with("papers", "findings", *other[:2]),
        _deleted_with("reviews", "findings", *other),
    )
    for columns in (own, other):
        op.create_index(f"findings_{'_'.join(columns)}_ix", "findings", list(columns))
    op.create_table(
        "settlements",
        *_required(_ID, "conference_id", "finding", "paper"),
        *_required(sa.Text(), "state", "note", "author"),
        sa.PrimaryKeyConstraint("conference_id", "finding", name="settlements_pk"),
        _deleted_with("papers", "settlements", "conference_id", "paper"),
    )
