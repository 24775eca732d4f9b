"""Jobs."""

import asyncio
import time
from functools import partial
from typing import Annotated

from fastapi import Query, Request, Response

from peerage.services.gateway import job_views
from peerage.services.gateway.access import CallerDep, ScopeDep, api_router
from peerage.services.gateway.glances import Glances
from peerage.services.gateway.paging import PagingDep
from peerage.services.gateway.paths import PathId
from peerage.services.gateway.posts import STARTS_JOB, PostDep, Reply
from peerage.shared.api.resources import Job, Page
from peerage.shared.database import Tx
from peerage.shared.jobs import lifecycle
from peerage.shared.schema import jobs
from peerage.shared.service import BackendDep

router = api_router("/v1", "jobs")


_Wait = Query(ge=0, le=60, description="Answer only when it has ended, or after so many seconds.")


@router.get("/jobs/{job}")
async def get_job(
    job: PathId, caller: CallerDep, request: Request, wait: Annotated[float, _Wait] = 0
) -> Job:
    glances: Glances = request.app.state.glances
    deadline = time.monotonic() + wait
    while True:
        found = await glances.take(job_views.get, caller, job)
        if found.finished or time.monotonic() >= deadline:
            return found
        await asyncio.sleep(min(0.25, wait))


@router.post("/jobs/{job}/cancel", response_model=Job)
def cancel_job(job: PathId, post: PostDep) -> Response:
    """Stop the job, and those that it started. A job that has ended stays as it is."""

    def act(tx: Tx) -> Reply:
        conference = job_views.find(tx, post.caller, job).conference_id
        lifecycle.cancel(tx, conference, job)
        return Reply(job_views.get(tx, post.caller, job), conference=conference)

    return post.answer(None, act)


@router.post("/jobs/{job}/retry", **STARTS_JOB)
def retry_job(job: PathId, post: PostDep) -> Response:
    """Start a new job with the request of one that failed or was cancelled."""
    with post.backend.database.read() as tx:
        scope, order = job_views.again(tx, post.caller, job)
    return post.start(scope, order)


@router.get("/conferences/{conference}/jobs")
def list_jobs(scope: ScopeDep, backend: BackendDep, paging: PagingDep) -> Page[Job]:
    """Oldest first, shards included."""
    with backend.database.read() as tx:
        query = jobs.select().filter_by(conference_id=scope.conference)
        return paging.page(tx, query, ["id"], partial(job_views.view, tx))
