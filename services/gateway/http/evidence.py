"""The findings as files, for REST and the console alike: a table, a page, and pictures."""

from base64 import b64encode
from contextlib import suppress
from datetime import UTC, datetime

from fastapi import Response
from fastapi.responses import HTMLResponse

from peerage.services.gateway.http import transfers
from peerage.services.gateway.http.access import Ask, AskDep, CallerDep, ScopeDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.readers import organisation
from peerage.services.gateway.reporting import finding_views, report, templating
from peerage.services.gateway.reporting.names import Names
from peerage.shared.api.findings import PagePictureQuery
from peerage.shared.errors import NotFoundError
from peerage.shared.records import findings
from peerage.shared.runtime.service import BackendDep
from peerage.shared.storage.database import Row

_MOST_ON_THE_PAGE = 500
_MOST_PICTURES = 100  # Each adds about 200 kB to the page.
_POLICY = f"{report.POLICY}; img-src data:"


def download_findings(scope: ScopeDep, caller: CallerDep, backend: BackendDep) -> Response:
    """Every finding, strongest first, with its state."""
    with backend.database.read() as tx:
        rows = tx.execute(finding_views.visible(tx, caller, scope)).all()
    return transfers.attachment("findings.csv", finding_views.as_csv(rows))


def get_findings_page(
    scope: ScopeDep, caller: CallerDep, backend: BackendDep, ask: AskDep
) -> Response:
    """One self-contained page with the first 500 open findings and their evidence."""
    with backend.database.read() as tx:
        query = finding_views.visible(tx, caller, scope)
        rows = tx.execute(findings.having(query, state="open").limit(_MOST_ON_THE_PAGE)).all()
        counts, names = findings.open_counts(tx, query), Names.of(tx, scope)
        name = organisation.conference_heading(tx, scope.conference).name
    pictures = {}
    for row in [row for row in rows if row.page][:_MOST_PICTURES]:
        with suppress(NotFoundError):
            pictures[row.id] = f"data:image/png;base64,{b64encode(_picture(ask, row)).decode()}"
    page = templating.render(
        "reporting/findings.html",
        policy=_POLICY,
        name=name,
        names=names,
        counts=counts,
        findings=rows,
        pictures=pictures,
        written_at=datetime.now(UTC),
    )
    return HTMLResponse(page, headers={"Content-Security-Policy": _POLICY})


def get_finding_picture(
    finding: PathId,
    scope: ScopeDep,
    caller: CallerDep,
    backend: BackendDep,
    ask: AskDep,
) -> Response:
    """The finding's page of the PDF, with the place marked."""
    with backend.database.read() as tx:
        row = finding_views.find(tx, caller, scope, finding)
    return Response(_picture(ask, row), media_type="image/png")


def _picture(ask: Ask, finding: Row) -> bytes:
    if not (finding.page and finding.pdf):
        raise NotFoundError("The finding is not about a page of a PDF, so it has no picture.")
    return ask(PagePictureQuery.model_validate(finding, from_attributes=True)).png
