"""Ending a request cleanly if the database stops answering, or the conference is deleted."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import sqlalchemy as sa
from fastapi import Request
from fastapi.concurrency import run_in_threadpool

from peerage.services.gateway.http import problems
from peerage.shared.errors import NotFoundError, UnavailableError
from peerage.shared.runtime.health import Probe
from peerage.shared.runtime.service import Backend
from peerage.shared.storage.schema import conferences

_SLOW_SECONDS = 2
_SILENT = "The database does not answer; try again."


@asynccontextmanager
async def watched(request: Request, backend: Backend) -> AsyncIterator[None]:
    """Runs a request without a time limit, but aborts it if the database stops answering."""
    probe: Probe = request.app.state.database_probe
    if probe.is_silent:
        raise UnavailableError(_SILENT)
    deadline = asyncio.timeout(None)
    watchdog = asyncio.create_task(_expire_once_silent(probe, deadline))
    try:
        async with deadline:
            yield
    except Exception as error:
        watchdog.cancel()
        if deadline.expired():
            raise UnavailableError(_SILENT) from None
        conference = request.path_params.get("conference")
        is_unforeseen = conference and problems.problem_of(error).status in (410, 500)
        if is_unforeseen and not await run_in_threadpool(_exists, backend, str(conference)):
            raise NotFoundError(
                "The conference was deleted while this request was running."
            ) from error
        raise
    finally:
        watchdog.cancel()


async def _expire_once_silent(probe: Probe, deadline: asyncio.Timeout) -> None:
    await asyncio.sleep(_SLOW_SECONDS)
    while await probe.passes():
        await asyncio.sleep(_SLOW_SECONDS)
    deadline.reschedule(0)


def _exists(backend: Backend, conference: str) -> bool:
    query = sa.select(conferences.c.id).filter_by(id=conference)
    return backend.database.read_once(lambda tx: tx.scalar(query)) is not None
