"""Uploads, which stream to blob storage and start an import."""

from contextlib import ExitStack
from typing import Annotated, Any

from fastapi import Query, Response
from fastapi.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from peerage.services.gateway.access import CONFERENCE, ScopeDep, api_router
from peerage.services.gateway.paths import PathId
from peerage.services.gateway.posts import STARTS_JOB, Post, PostDep
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.lifecycle import Order
from peerage.shared.scope import Scope

router = api_router(CONFERENCE, "uploads")

_BYTES_PER_WRITE = 2**22
_PREPARE = Query(description="Count words and embed new documents in the background afterwards.")


def _takes(media_type: str) -> dict[str, Any]:
    content = {media_type: {"schema": {"type": "string", "format": "binary"}}}
    body = {"requestBody": {"required": True, "content": content}}
    return STARTS_JOB | {"openapi_extra": body}


@router.post("/imports", **_takes("application/zip"))
async def import_folder(
    scope: ScopeDep, post: PostDep, prepare: Annotated[bool, _PREPARE] = True
) -> Response:
    """Add a zipped conference folder to what the conference has: all of it, or nothing."""
    return await _import(post, scope, prepare=prepare)


@router.post("/papers/{paper}/pdf", **_takes("application/pdf"))
async def upload_paper_pdf(paper: PathId, scope: ScopeDep, post: PostDep) -> Response:
    """Set or replace a paper's PDF."""
    return await _import(post, scope, paper=paper)


@router.post("/archives/{reviewer}/pdf", **_takes("application/pdf"))
async def upload_publication_pdf(reviewer: PathId, scope: ScopeDep, post: PostDep) -> Response:
    """Add a PDF to a reviewer's archive."""
    return await _import(post, scope, reviewer=reviewer)


async def _import(post: Post, scope: Scope, **options: object) -> Response:
    if post.request.headers.get("content-type", "").startswith(("multipart/", "application/json")):
        raise HTTPException(415, "Send the file itself as the body, not in a form or as JSON.")
    with ExitStack() as stack:
        blob = stack.enter_context(post.backend.blobs(scope.organisation).create())
        pending = bytearray()
        async for chunk in post.request.stream():
            pending += chunk
            if len(pending) >= _BYTES_PER_WRITE:
                await run_in_threadpool(blob.write, pending)
                pending.clear()
        blob.write(pending)
        await run_in_threadpool(stack.close)  # Storing it can take as long as receiving it.
    order = Order(Kind.IMPORT, {"upload": blob.digest, **options})
    return await run_in_threadpool(post.start, scope, order)
