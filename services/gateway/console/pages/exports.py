"""The Exports page, and downloads of runs' files."""

from fastapi import Response

from peerage.services.gateway.actions import stages
from peerage.services.gateway.console.toolkit.page_context import PageDep, url
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http import transfers
from peerage.services.gateway.http.access import ScopeDep, ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.readers import history
from peerage.services.gateway.reporting import finding_views, job_views, run_views
from peerage.shared.api.extensions import PLATFORMS
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import ExportRequest
from peerage.shared.errors import NotFoundError
from peerage.shared.runtime.jobs import specs

router = router_for(OrganizerRoute, "/conferences/{conference}")

_EXPORTS_LISTED = 10


@router.get("/exports")
def show_exports(scope: ScopeDep, viewer: ViewerDep, page: PageDep) -> Response:
    with page.read() as tx:
        kinds = Kind.EXPORT, Kind.ASSIGNMENT, Kind.DECISIONS, Kind.SCORES
        latest = {kind: run_views.latest(tx, viewer, kind) for kind in kinds}
        exports = history.exports(tx, scope.conference, _EXPORTS_LISTED)
        oldest_first = history.run_ids(tx, scope.conference, Kind.EXPORT)[::-1]
        named_runs = history.assignment_runs(tx, viewer)
        strong = finding_views.strong_and_open(tx, page.caller, scope)
    return page.render(
        "exports",
        scope,
        exports=exports,
        numbers={run: number for number, run in enumerate(oldest_first, 1)},
        findings=strong,
        named_runs=named_runs,
        platforms={name: platform.title for name, platform in PLATFORMS.items()},
        **latest,
    )


@router.post("/exports")
def export(scope: ScopeDep, page: PageDep) -> Response:
    request = ExportRequest(**page.filled("platform", "changes_since", "only_early_rejections"))
    job = stages.export(page.context, scope, request)
    return page.watch(job, url(scope, "exports"), f"Export for {PLATFORMS[request.platform].title}")


@router.get("/files/{run}/{name}")
def download(run: PathId, name: PathId, viewer: ViewerDep, page: PageDep) -> Response:
    with page.read() as tx:
        kind = specs.SPECS[job_views.find(tx, page.caller, run).kind].run
    if kind is None:
        raise NotFoundError(f"The conference has no run {run!r}.")
    return transfers.run_file(page.context.backend, viewer, kind, run, name)


router.get("/report.html")(transfers.get_report)
router.get("/found-conflicts.csv")(transfers.download_found_conflicts)
router.get("/questions.csv")(transfers.download_questions)
