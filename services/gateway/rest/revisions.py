"""Revising and auditing an assignment. `current` can stand for any run's id."""

from typing import Annotated

from fastapi import Query, Response

from peerage.services.gateway.actions import fixes, revisions, stages, trials
from peerage.services.gateway.http.access import AskDep, ScopeDep, ScreenDep, ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.http.screening import ONLY_READS
from peerage.services.gateway.reporting import comparison, panel_views, panels, screened
from peerage.services.gateway.rest.idempotency import STARTS_JOB, PostDep, Reply
from peerage.services.gateway.rest.paging import PagingDep
from peerage.services.gateway.rest.routers import CONFERENCE, api_router
from peerage.shared.api import cursors
from peerage.shared.api.assignments import (
    Audit,
    Candidates,
    CandidatesQuery,
    Comparison,
    Refill,
    Restore,
    SwapCheck,
    Swaps,
    SwapVerdict,
)
from peerage.shared.api.base import IF_CURRENT
from peerage.shared.api.panels import Panel
from peerage.shared.api.resources import Page
from peerage.shared.api.results import AssignmentRun
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.domain.fields import Id
from peerage.shared.records.participants import participants_of
from peerage.shared.results import assignments, runs
from peerage.shared.runtime.service import BackendDep

router = api_router(CONFERENCE, "revisions")


@router.post("/assignments/{run}/restore", response_model=AssignmentRun)
def restore_assignment(
    run: PathId,
    scope: ScopeDep,
    post: PostDep,
    request: Restore | None = None,
    if_current: Annotated[Id | None, Query(description=IF_CURRENT)] = None,
) -> Response:
    """Make this run the current assignment. Every new feasible run becomes current by itself.

    While a job that makes an assignment is under way, the request is refused with 409.
    """
    expected = (request and request.if_current) or if_current
    return post.answer(
        expected, lambda: Reply(revisions.restore(post.context, scope, run, expected))
    )


@router.post("/assignments/{run}/fixes/{number}", **STARTS_JOB)
def apply_fix(run: PathId, number: int, scope: ScopeDep, post: PostDep) -> Response:
    """Apply one of the run's `shortage.fixes`, counted from 0, and assign again."""
    return post.start(None, lambda: fixes.apply_fix(post.context, scope, run, number)[0])


@router.post("/assignments/{run}/swaps", **STARTS_JOB)
def apply_swaps(run: PathId, scope: ScopeDep, post: PostDep) -> Response:
    """Make the swaps in the run's `shortage.swaps`."""
    return post.start(None, lambda: fixes.apply_swaps(post.context, scope, run))


@router.get("/assignments/{run}/changes")
def compare_assignments(
    run: PathId, since: Id, viewer: ViewerDep, backend: BackendDep
) -> Comparison:
    """How this run differs from the run `since`."""
    with backend.database.read() as tx:
        return comparison.compare(tx, viewer, since, run)


@router.post("/trials", **STARTS_JOB)
def start_trial(
    scope: ScopeDep, post: PostDep, changes: MatchingSettings | None = None
) -> Response:
    """Assign with these changes to the current run's settings, and leave that run current."""
    given = changes or MatchingSettings()
    return post.start(given.chosen(), lambda: trials.start(post.context, scope, given))


@router.get("/trials/{run}/changes")
def compare_trial(run: PathId, viewer: ViewerDep, backend: BackendDep) -> Comparison:
    """What the trial would move and cost, compared with the run that it was made `beside`."""
    with backend.database.read() as tx:
        trial = runs.TRIAL.find(tx, viewer.scope.conference, run)
        return comparison.compare(tx, viewer, trial.summary.beside, trial.id)


@router.post("/trials/{run}/adopt", **STARTS_JOB)
def adopt_trial(run: PathId, scope: ScopeDep, post: PostDep) -> Response:
    """Make the trial the current assignment. Refused with 409 if that has changed since."""
    return post.start(None, lambda: trials.adopt(post.context, scope, run))


@router.get("/assignments/{run}/panels")
def list_panels(
    run: PathId,
    viewer: ViewerDep,
    ask: AskDep,
    paging: PagingDep,
    paper: Id | None = None,
    with_concerns: Annotated[bool, Query(description="Only the panels that have any.")] = False,
) -> Page[Panel]:
    """Each paper's people, fit and concerns, with the best swap. The worst panels come first."""
    database = ask.backend.database
    with database.read() as tx:
        listed = panels.of_run(tx, viewer, assignments.usable(tx, viewer.scope.conference, run))
        if paper:
            participants_of(tx, viewer.scope).paper(paper)
    rows = [
        r for r in listed.rows if paper in (None, r.paper) and (r.concerns or not with_concerns)
    ]
    if paging.cursor:
        last = cursors.decode(paging.cursor, [*[cursors.is_number] * 3, cursors.is_text])
        rows = [row for row in rows if row.attention > last]
    page = rows[: paging.limit]
    return Page(
        items=panel_views.views(database, ask, viewer, listed, page),
        next_cursor=cursors.encode(page[-1].attention) if len(rows) > len(page) else None,
    )


@router.get("/assignments/{run}/papers/{paper}/candidates")
def list_candidates(
    run: PathId,
    paper: PathId,
    ask: AskDep,
    screen: ScreenDep,
    replacing: Id | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 10,
) -> Candidates:
    """Who else could review the paper, and which rules each of them would break."""
    seat = {"run": run, "paper": paper, "replacing": replacing}
    found = ask(CandidatesQuery(**seat, limit=limit, hidden=screen.hidden))
    with ask.backend.database.read() as tx:
        return screened.candidates(tx, ask.scope, run, found, screen)


@router.post("/swap-checks", response_model=SwapVerdict, openapi_extra=ONLY_READS)
def check_swaps(swaps: Swaps, ask: AskDep, screen: ScreenDep, post: PostDep) -> Response:
    """Whether these swaps would be allowed. Nothing is changed."""
    screen.require_open(*(swap.paper for swap in swaps.swaps))
    with ask.backend.database.read() as tx:
        screened.require_no_ring_closers(tx, ask.scope, swaps, screen)
    verdict = ask(SwapCheck(**dict(swaps), hidden=screen.hidden))
    return post.answer(swaps, lambda: Reply(verdict))


@router.post("/swaps", **STARTS_JOB)
def swap(swaps: Swaps, scope: ScopeDep, post: PostDep) -> Response:
    """Make a new run with these changes. The job fails if they break a rule."""
    return post.start(swaps, lambda: revisions.swap(post.context, scope, swaps))


@router.post("/refills", **STARTS_JOB)
def refill(scope: ScopeDep, post: PostDep, request: Refill | None = None) -> Response:
    """Fill the seats that declines, new conflicts and late papers have opened, and no others."""
    wanted = request or Refill()
    sent = wanted.model_dump(exclude_unset=True)
    return post.start(sent, lambda: revisions.refill(post.context, scope, wanted))


@router.post("/audits", **STARTS_JOB)
def audit(scope: ScopeDep, post: PostDep, request: Audit | None = None) -> Response:
    """Check an assignment that was made elsewhere against the rules and the best total."""
    wanted = request or Audit()
    sent = wanted.model_dump(exclude_unset=True)
    return post.start(sent, lambda: stages.audit(post.context, scope, wanted))
