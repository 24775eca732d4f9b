"""Jobs."""

from functools import partial

from fastapi import Response

from peerage.services.gateway import job_views
from peerage.services.gateway.access import KeyDep, ScopeDep, api_router
from peerage.services.gateway.paging import PagingDep
from peerage.services.gateway.paths import PathId
from peerage.services.gateway.posts import PostDep, Reply
from peerage.shared.api.resources import Job, Page
from peerage.shared.database import Tx
from peerage.shared.jobs import lifecycle
from peerage.shared.schema import jobs
from peerage.shared.service import BackendDep

router = api_router("/v1", "jobs")


@router.get("/jobs/{job}")
def get_job(job: PathId, key: KeyDep, backend: BackendDep) -> Job:
    with backend.database.read() as tx:
        return job_views.get(tx, key.organisation, job)


@router.post("/jobs/{job}/cancel", response_model=Job)
def cancel_job(job: PathId, post: PostDep) -> Response:
    """Stop the job, and those that it started. A job that has ended stays as it is."""

    def act(tx: Tx) -> Reply:
        lifecycle.cancel(tx, job_views.get(tx, post.key.organisation, job).conference, job)
        return Reply(job_views.get(tx, post.key.organisation, job))

    return post.answer(None, act)


@router.get("/conferences/{conference}/jobs")
def list_jobs(scope: ScopeDep, backend: BackendDep, paging: PagingDep) -> Page[Job]:
    """Oldest first, shards included."""
    with backend.database.read() as tx:
        query = jobs.select().filter_by(conference_id=scope.conference)
        return paging.page(tx, query, ["id"], partial(job_views.view, tx))
