"""The decision meeting, which goes through the papers to discuss, and the chairs' overrides."""

from typing import NamedTuple

from fastapi import Response

from peerage.services.gateway.actions import stages
from peerage.services.gateway.console.toolkit.page_context import PageDep, UndoForm, url
from peerage.services.gateway.console.toolkit.rendering import redirect
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http.access import ScopeDep, ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.readers import history, results, stored
from peerage.services.gateway.reporting import agenda, finding_views, review_views, run_views
from peerage.services.gateway.reporting.glossary import OUTCOMES
from peerage.services.gateway.reporting.names import Names
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.jobs import Kind
from peerage.shared.api.notices import worded
from peerage.shared.api.records import Override
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import NotCurrentError, shown
from peerage.shared.notices import DecisionNotice
from peerage.shared.records import outbox
from peerage.shared.results import runs
from peerage.shared.results.letters import to_authors
from peerage.shared.runtime.jobs.requests import OverrideWithdrawal
from peerage.shared.storage.database import Row, Tx

router = router_for(OrganizerRoute, "/conferences/{conference}")

_MOST_CHANGES = 10


class LatestDecision(NamedTuple):
    """A paper's latest decision, with its override and its calibrated reviews."""

    run: str
    row: Row
    override: Row | None
    tiers: list[str]
    calibrated: dict[tuple[str, str], Row]  # its reviews' scores, by role and reviewer
    effects: list[str]  # how its override changed other papers' decisions
    have_letters_gone: bool  # with the final decisions


def latest_decision(tx: Tx, viewer: Viewer, paper: str) -> LatestDecision | None:
    scope, screen = viewer.scope, viewer.screen
    if (run := runs.DECISIONS.latest(tx, scope.conference)) is None:
        return None
    if (row := results.decision(tx, screen, run.id, paper)) is None:
        return None
    reviews = results.calibrated_reviews(tx, screen, run.id, paper)
    moves = DecisionNotice.OVERRIDE_DISPLACES.code, DecisionNotice.OVERRIDE_MAKES_ROOM.code
    effects = [n for n in run.notices if n.code in moves and n.papers and n.papers[0] == paper]
    return LatestDecision(
        run.id,
        row,
        stored.override(tx, scope, paper),
        list(run.summary.tiers),
        {(review.role, review.reviewer): review for review in reviews},
        [] if screen else worded(effects).warnings,
        bool(outbox.finished_papers(tx, scope) - screen.hidden),
    )


def told_otherwise(tx: Tx, viewer: Viewer) -> list[str]:
    """Returns the papers whose authors have been told another decision than the latest run's."""
    scope, screen = viewer.scope, viewer.screen
    run = runs.DECISIONS.latest(tx, scope.conference)
    if not (run and outbox.told_decisions(tx, scope)):
        return []
    outcomes = results.outcomes(tx, screen, run.id).values()
    return to_authors.changed_since_told(tx, scope, outcomes, screen.hidden)


@router.get("/decisions/meeting")
def show_meeting(
    scope: ScopeDep, viewer: ViewerDep, page: PageDep, paper: str = "", place: int = 0
) -> Response:
    """Shows a paper, or else the one at a `place` of the agenda, which a decided paper has left."""
    with page.read() as tx:
        if (run := run_views.latest(tx, viewer, Kind.DECISIONS)) is None:
            return redirect(url(scope, "decisions"))
        names, outcomes = Names.of(tx, scope), results.outcomes(tx, viewer.screen, run.id)
        listed = [item.paper for item in agenda.of_run(tx, viewer, run.id).items]
        starts_again = not paper and 0 < len(listed) <= place
        paper = paper or next(iter(listed[max(place, 0) :] or listed), "")
        at = listed.index(paper) if paper in listed else -1
        return page.render(
            "meeting",
            scope,
            run=run,
            paper=names.papers.get(paper),
            verdict=latest_decision(tx, viewer, paper),
            reviews=review_views.of_paper(tx, scope, paper),
            meta_reviews=review_views.meta_reviews_of(tx, scope, paper),
            findings=finding_views.strong_and_open(tx, page.caller, scope, paper),
            agenda=listed,
            place=max(at, 0),
            starts_again=starts_again,
            following=listed and listed[(at + 1) % len(listed)],
            preceding=listed and listed[max(at, 0) - 1],
            changes=_last_changes(tx, viewer, outcomes)[:_MOST_CHANGES],
            told_otherwise=to_authors.changed_since_told(
                tx, scope, outcomes.values(), viewer.screen.hidden
            ),
        )


@router.post("/papers/{paper}/override")
def override(paper: PathId, scope: ScopeDep, viewer: ViewerDep, page: PageDep) -> Response:
    request: Override | OverrideWithdrawal = OverrideWithdrawal(paper=paper)
    if not page.field("withdraw"):
        decision, _, tier = page.field("decision").partition(" ")
        given = {"decision": decision, "tier": tier or None} | page.filled("note", "tier")
        request = Override(paper=paper, author=page.caller.email, **given)
    with page.read() as tx:
        earlier = latest_decision(tx, viewer, paper)
        current = _run_with_paper_as_seen(tx, viewer, earlier, page.field("if_current"))
    job = stages.override(page.context, scope, request, current)
    if isinstance(request, Override):
        in_tier = f" as {request.tier}" if request.tier else ""
        what = f"Paper {paper} is {request.decision}ed{in_tier}"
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


def _run_with_paper_as_seen(
    tx: Tx, viewer: Viewer, now: LatestDecision | None, seen: str
) -> str | None:
    """Returns the latest run's id, but raises if the paper's decision changed since run `seen`."""
    if not (now and seen):
        return seen or None
    run = runs.DECISIONS.find(tx, viewer.scope.conference, seen)
    then = results.decision(tx, viewer.screen, run.id, now.row.paper)
    if then and all(
        getattr(then, n) == getattr(now.row, n) for n in ("decision", "tier", "override")
    ):
        return now.run
    how = "by its rank"
    if now.override:
        how = f"by {now.override.author}, with the note {shown(now.override.note, 200)}"
    raise NotCurrentError(
        f"Since you opened this page, paper {now.row.paper} was {OUTCOMES[now.row.decision]} "
        f"{how}. Your decision was not saved: reload the page, and decide again if you disagree."
    )


def _last_changes(tx: Tx, viewer: Viewer, outcomes: dict[str, Row]) -> list[tuple[Row, Row]]:
    """Returns the old and the new outcome of each paper that the latest run changed."""
    return [
        (was, now)
        for previous in history.run_ids(tx, viewer.scope.conference, Kind.DECISIONS)[1:2]
        for was in results.outcomes(tx, viewer.screen, previous).values()
        if (now := outcomes.get(was.paper)) and (was.decision, was.tier) != (now.decision, now.tier)
    ]
