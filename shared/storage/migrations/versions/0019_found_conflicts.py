"""Stores found conflicts, a chair's answers about them, and registries of institutions."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"

_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
_TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    _create(
        "same",
        dict.fromkeys(("conference_id", "kind", "first", "second"), _ID),
        {"answered_at": _TIME},
        {"same": sa.Boolean, "imported": sa.Boolean},
    )
    _create(
        "registries",
        {"id": _ID},
        {"digest": sa.Text, "entries": sa.JSON},
        {"conference_id": _ID},
    )
    _index("registries", "conference_id")
    for table, owner in (("registry_index", "registry_id"), ("conflict_index", "conference_id")):
        _create(table, {owner: _ID, "bucket": sa.Integer}, {"postings": sa.JSON}, {})
    outcome = dict.fromkeys(("conference_id", "stage", "subject"), _ID)
    posted = {"looked_up": sa.Text, "postings": sa.JSON}
    _create("conflict_outcomes", outcome, posted, {"unused": sa.JSON})
    _create("paper_traits", dict.fromkeys(("conference_id", "paper", "trait"), _ID), {}, {})
    _index("paper_traits", "conference_id", "trait")
    evidence = {"ground": sa.Integer, "text": sa.Text, "is_certain": sa.Boolean}
    _create(
        "conflict_causes",
        outcome | {"position": sa.Integer},
        {"reviewer": _ID, "trait": _ID, **evidence},
        dict.fromkeys(("kind", "first", "second"), sa.Text),
    )
    _index("conflict_causes", "conference_id", "reviewer")
    _index("conflict_causes", "conference_id", "trait")
    _create("conflict_backlog", dict.fromkeys(("conference_id", "kind", "subject"), _ID), {}, {})
    op.execute("INSERT INTO conflict_backlog SELECT id, 'everything', '' FROM conferences")
    # The suspicions have new texts. A clearance without any covers those that are found now.
    op.execute("UPDATE cleared SET evidence = NULL")


def _create(
    table: str, key: dict[str, Any], required: dict[str, Any], optional: dict[str, Any]
) -> None:
    owner, owners = ("registry_id", "registries")
    if owner not in key:
        owner, owners = "conference_id", "conferences"
    op.create_table(
        table,
        *(sa.Column(name, kind, nullable=False, autoincrement=False) for name, kind in key.items()),
        *(sa.Column(name, kind) for name, kind in optional.items()),
        *(sa.Column(name, kind, nullable=False) for name, kind in required.items()),
        sa.PrimaryKeyConstraint(*key, name=f"{table}_pk"),
        sa.ForeignKeyConstraint(
            [owner], [f"{owners}.id"], name=f"{table}_{owner}_fk", ondelete="CASCADE"
        ),
        sqlite_with_rowid=table != "paper_traits",
    )


def _index(table: str, *columns: str) -> None:
    op.create_index(f"{table}_{'_'.join(columns)}_ix", table, list(columns))
