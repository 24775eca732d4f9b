"""A trial of other rules: what it would move and cost, and adopting it."""

from fastapi import Response

from peerage.services.gateway.actions import trials
from peerage.services.gateway.console.pages import rules
from peerage.services.gateway.console.toolkit import editing
from peerage.services.gateway.console.toolkit.page_context import PageDep, url
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http.access import ScopeDep, ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.readers import history, results
from peerage.services.gateway.reporting import comparison, run_views
from peerage.shared.api.edits import Undo
from peerage.shared.results import runs

router = router_for(OrganizerRoute, "/conferences/{conference}/assignment/trials")


@router.post("")
def start_trial(scope: ScopeDep, page: PageDep) -> Response:
    job = trials.start(page.context, scope, rules.settings_in_form(page, scope))
    return page.watch(job, url(scope, "assignment", "trials", job.id), page.field("name"))


@router.get("/{run}")
def show_trial(run: PathId, scope: ScopeDep, viewer: ViewerDep, page: PageDep) -> Response:
    with page.read() as tx:
        trial = runs.TRIAL.find(tx, scope.conference, run)
        beside, with_slow_parts = trial.summary.beside, page.wants_slow_parts(tx, scope)
        [named] = history.jobs(tx, viewer, id=trial.id)
        is_compared = with_slow_parts and trial.summary.has_seats
        return page.render(
            "trial",
            scope,
            run=run_views.view(tx, viewer, trial),
            named=named,
            beside=history.assignment_runs(tx, viewer)[beside],
            adopted_as=history.adoption_of(tx, scope.conference, trial.id),
            is_beside_current=beside == results.current_assignment(tx, scope),
            swaps_undone=comparison.swaps_at_stake(tx, viewer, beside, trial.id)
            if trial.summary.has_seats
            else [],
            with_slow_parts=with_slow_parts,
            comparison=is_compared and comparison.compare(tx, viewer, beside, trial.id),
        )


@router.post("/{run}/adopt")
def adopt_trial(run: PathId, scope: ScopeDep, page: PageDep) -> Response:
    with page.context.write() as tx:
        job = trials.adopt(page.context, scope, run)
        undo = Undo(made=job.id, earlier=results.current_assignment(tx, scope))
    message = "The trial is now the current assignment. The earlier run is kept."
    to = rules.page_of_run(scope, job)
    return page.watch(job, page.telling(to, message, undo=editing.undo_form(scope, undo)))
