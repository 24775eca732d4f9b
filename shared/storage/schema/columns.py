"""The tables' metadata, and short ways to define their columns."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import Double, Table, Text

metadata = sa.MetaData(
    naming_convention={
        "pk": "%(table_name)s_pk",
        "fk": "%(table_name)s_%(column_0_N_name)s_fk",
        "ix": "%(table_name)s_%(column_0_N_name)s_ix",
        "uq": "%(table_name)s_%(column_0_N_name)s_uq",
    }
)

# Compared byte by byte, so that both databases page in the same order.
Id = Text().with_variant(Text(collation="C"), "postgresql")


def key(name: str) -> sa.Column[str]:
    """Returns a column of ids that is the primary key, or part of it."""
    return sa.Column(name, Id, primary_key=True)


def required(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def optional(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind)


def numbers(*names: str) -> list[sa.Column[Any]]:
    """Returns a required column of floats for each name."""
    return [required(name, Double) for name in names]


def owner(name: str, table: str, *, key: bool = False, optional: bool = False) -> sa.Column[str]:
    """Returns a foreign key to the row that owns this one. Deleting the owner deletes this row."""
    foreign_key = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(name, Id, foreign_key, primary_key=key, index=not key, nullable=optional)


def refers_to(column: str, parent: Table) -> sa.ForeignKeyConstraint:
    """Returns a foreign key to a paper or reviewer of the same conference, deleted in cascade."""
    targets = [parent.c.conference_id, parent.c.id]
    return sa.ForeignKeyConstraint(["conference_id", column], targets, ondelete="CASCADE")
