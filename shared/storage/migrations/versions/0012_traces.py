"""How records differ from the last import.

Nothing says who wrote the records that are stored already. Where the audit log shows that a kind of
record may have been written by hand, its origin is "unknown", and imports leave it as it is.
"""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
_PAIR = "paper, reviewer"
# A table, its key, the rows in question, and the actions besides its REST route that write them.
_BY_HAND = (
    ("papers", "id, ''", "1 = 1", "change_papers add_paper edit_paper"),
    (
        "papers",
        "id, ''",
        "reviewers_needed IS NOT NULL OR status <> 'active'",
        "apply_fix apply_swaps swap start_next_phase",
    ),
    ("reviewers", "id, ''", "1 = 1", "change_reviewers add_reviewer edit_reviewer"),
    ("reviewers", "id, ''", "max_load IS NOT NULL OR min_load IS NOT NULL", "apply_fix"),
    ("reviewers", "id, ''", "max_load = 0", "refill"),
    ("bids", _PAIR, "1 = 1", "change_pair"),
    ("expertise", _PAIR, "1 = 1", "change_pair save_expertise"),
    ("conflicts", _PAIR, "1 = 1", "change_pair declare_conflict confirm_conflict"),
    ("cleared", _PAIR, "1 = 1", "change_pair clear_conflict"),
    ("assigned", _PAIR, "1 = 1", "change_pair"),
    ("declines", _PAIR, "1 = 1", "change_pair decline refill swap"),
    ("reviews", _PAIR, "1 = 1", "save_review"),
    ("meta_reviews", _PAIR, "1 = 1", "save_meta_review"),
    ("apart", "first, second", "1 = 1", ""),
    ("overrides", "paper, ''", "1 = 1", "override override_decision"),
)


def upgrade() -> None:
    op.create_table(
        "traces",
        *(sa.Column(n, _ID, nullable=False) for n in ("conference_id", "kind", "first", "second")),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("imported", sa.JSON(), nullable=False),
        sa.Column("unlisted", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["conference_id"],
            ["conferences.id"],
            name="traces_conference_id_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("conference_id", "kind", "first", "second", name="traces_pk"),
    )
    for table, key, rows, others in _BY_HAND:
        actions = [*others.split(), *([f"save_{table}"] if rows == "1 = 1" else [])]
        logged = ", ".join(f"'{action}'" for action in actions)
        op.execute(
            f"INSERT INTO traces SELECT conference_id, '{table}', {key}, 'unknown', '{{}}', '{{}}' "
            f"FROM {table} WHERE ({rows}) AND conference_id IN "
            f"(SELECT conference_id FROM audit_log WHERE action IN ({logged})) "
            "ON CONFLICT DO NOTHING"
        )
