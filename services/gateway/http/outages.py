"""Answering a request whose database has gone silent, or whose conference has gone, under it."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

import sqlalchemy as sa
from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool

from peerage.services.gateway.http import problems
from peerage.shared.errors import NotFoundError, UnavailableError
from peerage.shared.runtime.health import Probe
from peerage.shared.runtime.service import Backend
from peerage.shared.storage.schema import conferences

_SLOW_SECONDS = 2
_SILENT = "The database does not answer; try again."


async def watched(
    request: Request, backend: Backend, answer: Callable[[], Coroutine[Any, Any, Response]]
) -> Response:
    """Returns the answer, however long it takes, for as long as the database is alive."""
    probe: Probe = request.app.state.database_probe
    if probe.is_silent:
        raise UnavailableError(_SILENT)
    task = asyncio.create_task(answer())
    try:
        while not (await asyncio.wait([task], timeout=_SLOW_SECONDS))[0]:
            if not (await probe.passes() or task.done()):
                raise UnavailableError(_SILENT)
        return task.result()
    except Exception as error:
        conference = request.path_params.get("conference")
        is_unforeseen = conference and problems.problem_of(error).status in (410, 500)
        if is_unforeseen and not await run_in_threadpool(_exists, backend, str(conference)):
            raise NotFoundError("The conference has just been deleted.") from error
        raise
    finally:
        task.cancel()


def _exists(backend: Backend, conference: str) -> bool:
    query = sa.select(conferences.c.id).filter_by(id=conference)
    return backend.database.read_once(lambda tx: tx.scalar(query)) is not None
