"""Streaming uploads into blob storage, and files back out, for REST and the console alike."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import PurePosixPath
from typing import Any

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, StreamingResponse

from peerage.services.gateway.http.access import Ask, CallerDep, ScopeDep, ScreenDep, ViewerDep
from peerage.services.gateway.reporting import (
    conflict_views,
    files,
    panel_views,
    panels,
    question_views,
    report,
    run_views,
)
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.assignments import RunTable
from peerage.shared.api.jobs import Kind
from peerage.shared.files.spreadsheets import csv_chunks
from peerage.shared.runtime.service import Backend, BackendDep
from peerage.shared.storage.blobs import Blobs

_BYTES_PER_WRITE = 2**22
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
    """Streams a download. `name` goes into a header unescaped, so it is never a user's text."""
    media_type = _MEDIA_TYPES.get(PurePosixPath(name).suffix, _BYTES)
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(chunks, headers=headers, media_type=media_type)


def run_file(backend: Backend, viewer: Viewer, kind: Kind, run: str, name: str) -> Response:
    """Streams one of the files that a run offers."""
    with backend.database.read() as tx:
        file = run_views.find_file(tx, viewer, kind, run, name)
    ask = Ask(viewer.scope, backend)
    if isinstance(file, run_views.PanelsFile):
        with backend.database.read() as tx:
            listed = panels.of_run(tx, viewer, file.run)
        views = panel_views.views(backend.database, ask, viewer, listed, listed.rows)
        return attachment(name, panel_views.as_csv(views))
    if isinstance(file, RunTable):
        answer = ask(file)
        file = partial(files.labelled, viewer, answer.columns, answer.rows)
    return stored_file(name, file(backend.database, viewer.blobs))


def stored_file(name: str, chunks: Iterator[bytes]) -> StreamingResponse:
    """Streams a stored file. Its first chunk is read now, so a missing blob fails before a 200."""
    return attachment(name, chain([next(chunks, b"")], chunks))


def download_found_conflicts(scope: ScopeDep, screen: ScreenDep, backend: BackendDep) -> Response:
    """Every conflict, declared or not, with its reason and its certainty."""
    with backend.database.read() as tx:
        found = conflict_views.ConflictList(tx, scope, conflict_views.Selection(screen))
    return attachment("found-conflicts.csv", csv_chunks(conflict_views.COLUMNS, found.rows()))


def download_questions(viewer: ViewerDep, caller: CallerDep, backend: BackendDep) -> Response:
    """The first 2,000 open questions. Fill in `same`, and import the file as same.csv."""
    with backend.database.read() as tx:
        return attachment("questions.csv", question_views.as_csv(tx, viewer, caller))


def get_report(viewer: ViewerDep, backend: BackendDep) -> Response:
    """One self-contained page on the latest results."""
    with backend.database.read() as tx:
        page = report.render(tx, viewer)
    return HTMLResponse(page, headers={"Content-Security-Policy": report.POLICY})


async def receive(request: Request, blobs: Blobs, on_chunk: Callable[[bytes], object] = len) -> str:
    """Stores a request's body as a blob, showing `on_chunk` each chunk. Returns the digest."""
    with ExitStack() as stack:
        blob = stack.enter_context(blobs.create())
        pending = bytearray()
        async for chunk in request.stream():
            on_chunk(chunk)
            pending += chunk
            if len(pending) >= _BYTES_PER_WRITE:
                await run_in_threadpool(blob.write, pending)
                pending.clear()
        blob.write(pending)
        await run_in_threadpool(stack.close)  # Storing it can take as long as receiving it.
    return blob.digest
