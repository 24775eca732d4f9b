"""Uploads, which stream to blob storage and start an import."""

from typing import Annotated, Any

from fastapi import Query, Response
from fastapi.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from peerage.services.gateway.access import (
    CONFERENCE,
    ScopeDep,
    api_router,
    require_whole_organisation,
)
from peerage.services.gateway.paths import PathId
from peerage.services.gateway.posts import STARTS_JOB, Post, PostDep
from peerage.services.gateway.receiving import receive
from peerage.shared.api.resources import HarvestRequest, ImportOptions
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.lifecycle import Order
from peerage.shared.scope import Scope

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
    return await _import(post, scope, **options.model_dump())


@router.post("/papers/{paper}/pdf", **_takes("application/pdf"))
async def upload_paper_pdf(paper: PathId, scope: ScopeDep, post: PostDep) -> Response:
    """Set or replace a paper's PDF."""
    return await _import(post, scope, paper=paper)


@router.post("/archives/{reviewer}/files", **_takes("application/octet-stream"))
async def upload_publications(reviewer: PathId, scope: ScopeDep, post: PostDep) -> Response:
    """Add to a reviewer's archive: a PDF, BibTeX, RIS, JSON or a table."""
    require_whole_organisation(post.caller)
    return await _import(post, scope, reviewer=reviewer)


@router.post("/harvests", **STARTS_JOB)
def harvest(scope: ScopeDep, post: PostDep, request: HarvestRequest | None = None) -> Response:
    """Fill archives from Semantic Scholar, DBLP, Google Scholar or any page that links to PDFs."""
    return post.start(scope, Order(Kind.HARVEST, (request or HarvestRequest()).model_dump()))


async def _import(post: Post, scope: Scope, **options: object) -> Response:
    if post.request.headers.get("content-type", "").startswith("multipart/"):
        raise HTTPException(415, "Send the file itself as the body, not in a form.")
    digest = await receive(post.request, post.blobs)
    order = Order(Kind.IMPORT, {"upload": digest, **options})
    return await run_in_threadpool(post.start, scope, order)
