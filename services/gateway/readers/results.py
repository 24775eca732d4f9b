"""Rows of an assignment or a decisions run, as far as the viewer may see them."""

from peerage.services.gateway.reporting import decision_tables
from peerage.services.gateway.reporting.decision_tables import DecisionTable
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.jobs import Kind
from peerage.shared.domain.scope import Scope
from peerage.shared.records import queries
from peerage.shared.records.screens import Screen
from peerage.shared.results import runs
from peerage.shared.storage.database import Row, Tx

_RANKING_COLUMNS = (
    *("rank", "paper", "title", "score_index", "calibrated_index", "accept_probability"),
    *("decision", "tier", "track", "reasons", "override", "agenda", "next_step", "reviews"),
)


def current_assignment(tx: Tx, scope: Scope) -> str | None:
    """Returns the id of the current assignment run, if there is any."""
    run = runs.ASSIGNMENT.current(tx, scope.conference)
    return run.id if run else None


def panel(tx: Tx, run: str, paper: str) -> set[str]:
    """Returns everybody whom an assignment run gives to a paper."""
    seats = tx.execute(runs.rows(Kind.ASSIGNMENT, run).filter_by(paper=paper))
    return {seat.reviewer for seat in seats}


def ranking(tx: Tx, viewer: Viewer, run: str, table: DecisionTable) -> list[Row]:
    """Returns the ranking or the papers to discuss, with the papers' titles."""
    decided, papers = table.rows(run, viewer.screen), queries.papers(viewer.scope).subquery()
    query = decided.join(papers, papers.c.id == decided.selected_columns.paper)
    query = query.add_columns(papers.c.title)
    return list(tx.execute(query.with_only_columns(*query.selected_columns[_RANKING_COLUMNS])))


def outcomes(tx: Tx, screen: Screen, run: str) -> dict[str, Row]:
    """Returns each paper's rank, decision and tier, and whether to discuss it, in order of rank."""
    query = decision_tables.RANKING.rows(run, screen)
    columns = query.selected_columns["paper", "rank", "decision", "tier", "discuss"]
    return {row.paper: row for row in tx.execute(query.with_only_columns(*columns))}


def decision(tx: Tx, screen: Screen, run: str, paper: str) -> Row | None:
    return tx.execute(decision_tables.RANKING.rows(run, screen).filter_by(paper=paper)).first()


def calibrated_reviews(tx: Tx, screen: Screen, run: str, paper: str) -> list[Row]:
    return list(tx.execute(decision_tables.REVIEWS.rows(run, screen).filter_by(paper=paper)))
