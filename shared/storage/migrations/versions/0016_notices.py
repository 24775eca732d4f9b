"""Runs keep typed notices in place of warnings as text, and chairs can acknowledge a notice."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"

_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
_RUNS = sa.table(
    "runs", sa.column("id"), sa.column("summary", sa.JSON()), sa.column("notices", sa.JSON())
)


def upgrade() -> None:
    op.create_table(
        "acknowledgements",
        *(sa.Column(name, _ID, nullable=False) for name in ("conference_id", "notice")),
        sa.Column("hidden", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["conference_id"],
            ["conferences.id"],
            name="acknowledgements_conference_id_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("conference_id", "notice", name="acknowledgements_pk"),
    )
    op.add_column("runs", sa.Column("notices", sa.JSON(), nullable=False, server_default="[]"))
    store = op.get_bind()
    for run in store.scalars(sa.select(_RUNS.c.id)).all():
        summary = store.scalar(sa.select(_RUNS.c.summary).filter_by(id=run)) or {}
        # Nothing says which papers a sentence is about.
        notices = [
            {"code": "text", "papers": None, "values": {"text": text}}
            for text in summary.pop("warnings", ())
        ]
        store.execute(_RUNS.update().filter_by(id=run).values(summary=summary, notices=notices))
