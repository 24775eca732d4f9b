"""The files for the decision meeting and after it, for REST and the console alike."""

from datetime import UTC, datetime
from typing import Any

from fastapi import Response
from fastapi.responses import HTMLResponse

from peerage.services.gateway.http import transfers
from peerage.services.gateway.http.access import ViewerDep
from peerage.services.gateway.readers import organisation
from peerage.services.gateway.reporting import (
    agenda,
    closing_report,
    report,
    run_views,
    sheets,
    templating,
)
from peerage.services.gateway.reporting.names import Names
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.jobs import Kind
from peerage.shared.errors import NotFoundError, shown
from peerage.shared.runtime.service import BackendDep
from peerage.shared.storage.database import Tx


def download_agenda(viewer: ViewerDep, backend: BackendDep) -> Response:
    """The papers that are left to discuss, from the most in doubt."""
    with backend.database.read() as tx:
        items = agenda.of_run(tx, viewer, _decisions(tx, viewer).id).items
    return transfers.attachment("agenda.csv", agenda.as_csv(agenda.Item, items))


def download_platform_differences(viewer: ViewerDep, backend: BackendDep) -> Response:
    """The papers whose `decided_as`, from the platform, differs from their decision here."""
    with backend.database.read() as tx:
        rows = agenda.differences(tx, viewer, _decisions(tx, viewer).id)
    return transfers.attachment("platform-differences.csv", agenda.as_csv(agenda.Difference, rows))


def get_sheets(viewer: ViewerDep, backend: BackendDep, area_chair: str = "") -> Response:
    """A page to print for each area chair, or for one."""
    with backend.database.read() as tx:
        run, chaired = _decisions(tx, viewer), sheets.chaired(tx, viewer)
        if area_chair and area_chair not in chaired:
            raise NotFoundError(f"There is no area chair {shown(area_chair)} who has papers.")
        lines = sheets.lines(tx, viewer, run.id)
        place_of = {paper: at for at, paper in enumerate(lines)}
        by_chair = {
            chair: [lines[paper] for paper in sorted(lines.keys() & own, key=place_of.__getitem__)]
            for chair, own in chaired.items()
            if area_chair in ("", chair)
        }
        names = Names.of(tx, viewer.scope)
        return _page(tx, viewer, "sheets", run=run, by_chair=by_chair, names=names)


def get_closing_report(viewer: ViewerDep, backend: BackendDep) -> Response:
    """One page of totals that can be published. It names nobody, and no group under ten."""
    viewer.screen.require_nothing_hidden()  # With the published totals, theirs would tell the rest.
    with backend.database.read() as tx:
        run = _decisions(tx, viewer)
        figures = closing_report.figures(tx, viewer, run.id)
        smallest = closing_report.SMALLEST_GROUP
        return _page(tx, viewer, "closing_report", run=run, smallest=smallest, **figures)


def _decisions(tx: Tx, viewer: Viewer) -> Any:
    if (run := run_views.latest(tx, viewer, Kind.DECISIONS)) is None:
        raise NotFoundError("Nothing has been decided yet. Rank the papers first.")
    return run


def _page(tx: Tx, viewer: Viewer, template: str, **values: Any) -> Response:
    name = organisation.conference_heading(tx, viewer.scope.conference).name
    common = {"policy": report.POLICY, "name": name, "written_at": datetime.now(UTC)}
    page = templating.render(f"reporting/{template}.html", **common, **values)
    return HTMLResponse(page, headers={"Content-Security-Policy": report.POLICY})
