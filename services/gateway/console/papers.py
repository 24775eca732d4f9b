"""A paper's page. Its area chair sees the panel and the candidates; an organizer sees all."""

from typing import Any

from fastapi import Response

from peerage.services.gateway import decision_tables
from peerage.services.gateway.access import ScopeDep
from peerage.services.gateway.asking import AskDep
from peerage.services.gateway.console import assignment, standing
from peerage.services.gateway.console.listing import ListingDep
from peerage.services.gateway.console.visit import (
    MemberRoute,
    OrganizerRoute,
    Visit,
    VisitDep,
    router_for,
)
from peerage.services.gateway.paths import PathId, segment
from peerage.shared import assignments, runs, schema
from peerage.shared.api.assignments import CURRENT, Refill, Swap, SwapCheck, Swaps, WhoElse
from peerage.shared.api.expertise import Ranking, WhyThisScore
from peerage.shared.api.records import Decline, Override
from peerage.shared.catalogue import views
from peerage.shared.catalogue.roll import Roll, conflicts_of, roll_of
from peerage.shared.database import Row, Tx
from peerage.shared.errors import BadInputError, NotFoundError, listed
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.lifecycle import Order
from peerage.shared.scope import Scope

_PAPERS = "/conferences/{conference}/papers"
organizers, members = router_for(OrganizerRoute, _PAPERS), router_for(MemberRoute, _PAPERS)
ROUTERS = [organizers, members]


@organizers.get("")
def show_papers(scope: ScopeDep, visit: VisitDep, listing: ListingDep) -> Response:
    with visit.read() as tx:
        names, papers = ["id", "title", "track", "status"], views.papers(scope)
        query = papers.with_only_columns(*(papers.selected_columns[name] for name in names))
        listing.of(tx, query, names, names)
    return visit.page("papers", scope, listing=listing)


@members.get("/{paper}")
def show_paper(
    paper: PathId,
    scope: ScopeDep,
    visit: VisitDep,
    ask: AskDep,
    replacing: str | None = None,
    cursor: str | None = None,
) -> Response:
    organizer = visit.account.organizer
    with visit.read() as tx:
        roll, panel = _open(tx, scope, visit, paper, replacing)
        verdict = _verdict(tx, scope, paper) if organizer else None
    best = Ranking(paper=paper, role="reviewer", limit=10, cursor=cursor)
    return visit.page(
        "paper",
        scope,
        paper=roll.paper(paper),
        roll=roll,
        panel=panel,
        replacing=replacing,
        candidates=ask.if_possible(WhoElse(run=CURRENT, paper=paper, replacing=replacing)),
        ranked=ask.if_possible(best) if organizer else None,
        verdict=verdict,
    )


@members.get("/{paper}/reviewers/{reviewer}")
def show_why(
    paper: PathId, reviewer: PathId, scope: ScopeDep, visit: VisitDep, ask: AskDep
) -> Response:
    with visit.read() as tx:
        roll, _ = _open(tx, scope, visit, paper, reviewer)
    why = ask(WhyThisScore(paper=paper, reviewer=reviewer))
    return visit.page("why", scope, paper=roll.paper(paper), member=roll.member(reviewer), why=why)


@members.post("/{paper}/swaps")
def swap(paper: PathId, scope: ScopeDep, visit: VisitDep, ask: AskDep) -> Response:
    swaps = Swaps(swaps=[Swap(paper=paper, **visit.filled("remove", "add"))])
    with visit.read() as tx:
        _open(tx, scope, visit, paper, *visit.filled("remove", "add").values())
    # A breach's message can name other papers, which are not an area chair's to see.
    if not visit.account.organizer and (breaches := ask(SwapCheck(**dict(swaps))).breaches):
        raise BadInputError(f"That would break {listed({breach.rule for breach in breaches})}.")
    return visit.start(scope, Order(Kind.SWAP, swaps.model_dump()), _url(scope, paper))


@organizers.post("/{paper}/declines")
def decline(paper: PathId, scope: ScopeDep, visit: VisitDep) -> Response:
    refill = Refill(declines=[Decline(paper=paper, reviewer=visit.field("reviewer"))])
    return assignment.start_refill(visit, scope, refill)


@organizers.post("/{paper}/override")
def override(paper: PathId, scope: ScopeDep, visit: VisitDep) -> Response:
    request = {"paper": paper}
    if not visit.field("withdraw"):
        given = visit.filled("decision", "note")
        request = Override(paper=paper, author=visit.account.email, **given).model_dump()
    return visit.start(scope, Order(Kind.OVERRIDE, request), _url(scope, paper))


def _open(
    tx: Tx, scope: Scope, visit: Visit, paper: str, *about: str | None
) -> tuple[Roll, list[Row]]:
    """The panel too. An area chair may ask only about reviewers who are free of conflicts here."""
    roll, panel = roll_of(tx, scope), assignments.current_pairs(tx, scope.conference, paper=paper)
    if not visit.account.organizer:
        if paper not in standing.chaired(tx, scope, visit.account):
            raise NotFoundError(f"You are not the area chair of a paper {paper!r}.")
        seated = {seat.reviewer for seat in panel}
        for name in filter(None, about):
            barred = (paper, name) in conflicts_of(tx, scope) and name not in seated
            if barred or getattr(roll.committee.get(name), "role", None) != "reviewer":
                raise NotFoundError(f"No reviewer {name!r} is open to this paper.")
    return roll, panel


def _verdict(tx: Tx, scope: Scope, paper: str) -> dict[str, Any] | None:
    run = runs.latest(tx, scope.conference, Kind.DECISIONS)
    row = run and tx.execute(decision_tables.RANKING.rows(run.id).filter_by(paper=paper)).first()
    if run is None or row is None:
        return None
    written = tx.execute(views.pairs(scope, schema.reviews).filter_by(paper=paper))
    return {
        "row": row,
        "reviews": tx.execute(decision_tables.REVIEWS.rows(run.id).filter_by(paper=paper)).all(),
        "texts": {review.reviewer: review.text for review in written},
        "override": tx.execute(views.pairs(scope, schema.overrides).filter_by(paper=paper)).first(),
    }


def _url(scope: Scope, paper: str) -> str:
    return f"/conferences/{scope.conference}/papers/{segment(paper)}"
