"""The decision meeting: the papers to discuss one by one, and the chairs' last word."""

from typing import NamedTuple

from fastapi import Response

from peerage.services.gateway.actions import stages
from peerage.services.gateway.console.toolkit.page_context import (
    PageDep,
    UndoForm,
    url,
)
from peerage.services.gateway.console.toolkit.rendering import redirect
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http.access import ScopeDep, ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.reporting import (
    decision_tables,
    review_views,
    run_views,
)
from peerage.services.gateway.reporting.glossary import OUTCOMES
from peerage.services.gateway.reporting.names import Names
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.jobs import Kind
from peerage.shared.api.notices import worded
from peerage.shared.api.records import Override
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import NotCurrentError, shown
from peerage.shared.notices import (
    DecisionNotice,
)
from peerage.shared.records import queries
from peerage.shared.records.screens import Screen
from peerage.shared.results import runs
from peerage.shared.runtime.jobs.requests import OverrideWithdrawal
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row, Tx

router = router_for(OrganizerRoute, "/conferences/{conference}")
ROUTERS = [router]

_MOST_CHANGES = 10


class Verdict(NamedTuple):
    """A paper's latest decision."""

    run: str
    row: Row
    override: Row | None
    tiers: list[str]
    calibrated: dict[tuple[str, str], Row]  # its reviews' scores, by role and reviewer
    effects: list[str]  # of its override on other papers


def verdict(tx: Tx, viewer: Viewer, paper: str) -> Verdict | None:
    scope, screen = viewer.scope, viewer.screen
    if (run := runs.latest(tx, scope.conference, Kind.DECISIONS)) is None:
        return None
    if (row := _decision(tx, screen, run.id, paper)) is None:
        return None
    reviews = tx.execute(decision_tables.REVIEWS.rows(run.id, screen).filter_by(paper=paper))
    moves = DecisionNotice.OVERRIDE_DISPLACES.code, DecisionNotice.OVERRIDE_MAKES_ROOM.code
    effects = [
        n for n in runs.notices(run) if n.code in moves and n.papers and n.papers[0] == paper
    ]
    return Verdict(
        run.id,
        row,
        tx.execute(queries.pairs(scope, schema.overrides).filter_by(paper=paper)).first(),
        list(run.summary.get("tiers", ())),
        {(review.role, review.reviewer): review for review in reviews},
        [] if screen else worded(effects).warnings,
    )


@router.get("/decisions/meeting")
def show_meeting(
    scope: ScopeDep, viewer: ViewerDep, page: PageDep, paper: str = "", after: str = ""
) -> Response:
    """Shows a paper, or else the next to discuss. They go by rank, which no decision changes."""
    with page.read() as tx:
        if (run := run_views.latest(tx, viewer, Kind.DECISIONS)) is None:
            return redirect(url(scope, "decisions"))
        names, outcomes = Names.of(tx, scope), _outcomes(tx, viewer.screen, run.id)
        agenda = [row for row in outcomes.values() if row.discuss and row.paper in names.papers]
        if not paper:
            paper = _next_to(agenda, outcomes[after].rank if after in outcomes else 0) or ""
        rank = outcomes[paper].rank if paper in outcomes else 0
        return page.render(
            "meeting",
            scope,
            run=run,
            paper=names.papers.get(paper),
            verdict=verdict(tx, viewer, paper),
            reviews=review_views.of_paper(tx, scope, paper),
            meta_reviews=review_views.meta_reviews_of(tx, scope, paper),
            agenda=[row.paper for row in agenda],
            starts_again=after in outcomes and 0 < rank < outcomes[after].rank,
            following=_next_to(agenda, rank),
            preceding=_next_to(agenda, rank, backwards=True),
            changes=_last_changes(tx, viewer, outcomes)[:_MOST_CHANGES],
        )


@router.post("/papers/{paper}/override")
def override(paper: PathId, scope: ScopeDep, viewer: ViewerDep, page: PageDep) -> Response:
    request: Override | OverrideWithdrawal = OverrideWithdrawal(paper=paper)
    if not page.field("withdraw"):
        decision, _, tier = page.field("decision").partition(" ")
        given = {"decision": decision, "tier": tier or None} | page.filled("note", "tier")
        request = Override(paper=paper, author=page.caller.email, **given)
    with page.read() as tx:
        earlier = verdict(tx, viewer, paper)
        current = _run_with_paper_as_seen(tx, viewer, earlier, page.field("if_current"))
    job = stages.override(page.context, scope, request, current)
    if isinstance(request, Override):
        what = (
            f"Paper {paper} is {request.decision}ed{f' as {request.tier}' if request.tier else ''}"
        )
    else:
        what = f"Paper {paper} is decided by its rank again"
    back = page.back(url(scope, "papers", paper))
    undo = _undo(scope, paper, earlier.override if earlier else None, job.id)
    return page.watch(job, page.telling(back, f"{what}.", undo=undo), what)


def _undo(scope: Scope, paper: str, earlier: Row | None, job: str) -> UndoForm:
    fields = {"withdraw": "true"}
    if earlier:
        fields = {"decision": earlier.decision, "note": earlier.note, "tier": earlier.tier or ""}
    return UndoForm(url(scope, "papers", paper, "override"), fields | {"if_current": job})


def _run_with_paper_as_seen(tx: Tx, viewer: Viewer, now: Verdict | None, seen: str) -> str | None:
    """Returns the latest run, unless another chair has decided this paper since the run `seen`."""
    if not (now and seen):
        return seen or None
    run = runs.find(tx, viewer.scope.conference, Kind.DECISIONS, seen)
    then = _decision(tx, viewer.screen, run.id, now.row.paper)
    if then and all(
        getattr(then, n) == getattr(now.row, n) for n in ("decision", "tier", "override")
    ):
        return now.run
    how = "by its rank"
    if now.override:
        how = f"by {now.override.author}, with the note {shown(now.override.note, 200)}"
    raise NotCurrentError(
        f"Since you opened this page, paper {now.row.paper} was {OUTCOMES[now.row.decision]} "
        f"{how}. Your decision was not saved: reload the page to see that one, and to change it."
    )


def _decision(tx: Tx, screen: Screen, run: str, paper: str) -> Row | None:
    return tx.execute(decision_tables.RANKING.rows(run, screen).filter_by(paper=paper)).first()


def _outcomes(tx: Tx, screen: Screen, run: str) -> dict[str, Row]:
    query = decision_tables.RANKING.rows(run, screen)
    columns = query.selected_columns["paper", "rank", "decision", "tier", "discuss"]
    return {row.paper: row for row in tx.execute(query.with_only_columns(*columns))}


def _next_to(agenda: list[Row], rank: int, *, backwards: bool = False) -> str | None:
    """Returns the paper to discuss that follows a rank. After the last comes the first again."""
    ordered = agenda[::-1] if backwards else agenda
    beyond = [row for row in ordered if (row.rank < rank if backwards else row.rank > rank)]
    return next((row.paper for row in (*beyond, *ordered)), None)


def _last_changes(tx: Tx, viewer: Viewer, outcomes: dict[str, Row]) -> list[tuple[Row, Row]]:
    """Returns the papers whose outcome the latest run changed: as they were, and as they are."""
    ids = runs.of_kind(viewer.scope.conference, Kind.DECISIONS).with_only_columns(schema.runs.c.id)
    earlier = tx.scalar(ids.offset(1).limit(1))
    return [
        (was, now)
        for was in (_outcomes(tx, viewer.screen, earlier).values() if earlier else ())
        if (now := outcomes.get(was.paper)) and (was.decision, was.tier) != (now.decision, now.tier)
    ]
