"""Following, naming, cancelling and retrying jobs."""

import asyncio
import time
from functools import partial
from typing import Annotated

from fastapi import Query, Request, Response

from peerage.services.gateway.actions import jobs
from peerage.services.gateway.http.access import CallerDep, ContextDep, ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.http.read_coalescing import CoalescedReads
from peerage.services.gateway.readers import history
from peerage.services.gateway.reporting import job_views
from peerage.services.gateway.rest.idempotency import STARTS_JOB, PostDep, Reply
from peerage.services.gateway.rest.paging import PagingDep
from peerage.services.gateway.rest.routers import api_router
from peerage.shared.api.resources import Job, JobChange, Page
from peerage.shared.runtime.service import BackendDep
from peerage.shared.storage import schema

router = api_router("/v1", "jobs")


_Wait = Query(ge=0, le=60, description="Wait for the job to end, for at most this many seconds.")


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


@router.patch("/jobs/{job}")
def rename_job(job: PathId, change: JobChange, context: ContextDep) -> Job:
    """Name the job. Its run, which has the same id, appears under that name in the console."""
    return jobs.rename(context, job, change)


@router.post("/jobs/{job}/cancel", response_model=Job)
def cancel_job(job: PathId, post: PostDep) -> Response:
    """Stop the job and the jobs that it started. A job that has ended stays as it is."""

    def act() -> Reply:
        cancelled = jobs.cancel(post.context, job)
        return Reply(cancelled, conference=cancelled.conference)

    return post.answer(None, act)


@router.post("/jobs/{job}/retry", **STARTS_JOB)
def retry_job(job: PathId, post: PostDep) -> Response:
    """Start a new job with the same request as this failed or cancelled job."""
    with post.context.backend.database.read() as tx:
        request = job_views.find(tx, post.context.caller, job).request
    return post.start(request, lambda: jobs.retry(post.context, job))


@router.get("/conferences/{conference}/jobs")
def list_jobs(viewer: ViewerDep, backend: BackendDep, paging: PagingDep) -> Page[Job]:
    """Oldest first, including the jobs that other jobs started."""
    with backend.database.read() as tx:
        query = history.select_visible(tx, viewer, schema.jobs)
        return paging.page(tx, query, ["id"], partial(job_views.view, tx, screen=viewer.screen))
