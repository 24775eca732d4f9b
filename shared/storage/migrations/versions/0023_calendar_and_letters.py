"""Extensions of due dates, the times at which reviews came in, and the outbox of letters."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0023"
down_revision = "0022"

_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
_TIME = sa.DateTime(timezone=True)


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _create_table_of_pairs(name: str, column: str, kind: Any) -> None:
    op.create_table(
        name,
        *_required(_ID, "conference_id", "paper", "reviewer"),
        *_required(kind, column),
        sa.PrimaryKeyConstraint("conference_id", "paper", "reviewer", name=f"{name}_pk"),
        *(
            sa.ForeignKeyConstraint(
                ["conference_id", side],
                [f"{side}s.conference_id", f"{side}s.id"],
                name=f"{name}_conference_id_{side}_fk",
                ondelete="CASCADE",
            )
            for side in ("paper", "reviewer")
        ),
        sqlite_with_rowid=False,
    )
    op.create_index(f"{name}_conference_id_reviewer_ix", name, ["conference_id", "reviewer"])


def upgrade() -> None:
    op.add_column("reviewers", sa.Column("due", sa.Text(), nullable=False, server_default=""))
    _create_table_of_pairs("extensions", "due", sa.Text())
    _create_table_of_pairs("review_arrivals", "received_at", _TIME)
    # When the stored reviews came is unknown, but they were there by the upgrade.
    op.execute(
        "INSERT INTO review_arrivals "
        "SELECT conference_id, paper, reviewer, CURRENT_TIMESTAMP FROM reviews"
    )
    owners = {"organisation_id": "organisations", "conference_id": "conferences", "run_id": "runs"}
    op.create_table(
        "letters",
        *_required(_ID, "id", "organisation_id"),
        *(sa.Column(name, _ID) for name in ("conference_id", "run_id")),
        *_required(sa.Text(), "kind", "email", "name", "sender_name", "reply_to"),
        *_required(sa.Text(), "subject", "body", "link", "basis", "key", "state", "outcome"),
        *_required(sa.JSON(), "facts"),
        *_required(sa.Integer(), "attempts"),
        *_required(_TIME, "due_at", "changed_at"),
        sa.PrimaryKeyConstraint("id", name="letters_pk"),
        *(
            sa.ForeignKeyConstraint(
                [name], [f"{table}.id"], name=f"letters_{name}_fk", ondelete="CASCADE"
            )
            for name, table in owners.items()
        ),
    )
    for columns in (*([name] for name in owners), ["state", "due_at", "id"]):
        op.create_index(f"letters_{'_'.join(columns)}_ix", "letters", columns)
