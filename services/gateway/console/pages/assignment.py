"""The assignment's page, the list of its runs, and refills and other changes to a whole run."""

from collections.abc import Sequence

from fastapi import Response

from peerage.services.gateway.actions import edits, fixes, jobs, revisions
from peerage.services.gateway.console.pages import panel_list, rules
from peerage.services.gateway.console.toolkit import editing
from peerage.services.gateway.console.toolkit.listing import ListingDep
from peerage.services.gateway.console.toolkit.page_context import PageContext, PageDep, url
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http.access import AskDep, ScopeDep, ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.readers import history, results
from peerage.services.gateway.reporting import comparison, run_views
from peerage.shared.api.assignments import Refill
from peerage.shared.api.edits import Edit, Undo
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import Job, JobChange
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import listed
from peerage.shared.records.kinds import ASSIGNED, REVIEWERS
from peerage.shared.results import flaws, runs

router = router_for(OrganizerRoute, "/conferences/{conference}/assignment")

_MOST_TRIALS = 20  # that are listed


@router.get("")
def show_assignment(
    scope: ScopeDep,
    viewer: ViewerDep,
    page: PageDep,
    ask: AskDep,
    listing: ListingDep,
    chosen: panel_list.FilterDep,
    run: str | None = None,
    since: str | None = None,
) -> Response:
    """Shows the current run, or the run that is asked for. `latest` includes infeasible runs."""
    with page.read() as tx:
        current = runs.ASSIGNMENT.current(tx, scope.conference)
        newest = runs.ASSIGNMENT.latest(tx, scope.conference)
        if newest is None:
            return rules.render_form(tx, scope, page, "")
        row = current or newest
        if run:
            row = newest if run == "latest" else runs.ASSIGNMENT.find(tx, scope.conference, run)
        every, view = history.assignment_runs(tx, viewer), run_views.view(tx, viewer, row)
        since = since and runs.ASSIGNMENT.find(tx, scope.conference, since).id
        with_slow_parts = page.wants_slow_parts(tx, scope)
        compared = with_slow_parts and since and comparison.compare(tx, viewer, since, row.id)
    is_listed = with_slow_parts and row.summary.has_seats
    return page.render(
        "assignment",
        scope,
        run=view,
        named_runs=every,
        current=current.id if current else None,
        failed_try=newest.id if not newest.summary.has_seats and newest.id in every else None,
        needs_refill=flaws.is_mended_by_refill(view.stale),
        listing=listing,
        with_slow_parts=with_slow_parts,
        since=since,
        comparison=compared,
        **(panel_list.slow_parts(ask, viewer, row, listing, chosen) if is_listed else {}),
    )


@router.get("/runs")
def show_runs(scope: ScopeDep, viewer: ViewerDep, page: PageDep, listing: ListingDep) -> Response:
    with page.read() as tx:
        every = history.assignment_runs(tx, viewer)
        listing.load(every.values(), ["-number", "name", "by"], ["name", "by"])
        figures = history.assignment_figures(tx, viewer, [each.id for each in listing.rows])
        current = results.current_assignment(tx, scope)
        trials = history.jobs(tx, viewer, kind=Kind.TRIAL, state="succeeded")[::-1][:_MOST_TRIALS]
        figures |= history.assignment_figures(tx, viewer, [each.id for each in trials])
    values = {"named_runs": every, "figures": figures, "current": current, "trials": trials}
    return page.render("runs", scope, listing=listing, **values)


@router.post("/{run}/name")
def name_run(run: PathId, scope: ScopeDep, page: PageDep) -> Response:
    with page.read() as tx:
        row = runs.ASSIGNMENT.find(tx, scope.conference, run)
    jobs.rename(page.context, row.id, JobChange(name=page.field("name")))
    return page.done(page.back(url(scope, "assignment")), "The run is renamed.")


@router.post("/{run}/fixes/{number}")
def apply_fix(run: PathId, number: int, scope: ScopeDep, page: PageDep) -> Response:
    job, undo = fixes.apply_fix(page.context, scope, run, number)
    return _watch_with_undo(page, scope, job, undo, "With the suggested fix")


@router.post("/{run}/open-seats")
def allow_open_seats(run: PathId, scope: ScopeDep, page: PageDep) -> Response:
    job, undo = fixes.allow_open_seats(page.context, scope, run)
    return _watch_with_undo(page, scope, job, undo, "With open seats")


@router.post("/{run}/swaps")
def apply_swaps(run: PathId, scope: ScopeDep, page: PageDep) -> Response:
    with page.context.write() as tx:
        job = fixes.apply_swaps(page.context, scope, run)
        undo = Undo(made=job.id, earlier=results.current_assignment(tx, scope))
    return _watch_with_undo(page, scope, job, undo, "The suggested swaps")


def _watch_with_undo(page: PageContext, scope: Scope, job: Job, undo: Undo, name: str) -> Response:
    then = rules.page_of_run(scope, job)
    if undo.earlier:
        form = editing.undo_form(scope, undo)
        then = page.telling(then, "This is the new run. The earlier run is kept.", undo=form)
    return page.watch(job, then, name)


@router.post("/{run}/restore")
def restore_assignment(run: PathId, scope: ScopeDep, page: PageDep) -> Response:
    earlier = page.field("if_current") or None
    restored = revisions.restore(page.context, scope, run, earlier)
    undo = editing.undo_form(scope, Undo(made=restored.id, earlier=earlier)) if earlier else None
    return page.done(url(scope, "assignment"), "This run is now the current assignment.", undo=undo)


@router.post("/refills")
def refill(scope: ScopeDep, page: PageDep) -> Response:
    typed = [*page.field("dropouts").split(";"), page.field("dropout")]
    dropouts = [editing.person(page, scope, each) for each in typed if each.strip()]
    request = Refill(**page.filled("group", "if_current"))
    if dropouts:
        return drop_out(page, scope, dropouts, request)
    return edit_and_refill(page, scope, [], request, "")


def drop_out(page: PageContext, scope: Scope, members: Sequence[str], request: Refill) -> Response:
    """Gives these members no more papers, and refills their seats if there is an assignment."""
    gone = {"dropped_out": True}
    changes = [Edit(kind=REVIEWERS.name, key={"id": name}, values=gone) for name in members]
    changes += [
        editing.pair_edit(ASSIGNED.name, paper, name, None)
        for name in members
        for paper in page.fields("unpin")
    ]
    who = listed(map(editing.names(page, scope).person, members), 3)
    what = f"{who} {'has' if len(members) == 1 else 'have'} dropped out"
    with page.read() as tx:
        is_assigned = runs.ASSIGNMENT.current(tx, scope.conference) is not None
    if not is_assigned:
        return editing.save(page, scope, changes, f"{what}.")
    return edit_and_refill(page, scope, changes, request, what)


def edit_and_refill(
    page: PageContext, scope: Scope, changes: Sequence[Edit], request: Refill, what: str
) -> Response:
    """Saves edits and refills the seats that they open. One Undo takes back both."""
    with page.context.write() as tx:
        edited = edits.apply(page.context, scope, changes)
        job = revisions.refill(page.context, scope, request)
        earlier = results.current_assignment(tx, scope)
    undo = Undo(edits=edited.undo.edits, made=job.id, earlier=earlier)
    message = f"{what or 'The refill has run'}. This page shows the result."
    to = rules.page_of_run(scope, job)
    then = page.telling(to, message, edited.warnings, editing.undo_form(scope, undo))
    return page.watch(job, then, f"Refill, as {what}" if what else "")
