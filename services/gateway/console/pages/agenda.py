"""The Agenda page: what to discuss, the area chairs' sheets, and where the platform differs."""

from fastapi import Response

from peerage.services.gateway.actions import conferences
from peerage.services.gateway.console.toolkit.page_context import PageDep, url
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http import meeting_files
from peerage.services.gateway.http.access import ScopeDep, ViewerDep
from peerage.services.gateway.reporting import agenda, run_views, sheets
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import ConferenceChange

router = router_for(OrganizerRoute, "/conferences/{conference}")


@router.get("/decisions/agenda")
def show_agenda(scope: ScopeDep, viewer: ViewerDep, page: PageDep) -> Response:
    with page.read() as tx:
        run = run_views.latest(tx, viewer, Kind.DECISIONS)
        listed = run and agenda.of_run(tx, viewer, run.id)
        differences = run and agenda.differences(tx, viewer, run.id)
        chairs = list(sheets.chaired(tx, viewer))
    return page.render(
        "agenda", scope, run=run, agenda=listed, differences=differences, chairs=chairs
    )


@router.post("/decisions/agenda")
def set_agenda_length(scope: ScopeDep, page: PageDep) -> Response:
    settings = {"meeting": {"agenda_length": page.field("agenda_length")}}
    conferences.change(page.context, scope, ConferenceChange.model_validate({"settings": settings}))
    return page.done(url(scope, "decisions", "agenda"), "The agenda has its new length.")


router.get("/agenda.csv")(meeting_files.download_agenda)
router.get("/platform-differences.csv")(meeting_files.download_platform_differences)
router.get("/sheets.html")(meeting_files.get_sheets)
router.get("/closing-report.html")(meeting_files.get_closing_report)
