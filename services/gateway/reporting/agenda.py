"""What the decision meeting is given: its agenda, and where the platform has decided otherwise."""

from collections.abc import Iterator
from typing import NamedTuple

import sqlalchemy as sa

from peerage.services.gateway.reporting.decision_tables import RANKING
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.domain.ids import natural_key
from peerage.shared.domain.statuses import TAKING_PART, is_same_decision, verdict_of
from peerage.shared.files.spreadsheets import csv_chunks
from peerage.shared.records import queries
from peerage.shared.records.participants import participants_of
from peerage.shared.results import layers, runs
from peerage.shared.storage.database import Row, Tx

_DOUBTFUL = 0.2  # From this chance of a wrong decision, a paper needs no other reason.


class Item(NamedTuple):
    paper: str
    title: str
    decision: str
    tier: str | None
    doubt: float | None  # the chance that the decision is wrong; None if there is none yet
    score_index: float
    rank: int
    reasons: list[str]


class Agenda(NamedTuple):
    items: list[Item]  # still to discuss, from the most in doubt
    length: int  # as the chair has chosen it
    settled: int  # papers that the chairs have decided, each of which has used up a place
    left_off: int


class Difference(NamedTuple):
    paper: str
    title: str
    on_platform: str
    decision: str  # or the status of a paper that takes no part
    tier: str | None
    score_index: float | None
    rank: int | None


def of_run(tx: Tx, viewer: Viewer, run: str) -> Agenda:
    """Returns the undecided papers, and then those whose decision is most likely wrong."""
    papers, query = participants_of(tx, viewer.scope).papers, RANKING.rows(run, viewer.screen)
    own = query.selected_columns
    doubt = layers.doubt_of(own)
    is_open = own.discuss | (doubt >= _DOUBTFUL) | (own.override != "")
    columns = own["paper", "override", "decision", "tier", "score_index", "rank", "reasons"]
    query = query.where(is_open).with_only_columns(*columns, doubt.label("doubt")).order_by(None)
    query = query.order_by(doubt.desc().nulls_first(), own.rank)
    rows = [row for row in tx.execute(query) if row.paper in papers]
    undisputed = [row for row in rows if not (row.override or papers[row.paper].is_closed)]
    settled = sum(bool(row.override) for row in rows)
    length = queries.settings(tx, viewer.scope, {}).meeting.agenda_length
    undecided = sum(row.doubt is None for row in undisputed)
    kept = undisputed[: max(length - settled, undecided)]
    items = [_item(row, papers[row.paper].title) for row in kept]
    return Agenda(items, length, settled, len(undisputed) - len(kept))


def _item(row: Row, title: str) -> Item:
    reasons = row.reasons or ["it is near the cut-off"]
    return Item(
        row.paper, title, row.decision, row.tier, row.doubt, row.score_index, row.rank, reasons
    )


def differences(tx: Tx, viewer: Viewer, run: str) -> list[Difference]:
    """Returns the papers whose decision on the platform is not this run's, or may not be."""
    listed = viewer.screen.papers(queries.papers(viewer.scope)).subquery().c
    listed_rows = sa.select(*listed["id", "title", "status", "decided_as"])
    theirs = {p.id: p for p in tx.execute(listed_rows.where(listed.decided_as != ""))}
    if not theirs:
        return []
    names = queries.settings(tx, viewer.scope, {}).export.decision_names
    tiers = runs.by_id(tx, run).summary.tiers
    found = [
        Difference(p.id, p.title, p.decided_as, r.decision, r.tier, r.score_index, r.rank)
        for r in tx.execute(RANKING.rows(run, viewer.screen))
        if (p := theirs.get(r.paper)) and p.status in TAKING_PART
        if not is_same_decision(p.decided_as, r.decision, r.tier, tiers, names)
    ]
    return found + [
        Difference(p.id, p.title, p.decided_as, p.status, None, None, None)
        for p in sorted(theirs.values(), key=lambda p: natural_key(p.id))
        if p.status not in TAKING_PART and verdict_of(p.decided_as)
    ]


def as_csv(kind: type[Item | Difference], rows: list[Item] | list[Difference]) -> Iterator[bytes]:
    rounded = ([round(c, 2) if isinstance(c, float) else c for c in row] for row in rows)
    return csv_chunks(kind._fields, rounded)
