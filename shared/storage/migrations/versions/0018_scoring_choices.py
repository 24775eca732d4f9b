"""A scores run keeps the conference's choices of settings in its basis, as other runs do."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"

_RUNS = sa.table(
    "runs",
    *(sa.column(name) for name in ("id", "kind")),
    *(sa.column(name, sa.JSON()) for name in ("summary", "basis")),
)


def upgrade() -> None:
    store = op.get_bind()
    for run, _, summary, basis in store.execute(_RUNS.select().filter_by(kind="scores")).all():
        basis["configured"] = summary.pop("choices", {})
        store.execute(_RUNS.update().filter_by(id=run).values(summary=summary, basis=basis))
