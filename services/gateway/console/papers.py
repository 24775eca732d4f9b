"""A paper's page. Its area chair sees the panel and the candidates; an organizer sees all."""

from typing import Any

from fastapi import Response

from peerage.services.gateway.actions import memberships, permissions, revisions, stages
from peerage.services.gateway.console import assignment
from peerage.services.gateway.console.listing import ListingDep
from peerage.services.gateway.console.page_context import (
    MemberRoute,
    OrganizerRoute,
    PageDep,
    router_for,
    watch,
)
from peerage.services.gateway.http.access import ScopeDep, ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.http.rpc import AskDep
from peerage.services.gateway.reporting import decision_tables, screened
from peerage.services.gateway.reporting.templating import segment
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.assignments import CURRENT, Refill, Swap, Swaps, WhoElse
from peerage.shared.api.expertise import Ranking, WhyThisScore
from peerage.shared.api.jobs import Kind
from peerage.shared.api.records import Decline, Override
from peerage.shared.domain.scope import Scope
from peerage.shared.records import pairs, queries
from peerage.shared.records.participants import participants_of
from peerage.shared.results import assignments, runs, scores
from peerage.shared.runtime.jobs.requests import OverrideWithdrawal
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx

_PAPERS = "/conferences/{conference}/papers"
organizers = router_for(OrganizerRoute, _PAPERS)
members = router_for(MemberRoute, _PAPERS)
ROUTERS = [organizers, members]


@organizers.get("")
def show_papers(scope: ScopeDep, page: PageDep, listing: ListingDep) -> Response:
    with page.read() as tx:
        names = ["id", "title", "track", "status"]
        papers = queries.papers(scope)
        query = papers.with_only_columns(*(papers.selected_columns[name] for name in names))
        listing.load(tx, query, names, names)
    return page.render("papers", scope, listing=listing)


@members.get("/{paper}")
def show_paper(
    paper: PathId,
    scope: ScopeDep,
    viewer: ViewerDep,
    page: PageDep,
    ask: AskDep,
    replacing: str | None = None,
    cursor: str | None = None,
) -> Response:
    organizer, screen = page.caller.organizer, viewer.screen
    with page.read() as tx:
        permissions.require_paper(tx, page.caller, scope, paper, replacing)
        participants = participants_of(tx, scope)
        panel = assignments.current_pairs(tx, scope.conference, paper=paper)
        current = assignments.current(tx, scope.conference)
        problems = viewer.problems(tx, current)
        written = {reviewer for own, reviewer in pairs.reviewed(tx, scope) if own == paper}
        verdict = _decision_details(tx, viewer, paper) if organizer else None
        stale_scores = viewer.stale(tx, scores.in_use(tx, scope)) if organizer else []
        own_ids = None if organizer else sorted(memberships.ids_in(tx, page.caller, scope))
        own_chairs = memberships.own_area_chairs(tx, scope, page.caller)
    who_else = WhoElse(run=CURRENT, paper=paper, replacing=replacing, under=own_ids)
    candidates = ask.if_possible(who_else)
    if candidates:
        with page.read() as tx:
            candidates = screened.candidates(tx, scope, CURRENT, candidates, screen)
    ranking = Ranking(paper=paper, role="reviewer", limit=10, cursor=cursor)
    return page.render(
        "paper",
        scope,
        paper=participants.paper(paper),
        participants=participants,
        panel=panel,
        current=current.id if current else None,
        problems=problems,
        written=written,
        own_chairs=own_chairs,
        stale_scores=stale_scores,
        replacing=replacing,
        candidates=candidates,
        ranked=ask.if_possible(ranking) if organizer else None,
        verdict=verdict,
    )


@members.get("/{paper}/reviewers/{reviewer}")
def show_why(
    paper: PathId, reviewer: PathId, scope: ScopeDep, page: PageDep, ask: AskDep
) -> Response:
    with page.read() as tx:
        permissions.require_paper(tx, page.caller, scope, paper, reviewer)
        participants = participants_of(tx, scope)
    why = ask(WhyThisScore(paper=paper, reviewer=reviewer))
    return page.render(
        "why", scope, paper=participants.paper(paper), member=participants.member(reviewer), why=why
    )


@members.post("/{paper}/swaps")
def swap(paper: PathId, scope: ScopeDep, page: PageDep) -> Response:
    change = Swap(paper=paper, **page.filled("remove", "add"))
    swaps = Swaps(swaps=[change], **page.filled("if_current", "raise_need"))
    return watch(revisions.swap(page.context, scope, swaps), _paper_url(scope, paper))


@organizers.post("/{paper}/declines")
def decline(paper: PathId, scope: ScopeDep, page: PageDep) -> Response:
    declined = Decline(paper=paper, reviewer=page.field("reviewer"))
    refill = Refill(declines=[declined], **page.filled("if_current"))
    return assignment.watch_assignment(revisions.refill(page.context, scope, refill))


@organizers.post("/{paper}/override")
def override(paper: PathId, scope: ScopeDep, page: PageDep) -> Response:
    request: Override | OverrideWithdrawal
    if page.field("withdraw"):
        request = OverrideWithdrawal(paper=paper)
    else:
        request = Override(
            paper=paper, author=page.caller.email, **page.filled("decision", "note", "tier")
        )
    job = stages.override(page.context, scope, request, page.field("if_current") or None)
    return watch(job, _paper_url(scope, paper))


def _decision_details(tx: Tx, viewer: Viewer, paper: str) -> dict[str, Any] | None:
    """Returns a paper's latest decision with its reviews and override, if it has one."""
    scope, screen = viewer.scope, viewer.screen
    run = runs.latest(tx, scope.conference, Kind.DECISIONS)
    if run is None:
        return None
    row = tx.execute(decision_tables.RANKING.rows(run.id, screen).filter_by(paper=paper)).first()
    if row is None:
        return None
    reviews = tx.execute(queries.pairs(scope, schema.reviews).filter_by(paper=paper))
    causes = tuple(f"The override that {verb} paper {paper} " for verb in ("accepts", "rejects"))
    return {
        "run": run.id,
        "tiers": list(run.summary.get("tiers", ())),
        "effects": [w for w in run.summary["warnings"] if w.startswith(causes) and not screen],
        "stale": viewer.stale(tx, run),
        "row": row,
        "reviews": tx.execute(
            decision_tables.REVIEWS.rows(run.id, screen).filter_by(paper=paper)
        ).all(),
        "texts": {review.reviewer: review.text for review in reviews},
        "override": tx.execute(
            queries.pairs(scope, schema.overrides).filter_by(paper=paper)
        ).first(),
    }


def _paper_url(scope: Scope, paper: str) -> str:
    return f"/conferences/{scope.conference}/papers/{segment(paper)}"
