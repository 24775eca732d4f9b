"""Uploads, which stream to blob storage and start an import."""

from typing import Annotated, Any

from fastapi import Query, Response
from fastapi.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from peerage.services.gateway.actions import archives, imports
from peerage.services.gateway.http.access import ScopeDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.http.transfers import receive
from peerage.services.gateway.rest.idempotency import STARTS_JOB, Post, PostDep
from peerage.services.gateway.rest.routers import CONFERENCE, api_router
from peerage.shared.api.resources import DblpNamesake, FileOptions, HarvestRequest, ImportOptions
from peerage.shared.domain.scope import Scope
from peerage.shared.records import dblp_namesakes
from peerage.shared.records.participants import participants_of
from peerage.shared.runtime.jobs.requests import (
    ArchiveImport,
    FolderImport,
    ImportRequest,
    PaperPdfImport,
)
from peerage.shared.runtime.service import BackendDep

router = api_router(CONFERENCE, "uploads")

_BYTES = {"type": "string", "format": "binary"}


def _takes(media_type: str) -> dict[str, Any]:
    content = {kind: {"schema": _BYTES} for kind in (media_type, "application/octet-stream")}
    body = {"requestBody": {"required": True, "content": content}}
    return STARTS_JOB | {"openapi_extra": body}


@router.post("/imports", **_takes("application/zip"))
async def import_folder(
    scope: ScopeDep, post: PostDep, options: Annotated[ImportOptions, Query()]
) -> Response:
    """Add a zip of a conference folder, or of a platform's exports: all of it, or nothing."""
    return await _import(post, scope, FolderImport, **options.model_dump(exclude_none=True))


@router.post("/imports/{run}/check", **STARTS_JOB)
def check_import_again(
    run: PathId, scope: ScopeDep, post: PostDep, options: ImportOptions | None = None
) -> Response:
    """Make a dry run of an earlier import's files, with the given options in place of its own."""
    changed = (options.model_dump(exclude_unset=True) if options else {}) | {"dry_run": True}
    return post.start(changed, lambda: imports.repeat(post.context, scope, run, **changed))


@router.post("/imports/{run}/confirm", **STARTS_JOB)
def confirm_import(run: PathId, scope: ScopeDep, post: PostDep, force: bool = False) -> Response:
    """Import the files of a dry run. If the dry run is stale it is a 409, unless you `force` it."""
    return post.start(
        None, lambda: imports.confirm(post.context, scope, run, unless_stale=not force)
    )


@router.post("/papers/{paper}/pdf", **_takes("application/pdf"))
async def upload_paper_pdf(paper: PathId, scope: ScopeDep, post: PostDep) -> Response:
    """Set or replace a paper's PDF."""
    return await _import(post, scope, PaperPdfImport, paper=paper)


@router.post("/archives/{reviewer}/files", **_takes("application/octet-stream"))
async def upload_publications(
    reviewer: PathId, scope: ScopeDep, post: PostDep, options: Annotated[FileOptions, Query()]
) -> Response:
    """Add to a reviewer's archive: a PDF, BibTeX, RIS, JSON or a table."""
    chosen = options.model_dump(exclude_none=True)
    return await _import(post, scope, ArchiveImport, reviewer=reviewer, **chosen)


@router.post("/harvests", **STARTS_JOB)
def harvest(scope: ScopeDep, post: PostDep, request: HarvestRequest | None = None) -> Response:
    """Fill archives from Semantic Scholar, DBLP, Google Scholar or any page that links to PDFs."""
    wanted = request or HarvestRequest()
    return post.start(wanted, lambda: archives.harvest(post.context, scope, wanted))


@router.get("/reviewers/{reviewer}/dblp-namesakes")
def list_dblp_namesakes(
    reviewer: PathId, scope: ScopeDep, backend: BackendDep
) -> list[DblpNamesake]:
    """The people in DBLP's dump whom the last harvest could not tell from this member."""
    with backend.database.read() as tx:
        return dblp_namesakes.of_member(tx, scope, participants_of(tx, scope).member(reviewer).id)


async def _import(post: Post, scope: Scope, model: type[ImportRequest], **fields: Any) -> Response:
    if post.request.headers.get("content-type", "").startswith("multipart/"):
        raise HTTPException(415, "Send the file itself as the body, not in a form.")
    request = model(upload=await receive(post.request, post.context.blobs), **fields)
    sent = request.model_dump(exclude_unset=True)
    return await run_in_threadpool(
        post.start, sent, lambda: imports.start(post.context, scope, request)
    )
