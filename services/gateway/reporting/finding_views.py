"""The findings that somebody may see: in lists, on one paper, and as findings.csv."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import sqlalchemy as sa

from peerage.shared.domain.scope import Scope
from peerage.shared.errors import NotFoundError, shown
from peerage.shared.files.spreadsheets import csv_chunks
from peerage.shared.identity.keys import Caller
from peerage.shared.records import findings
from peerage.shared.records.screens import screen_of
from peerage.shared.storage import schema
from peerage.shared.storage.database import Query, Row, Tx

_COLUMNS = (
    *("paper", "reviewer", "check", "strength", "page", "evidence", "other"),
    *("other_paper", "other_conference", "state", "note", "id"),
)


def visible(tx: Tx, organizer: Caller, scope: Scope) -> Query:
    """Selects the findings that tell of no paper which is hidden from an organizer or their key."""

    def hidden_in(conference: str) -> frozenset[str]:
        return screen_of(tx, Scope(scope.organisation, conference), organizer.person).hidden

    others = [] if organizer.conference else findings.other_conferences(tx, scope)
    return findings.select(scope, hidden_in(scope.conference), {c: hidden_in(c) for c in others})


def find(tx: Tx, organizer: Caller, scope: Scope, finding: str) -> Row:
    row = tx.execute(findings.having(visible(tx, organizer, scope), id=finding)).first()
    if row is None:
        raise not_found(finding)
    return row


def not_found(finding: str) -> NotFoundError:
    return NotFoundError(
        f"There is no finding {shown(finding)}. Its paper or its review may have changed since."
    )


def queue(tx: Tx, organizer: Caller, scope: Scope) -> list[Row]:
    """Returns every finding without its evidence, strongest first."""
    query = visible(tx, organizer, scope)
    brief = query.selected_columns["id", "paper", "reviewer", "check", "strength", "state"]
    return list(tx.execute(query.with_only_columns(*brief)))


def strong_and_open(tx: Tx, organizer: Caller, scope: Scope, paper: str | None = None) -> list[Row]:
    """Returns the strong findings that nobody has settled, on all papers or on one."""
    query = findings.having(visible(tx, organizer, scope), state="open", strength="strong")
    return list(tx.execute(query if paper is None else _about(query, paper)))


def of_paper(tx: Tx, caller: Caller, scope: Scope, paper: str) -> list[dict[str, Any]]:
    """Returns a paper's findings for an organizer, or for its area chair, whom the caller checks.

    An area chair gets only the findings on the paper's reviews, and nothing of any other paper.
    """
    if caller.organizer:
        return [row._asdict() for row in tx.execute(_about(visible(tx, caller, scope), paper))]
    elsewhere = {"other_paper": None, "other_reviewer": None, "other_text": ""}
    return [
        row._asdict() | {"note": "", "author": ""} | ({} if _is_of_one_paper(row) else elsewhere)
        for row in tx.execute(findings.having(_on_reviews(scope), paper=paper))
    ]


def open_on_reviews(tx: Tx, scope: Scope, papers: Collection[str]) -> Counter[str]:
    """Counts the open findings on each of these papers' reviews."""
    query = findings.having(_on_reviews(scope), state="open")
    query = query.with_only_columns(query.selected_columns.paper)
    return Counter(paper for paper in (tx.scalars(query) if papers else ()) if paper in papers)


def as_csv(rows: Iterable[Row]) -> Iterator[bytes]:
    cells = (row._asdict() | {"other": row.other_reviewer or row.other_paper} for row in rows)
    return csv_chunks(_COLUMNS, ([own[name] for name in _COLUMNS] for own in cells))


def _on_reviews(scope: Scope) -> Query:
    return findings.select(scope).where(schema.findings.c.reviewer.is_not(None))


def _is_of_one_paper(finding: Row) -> bool:
    return finding.other_paper in (None, finding.paper)


def _about(query: Query, paper: str) -> Query:
    """Narrows findings to one paper's. A duplicate is about both of its papers."""
    own = schema.findings.c
    is_original = sa.and_(
        own.reviewer.is_(None), own.other_paper == paper, own.other_conference == own.conference_id
    )
    return query.where((own.paper == paper) | is_original)
