"""`report.html`: one page, with nothing to load, on a conference's latest results."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from peerage.services.gateway.reporting import plots, run_views, templating
from peerage.services.gateway.reporting.decision_tables import DISCUSSION, RANKING, REVIEWS
from peerage.services.gateway.reporting.names import Names
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.decisions import UNDECIDED
from peerage.shared.api.jobs import Kind
from peerage.shared.records import inventory
from peerage.shared.records.screens import Screen
from peerage.shared.results import runs
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row, Tx, plain_rows

POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_REPORTED = Kind.IMPORT, Kind.SCORES, Kind.EVALUATION, Kind.AUDIT, Kind.ASSIGNMENT, Kind.DECISIONS
_WORST_PAPERS = 10
_MOST_DISCUSSED = 200


def render(tx: Tx, viewer: Viewer) -> str:
    """Returns the HTML of the report on a conference's latest results."""
    scope, screen = viewer.scope, viewer.screen
    results = {kind: run_views.latest(tx, viewer, kind) for kind in _REPORTED}
    assignment, decisions = results[Kind.ASSIGNMENT], results[Kind.DECISIONS]
    return templating.render(
        "reporting/report.html",
        policy=POLICY,
        name=tx.scalar(sa.select(schema.conferences.c.name).filter_by(id=scope.conference)),
        counts=inventory.load(tx, scope, screen.hidden).counts,
        names=Names.of(tx, scope),
        written_at=datetime.now(UTC),
        imported=results[Kind.IMPORT],
        scores=results[Kind.SCORES],
        evaluation=results[Kind.EVALUATION],
        audit=results[Kind.AUDIT],
        assignment=assignment,
        worst_papers=worst_papers(tx, assignment.id, screen) if assignment else None,
        decisions=decisions,
        decision_plots=decision_plots(tx, decisions, screen) if decisions else None,
        discussed=_discussed(tx, decisions.id, screen) if decisions else None,
        undecided=undecided(tx, decisions.id, screen) if decisions else None,
        lowest_accepted=_lowest_accepted(tx, decisions.id, screen) if decisions else None,
    )


def worst_papers(tx: Tx, run: str, screen: Screen) -> list[Row]:
    """Returns the papers whose reviewers have the lowest mean score, the lowest first."""
    pairs = runs.rows(Kind.ASSIGNMENT, run).order_by(None).subquery().c
    fit = sa.func.avg(pairs.score).label("fit")
    query = sa.select(pairs.paper, fit, sa.func.count().label("reviewers"))
    query = screen.rows(query.filter_by(role="reviewer")).group_by(pairs.paper)
    return list(tx.execute(query.order_by(fit, pairs.paper).limit(_WORST_PAPERS)))


def undecided(tx: Tx, run: str, screen: Screen) -> list[Row]:
    """Returns a run's undecided papers, by rank."""
    return list(tx.execute(RANKING.rows(run, screen).filter_by(decision=UNDECIDED)))


def _discussed(tx: Tx, run: str, screen: Screen) -> list[Row]:
    return list(tx.execute(DISCUSSION.rows(run, screen).limit(_MOST_DISCUSSED)))


def _lowest_accepted(tx: Tx, run: str, screen: Screen) -> float | None:
    """Returns the lowest score index among the accepted papers, also those of overrides."""
    papers = RANKING.rows(run, screen).order_by(None).subquery().c
    accepted = sa.select(sa.func.min(papers.score_index)).where(papers.decision == "accept")
    lowest: float | None = tx.scalar(accepted)
    return lowest


def decision_plots(tx: Tx, run: Any, screen: Screen) -> dict[str, plots.Plot]:
    """Returns the plots of a decisions run, by caption. They are the paper's figures 1 to 3."""
    query = RANKING.rows(run.id, screen)
    papers = query.selected_columns
    query = query.with_only_columns(*papers["paper", "track", "score_index", "accept_probability"])
    points = plots.points_of_papers(tx.execute(query.where(papers.reviews > 0)), run)
    by_caption = {
        "The papers' score indexes, with the cut-off": plots.histogram(
            run.score_indexes, "Score index", "Papers", run.threshold
        ),
        "How sure each decision is": plots.chances(points, run.threshold),
    }
    for role, noun in {"reviewer": "Reviews", "area_chair": "Meta-reviews"}.items():
        query = REVIEWS.rows(run.id, screen).filter_by(role=role)
        columns = query.selected_columns["score", "calibrated", "paper", "reviewer"]
        if given := [
            plots.Point(*row) for row in plain_rows(tx, query.with_only_columns(*columns))
        ]:
            by_caption[f"{noun}, before and after their author's bias is taken out"] = (
                plots.against_equality(plots.in_order_of(given, points), "As given", "Calibrated")
            )
    return by_caption
