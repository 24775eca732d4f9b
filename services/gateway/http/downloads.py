"""Files as replies, for REST and the console alike."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import PurePosixPath
from typing import Any

from anyio import from_thread
from fastapi import Response
from fastapi.responses import HTMLResponse, StreamingResponse

from peerage.services.gateway.http.access import ScopeDep, ScreenDep, ViewerDep
from peerage.services.gateway.reporting import conflict_views, report, run_views
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.assignments import RunTable
from peerage.shared.api.jobs import Kind
from peerage.shared.files.spreadsheets import csv_chunks
from peerage.shared.runtime.service import Backend, BackendDep

_BYTES = "application/octet-stream"
_MEDIA_TYPES = {".csv": "text/csv", ".json": "application/json", ".xml": "application/xml"}


def _route_options(description: str, content: dict[str, Any]) -> dict[str, Any]:
    responses = {200: {"description": description, "content": content}}
    return {"response_class": Response, "responses": responses}


# How a route declares its reply. A generated client reads a reply as the first type that is listed.
SENDS_CSV = _route_options("The table.", {"text/csv": {"schema": {"type": "string"}}})
SENDS_FILE = _route_options(
    "The file, with the type that its name shows.",
    {_BYTES: {"schema": {"type": "string", "format": "binary"}}}
    | {media_type: {} for media_type in _MEDIA_TYPES.values()},
)


def attachment(name: str, chunks: Iterable[bytes]) -> StreamingResponse:
    """Streams a file. Its name is always one of ours, never a user's text."""
    media_type = _MEDIA_TYPES.get(PurePosixPath(name).suffix, _BYTES)
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(chunks, headers=headers, media_type=media_type)


def run_file(backend: Backend, viewer: Viewer, kind: Kind, run: str, name: str) -> Response:
    """Streams one of the files that a run offers."""
    with backend.database.read() as tx:
        file = run_views.find_file(tx, viewer, kind, run, name)
    if isinstance(file, RunTable):
        answer = from_thread.run(backend.rpc.ask, viewer.scope, file)
        return attachment(name, csv_chunks(answer.columns, answer.rows))
    return started(name, file(backend.database, viewer.blobs))


def started(name: str, chunks: Iterator[bytes]) -> StreamingResponse:
    """Streams a stored file, having read its start: what is missing must show before a 200."""
    return attachment(name, chain([next(chunks, b"")], chunks))


def download_found_conflicts(scope: ScopeDep, screen: ScreenDep, backend: BackendDep) -> Response:
    """Every conflict, declared or not, with its reason and its certainty."""
    with backend.database.read() as tx:
        rows = conflict_views.rows(
            tx, scope, conflict_views.pairs(tx, scope, conflict_views.Selection(screen))
        )
    return attachment("found-conflicts.csv", csv_chunks(conflict_views.COLUMNS, rows))


def get_report(viewer: ViewerDep, backend: BackendDep) -> Response:
    """One self-contained page on the latest results."""
    with backend.database.read() as tx:
        page = report.render(tx, viewer)
    return HTMLResponse(page, headers={"Content-Security-Policy": report.POLICY})
