"""The jobs that are only about papers which are hidden from an organizer.

Even that such a job ran, and who started it, would tell the organizer about their own paper.
"""

import sqlalchemy as sa

from peerage.shared.api.jobs import Kind
from peerage.shared.domain.scope import Scope
from peerage.shared.records.screens import Screen
from peerage.shared.storage.database import Row, Tx
from peerage.shared.storage.schema import jobs

KINDS = Kind.SWAP, Kind.REFILL, Kind.OVERRIDE  # those that may be about single papers


def is_hidden(job: Row, screen: Screen) -> bool:
    if job.kind not in KINDS:
        return False
    request = job.request
    items = request.get("swaps", request.get("declines"))
    if job.kind == Kind.OVERRIDE:
        items = request.get("overrides", [request])
    papers = {item["paper"] for item in items or ()}
    return bool(papers) and papers <= screen.hidden and not request.get("dropouts")


def ids(tx: Tx, scope: Scope, screen: Screen) -> list[str]:
    """Returns the ids of the hidden jobs and of their child jobs. A run has its job's id."""
    if not screen:
        return []
    ours = sa.select(*jobs.c["id", "kind", "request"]).filter_by(conference_id=scope.conference)
    rows = tx.execute(ours.where(jobs.c.kind.in_(KINDS)))
    hidden = [row.id for row in rows if is_hidden(row, screen)]
    return [*hidden, *tx.scalars(sa.select(jobs.c.id).where(jobs.c.parent_id.in_(hidden)))]
