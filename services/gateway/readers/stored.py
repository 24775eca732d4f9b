"""A conference's stored records, looked up by paper or by committee member."""

from collections.abc import Collection

from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.domain.ids import natural_key
from peerage.shared.domain.scales import CONSOLE
from peerage.shared.domain.scope import Scope
from peerage.shared.records import corpus, kinds, queries
from peerage.shared.records.kinds import RecordKind
from peerage.shared.records.screens import Screen
from peerage.shared.storage import schema
from peerage.shared.storage.database import Query, Row, Tx


def select(scope: Scope, kind: RecordKind, /, **match: str | None) -> Query:
    """Selects the records of one kind that have the given values. None matches every value."""
    if kind is kinds.PAPERS:
        query = queries.papers(scope)
    elif kind is kinds.REVIEWERS:
        query = queries.reviewers(scope)
    elif kind is kinds.ARCHIVES:
        query = queries.publications(scope)
    else:
        query = queries.pairs(scope, kind.table)
    columns = query.selected_columns
    return query.where(*(columns[name] == v for name, v in match.items() if v is not None))


def visible(screen: Screen, scope: Scope, kind: RecordKind, /, **match: str | None) -> Query:
    """Selects the same as `select`, as far as it is not hidden."""
    query = select(scope, kind, **match)
    return screen.papers(query) if kind is kinds.PAPERS else screen.rows(query)


def of_paper(tx: Tx, scope: Scope, kind: RecordKind, paper: str) -> dict[str, Row]:
    """Returns a paper's pairs of one kind, such as its bids, by reviewer."""
    return {row.reviewer: row for row in tx.execute(select(scope, kind, paper=paper))}


def of_member(tx: Tx, viewer: Viewer, kind: RecordKind, reviewer: str) -> dict[str, Row]:
    """Returns a member's pairs of one kind by paper, in order and without hidden papers."""
    rows = tx.execute(viewer.screen.rows(select(viewer.scope, kind, reviewer=reviewer)))
    return {row.paper: row for row in sorted(rows, key=lambda row: natural_key(row.paper))}


def publications(tx: Tx, scope: Scope, reviewer: str, columns: tuple[str, ...]) -> list[Row]:
    query = select(scope, kinds.ARCHIVES, reviewer=reviewer)
    return list(tx.execute(query.with_only_columns(*query.selected_columns[columns])))


def override(tx: Tx, scope: Scope, paper: str) -> Row | None:
    return tx.execute(select(scope, kinds.OVERRIDES, paper=paper)).first()


def ratings(tx: Tx, scope: Scope, reviewers: Collection[str]) -> dict[str, float]:
    """Returns the reviewers' ratings of their own expertise by paper, on the console's scale."""
    theirs = schema.expertise.c.reviewer.in_(reviewers)
    rows = tx.execute(select(scope, kinds.EXPERTISE).where(theirs)).all()
    levels = {row.paper: row.expertise for row in rows}
    if imported := [row for row in rows if not row.in_console]:
        scale = corpus.rating_scale(tx, scope, queries.settings(tx, scope, {}).scoring)
        levels |= {row.paper: round(CONSOLE.value(scale.share(row.expertise))) for row in imported}
    return levels
