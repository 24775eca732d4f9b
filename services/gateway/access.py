"""Who is calling, and what they may reach. The API, SWORD and the console all go through here."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any, ClassVar

from fastapi import APIRouter, Depends, Request, Response
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException
from starlette.types import Message

from peerage.services.gateway.failures import PROBLEMS
from peerage.services.gateway.paths import PathId
from peerage.shared import keys
from peerage.shared.database import Query, Tx
from peerage.shared.errors import NotFoundError
from peerage.shared.keys import Caller
from peerage.shared.schema import conferences
from peerage.shared.scope import Scope
from peerage.shared.service import Backend, BackendDep

CONFERENCE = "/v1/conferences/{conference}"
ONLY_READS = {"x-only-reads": True}  # for a POST that changes nothing

_bearer = HTTPBearer(auto_error=False, description="A key from `peerage keys create`.")


def api_router(prefix: str, tag: str) -> APIRouter:
    """Every route under /v1 is on one of these."""
    return APIRouter(
        prefix=prefix,
        tags=[tag],
        route_class=GuardedRoute,
        dependencies=[Depends(_bearer)],
        responses=PROBLEMS,
    )


class GuardedRoute(APIRoute):
    """Checks the caller before any of the body is read, and holds the body to its limit.

    A dependency could do neither: FastAPI reads the whole body first.
    """

    headers: ClassVar = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            backend: Backend = request.app.state.backend
            try:
                await self.admit(request, backend)
                response = await handle(_limited(request, self.limit(request, backend)))
            except Exception as error:
                response = self.refuse(request, error)
            response.headers.update(
                {k: v for k, v in self.headers.items() if k not in response.headers}
            )
            return response

        return guarded

    async def admit(self, request: Request, backend: Backend) -> None:
        secret = await self.secret(request)
        caller = await request.app.state.glances.take(keys.find, secret) if secret else None
        if caller is None:
            raise self.challenge(bool(secret))
        request.app.state.allowances.spend(caller.id)
        request.state.caller = caller
        request.state.changes = request.method != "GET" and self.openapi_extra != ONLY_READS
        if caller.read_only and request.state.changes:
            raise HTTPException(403, "This key may only read.")

    async def secret(self, request: Request) -> str | None:
        credentials = await _bearer(request)
        return credentials.credentials if credentials else None

    def challenge(self, tried: bool) -> HTTPException:
        detail = "The API key is not known." if tried else "Send `Authorization: Bearer KEY`."
        return HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})

    def limit(self, request: Request, backend: Backend) -> int:
        return backend.config.max_json_bytes if self.body_field else backend.config.max_upload_bytes

    def refuse(self, request: Request, error: Exception) -> Response:
        """The API leaves this to the application's handlers."""
        raise error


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


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


CallerDep = Annotated[Caller, Depends(_caller)]


def require_whole_organisation(caller: Caller) -> None:
    if caller.conference:
        raise HTTPException(403, "This key is limited to one conference.")


def reachable(caller: Caller) -> Query:
    ours = conferences.select().filter_by(organisation_id=caller.organisation)
    return ours.filter_by(id=caller.conference) if caller.conference else ours


def scope_of(tx: Tx, caller: Caller, conference: str) -> Scope:
    """A conference that is out of reach looks exactly like one that does not exist."""
    if (
        tx.scalar(reachable(caller).filter_by(id=conference).with_only_columns(conferences.c.id))
        is None
    ):
        raise NotFoundError(f"There is no conference {conference!r}.")
    return Scope(caller.organisation, conference)


def _scope(conference: PathId, caller: CallerDep, backend: BackendDep) -> Scope:
    with backend.database.read() as tx:
        return scope_of(tx, caller, conference)


ScopeDep = Annotated[Scope, Depends(_scope)]
