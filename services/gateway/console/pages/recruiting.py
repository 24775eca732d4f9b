"""The Recruit page: the forecast, the gaps, whom to invite, the answers, and authors' duties."""

from fastapi import Response

from peerage.services.gateway.actions import conferences, recruiting
from peerage.services.gateway.console.toolkit import editing
from peerage.services.gateway.console.toolkit.listing import ListingDep
from peerage.services.gateway.console.toolkit.page_context import PageContext, PageDep, url
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http import invitee_downloads, transfers
from peerage.services.gateway.http.access import AskDep, ScopeDep, ViewerDep
from peerage.services.gateway.http.paths import PathId, site_of
from peerage.services.gateway.reporting import run_views, screened
from peerage.shared.api.extensions import PLATFORMS
from peerage.shared.api.jobs import Kind
from peerage.shared.api.recruiting import (
    ForecastQuery,
    ProspectAnswers,
    ProspectInvitations,
    RecruitingSettings,
)
from peerage.shared.api.resources import ConferenceChange
from peerage.shared.domain import invitee_lists
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import counted
from peerage.shared.records import prospect_pool, prospects, queries
from peerage.shared.results import runs
from peerage.shared.runtime.service import BackendDep

router = router_for(OrganizerRoute, "/conferences/{conference}/recruit")

_MOST_ROWS = 200  # of recruits, and of duties
_OPTIONAL = "expected_papers", "count", "min_fit", "reviews_per_submission"
_REQUIRED = "invitation_yield", "completion_rate", "min_publications", "recruit_role"
_RECORDED = {
    "accepted": "on the committee",
    "declined": "not proposed again",
    "listed": "free to be invited",
}


@router.get("")
def show_recruiting(
    scope: ScopeDep,
    viewer: ViewerDep,
    page: PageDep,
    ask: AskDep,
    listing: ListingDep,
    state: str = "",
) -> Response:
    forecast = ask.soon(ForecastQuery(hidden=viewer.screen.hidden))
    with page.read() as tx:
        run = run_views.latest(tx, viewer, Kind.RECRUITING)
        settings = queries.settings(tx, scope, {}).recruiting
        pool = prospect_pool.listed(tx, scope, viewer.screen.hidden)
        shown = {name: each.shown() for name, each in pool.items()}
        for_platform = {
            shown[name].role
            for name, row in prospects.stored(tx, scope).items()
            if row.invited_by == "platform" and shown[name].state == "invited"
        }
    rows = [each for each in shown.values() if state in ("", each.state)]
    listing.load(rows, ["name", "state", "publications"], ["id", "name", "email", "institution"])
    return page.render(
        "recruiting",
        scope,
        forecast=forecast.result(),
        run=run,
        settings=settings,
        listing=listing,
        states={name: each.state for name, each in shown.items()},
        most=_MOST_ROWS,
        platforms={name: PLATFORMS[name].title for name in invitee_lists.LISTS},
        for_platform=sorted(for_platform),
    )


@router.post("/settings")
def change_recruiting_settings(scope: ScopeDep, page: PageDep) -> Response:
    _save_settings(page, scope)
    return page.done(url(scope, "recruit"), "The forecast follows the new numbers.")


@router.post("")
def recruit(scope: ScopeDep, page: PageDep) -> Response:
    with page.context.write():
        _save_settings(page, scope)
        job = recruiting.start(page.context, scope, RecruitingSettings())
    return page.watch(job, url(scope, "recruit"))


@router.post("/invitations")
def invite_prospects(scope: ScopeDep, viewer: ViewerDep, page: PageDep) -> Response:
    """Invites the ticked, and the recruits or the authors of a run whom the form names together."""
    chosen = page.fields("chosen")
    if named := page.field("rest_of") or page.field("authors_of"):
        with page.read() as tx:
            stored = runs.RECRUITING.find(tx, scope.conference, named)
            run = screened.summary(tx, stored, viewer.screen)
        if page.field("rest_of"):
            chosen += (each.prospect for each in run.recruits[_MOST_ROWS:])
        else:
            chosen += (
                p for duty in run.duties if duty.problem == "not_joined" for p in duty.people
            )
    chosen = chosen or editing.ticked(page, "person")
    request = ProspectInvitations(prospects=chosen, **page.filled("by"))
    done = recruiting.invite(page.context, scope, request, site_of(page.request))
    message = f"{counted(done.invited, 'more prospect')} marked as invited."
    if done.job is None:
        return page.done(
            url(scope, "recruit"), f"{message} Download the list below.", done.warnings
        )
    drafts = url(scope, "letters", done.job.id)
    return page.watch(
        done.job, page.telling(drafts, f"{message} Nothing is sent yet.", done.warnings)
    )


@router.post("/answers")
def record_answers(scope: ScopeDep, page: PageDep) -> Response:
    answers = ProspectAnswers(prospects=editing.ticked(page, "person"), **page.filled("state"))
    saved = recruiting.record_answers(page.context, scope, answers)
    message = f"{counted(len(answers.prospects), 'prospect')}: {_RECORDED[answers.state]}."
    return page.done(page.back(url(scope, "recruit")), message, saved.warnings)


@router.get("/{run}/files/{name}")
def download_recruiting_file(
    run: PathId, name: PathId, viewer: ViewerDep, backend: BackendDep
) -> Response:
    return transfers.run_file(backend, viewer, Kind.RECRUITING, run, name)


router.get("/invitees")(invitee_downloads.download_invitees)


def _save_settings(page: PageContext, scope: Scope) -> None:
    changed = editing.changed_fields(page, (*_OPTIONAL, *_REQUIRED))
    values: dict[str, object] = {
        n: v or (None if n in _OPTIONAL else v) for n, v in changed.items()
    }
    if (tracks := page.table("track_papers")) is not None:
        values["track_papers"] = tracks
    if "has sources" in page.form:
        values["sources"] = page.fields("sources")
    change = ConferenceChange.model_validate({"settings": {"recruiting": values}})
    conferences.change(page.context, scope, change)
