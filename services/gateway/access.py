"""Who is calling, and which conferences they may reach."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any

import sqlalchemy as sa
from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException
from starlette.types import Message

from peerage.services.gateway.failures import PROBLEMS
from peerage.services.gateway.paths import PathId
from peerage.shared import keys
from peerage.shared.errors import NotFoundError
from peerage.shared.keys import ApiKey
from peerage.shared.schema import conferences
from peerage.shared.scope import Scope
from peerage.shared.service import Backend, BackendDep

CONFERENCE = "/v1/conferences/{conference}"

_bearer = HTTPBearer(auto_error=False, description="A key from `peerage keys create`.")


def api_router(prefix: str, tag: str) -> APIRouter:
    """Every route under /v1 is on one of these."""
    return APIRouter(
        prefix=prefix,
        tags=[tag],
        route_class=_GuardedRoute,
        dependencies=[Depends(_bearer)],
        responses=PROBLEMS,
    )


class _GuardedRoute(APIRoute):
    """Checks the key before any of the body is read, and holds the body to its limit.

    A dependency could do neither: FastAPI reads the whole body first.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            backend: Backend = request.app.state.backend
            request.state.key = await _authenticate(request, backend)
            config = backend.config
            limit = config.max_json_bytes if self.body_field else config.max_upload_bytes
            response = await handle(_limited(request, limit))
            response.headers["Cache-Control"] = "no-store"
            response.headers["X-Content-Type-Options"] = "nosniff"
            return response

        return guarded


async def _authenticate(request: Request, backend: Backend) -> ApiKey:
    def find(secret: str) -> ApiKey | None:
        with backend.database.read() as tx:
            return keys.find(tx, secret)

    credentials = await _bearer(request)
    key = await run_in_threadpool(find, credentials.credentials) if credentials else None
    if key is None:
        detail = "The API key is not known." if credentials else "Send `Authorization: Bearer KEY`."
        raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})
    return key


def _limited(request: Request, limit: int) -> Request:
    refusal = HTTPException(413, f"The body is over the limit of {limit:,} bytes.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise refusal
    received = 0

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise refusal
        return message

    return Request(request.scope, receive)


async def _key(request: Request) -> ApiKey:
    key: ApiKey = request.state.key
    return key


KeyDep = Annotated[ApiKey, Depends(_key)]


def _scope(conference: PathId, key: KeyDep, backend: BackendDep) -> Scope:
    """Another organisation's conference looks exactly like one that does not exist."""
    ours = sa.select(conferences.c.id).filter_by(id=conference, organisation_id=key.organisation)
    with backend.database.read() as tx:
        if tx.scalar(ours) is None:
            raise NotFoundError(f"There is no conference {conference!r}.")
    return Scope(key.organisation, conference)


ScopeDep = Annotated[Scope, Depends(_scope)]
