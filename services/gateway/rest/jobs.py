"""Jobs."""

import asyncio
import time
from functools import partial
from typing import Annotated

from fastapi import Query, Request, Response

from peerage.services.gateway.actions import jobs, retries
from peerage.services.gateway.http.access import CallerDep, ScopeDep, ScreenDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.http.read_coalescing import CoalescedReads
from peerage.services.gateway.reporting import hidden_jobs, job_views
from peerage.services.gateway.rest.idempotency import STARTS_JOB, PostDep, Reply
from peerage.services.gateway.rest.paging import PagingDep
from peerage.services.gateway.rest.routers import api_router
from peerage.shared.api.resources import Job, Page
from peerage.shared.runtime.service import BackendDep
from peerage.shared.storage import schema

router = api_router("/v1", "jobs")


_Wait = Query(ge=0, le=60, description="Answer only when it has ended, or after so many seconds.")


@router.get("/jobs/{job}")
async def get_job(
    job: PathId, caller: CallerDep, request: Request, wait: Annotated[float, _Wait] = 0
) -> Job:
    reads: CoalescedReads = request.app.state.coalesced_reads
    deadline = time.monotonic() + wait
    while True:
        state = await reads.read(job_views.get, caller, job)
        if state.finished or time.monotonic() >= deadline:
            return state
        await asyncio.sleep(min(0.25, wait))


@router.post("/jobs/{job}/cancel", response_model=Job)
def cancel_job(job: PathId, post: PostDep) -> Response:
    """Stop the job, and those that it started. A job that has ended stays as it is."""

    def act() -> Reply:
        cancelled = jobs.cancel(post.context, job)
        return Reply(cancelled, conference=cancelled.conference)

    return post.answer(None, act)


@router.post("/jobs/{job}/retry", **STARTS_JOB)
def retry_job(job: PathId, post: PostDep) -> Response:
    """Start a new job with the request of one that failed or was cancelled."""
    with post.context.backend.database.read() as tx:
        request = job_views.find(tx, post.context.caller, job).request
    return post.start(request, lambda: retries.retry(post.context, job))


@router.get("/conferences/{conference}/jobs")
def list_jobs(
    scope: ScopeDep, screen: ScreenDep, backend: BackendDep, paging: PagingDep
) -> Page[Job]:
    """Oldest first, shards included."""
    with backend.database.read() as tx:
        query = schema.jobs.select().filter_by(conference_id=scope.conference)
        query = query.where(schema.jobs.c.id.not_in(hidden_jobs.ids(tx, scope, screen)))
        return paging.page(tx, query, ["id"], partial(job_views.view, tx, screen=screen))
