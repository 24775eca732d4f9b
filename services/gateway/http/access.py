"""Authenticating a request, and the dependencies that routes and pages take from it."""

from asyncio import Semaphore, get_running_loop, run_coroutine_threadsafe
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from anyio import from_thread
from fastapi import Depends, Request, Response
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException
from starlette.types import Message

from peerage.services.gateway.actions import permissions
from peerage.services.gateway.actions.context import ActionContext, RequestInfo
from peerage.services.gateway.http import outages, screening
from peerage.services.gateway.http.limits import CheckedRequest, ConcurrencyLimits
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.base import ServiceQuery
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import NotFoundError, UnavailableError
from peerage.shared.identity import keys
from peerage.shared.identity.keys import Caller
from peerage.shared.records.screens import Screen
from peerage.shared.runtime.rpc import Reply
from peerage.shared.runtime.service import Backend, BackendDep

bearer = HTTPBearer(auto_error=False, description="A key from `peerage keys create`.")


class GuardedRoute(APIRoute):
    """Authenticates the caller before any of the body is read, and limits the body's size.

    A dependency could do neither, because FastAPI reads the whole body first.
    """

    headers: ClassVar = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            backend: Backend = request.app.state.backend
            try:
                async with outages.watched(request, backend):
                    await self.admit(request, backend)
                    limited = self._limited(request, backend)
                    if not hasattr(request.state, "caller"):
                        await limited.body()  # A slow anonymous upload must not hold a slot.
                    async with self._slots(request):
                        response = await handle(limited)
            except Exception as error:
                response = self.refuse(request, error)
            response.headers.update(
                {k: v for k, v in self.headers.items() if k not in response.headers}
            )
            return response

        return guarded

    async def admit(self, request: Request, backend: Backend) -> None:
        """Identifies the caller and stores them in the request, or raises if they are refused."""
        secret = await self.secret(request)
        caller = await request.app.state.coalesced_reads.read(keys.find, secret) if secret else None
        if caller is None:
            raise self.challenge(bool(secret))
        request.app.state.rate_limits.spend(caller.id)
        request.state.caller = caller
        if screening.writes(self, request.method):
            permissions.require_organizer(caller)  # The action checks too, after the upload.

    async def secret(self, request: Request) -> str | None:
        """Returns the API key that the request carries, if any."""
        credentials = await bearer(request)
        return credentials.credentials if credentials else None

    def challenge(self, tried: bool) -> HTTPException:
        """Returns the 401 error. `tried` says whether the request had a key at all."""
        detail = "The API key is not known." if tried else "Send `Authorization: Bearer KEY`."
        return HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})

    def limit(self, request: Request, backend: Backend) -> int:
        """Returns the most bytes that the request's body may have."""
        return backend.config.max_json_bytes if self.body_field else backend.config.max_upload_bytes

    def refuse(self, request: Request, error: Exception) -> Response:
        """Turns an error into a response. The API leaves this to the app's handlers."""
        raise error

    def _slots(self, request: Request) -> Semaphore:
        """Returns the semaphore that the request must hold. Anonymous requests all share one."""
        limits: ConcurrencyLimits = request.app.state.concurrency_limits
        caller = getattr(request.state, "caller", None)
        return limits.of(caller.organisation if caller else "", self._kind(request))

    def _kind(self, request: Request) -> str:
        if not screening.writes(self, request.method):
            return "read"
        is_form = "urlencoded" in request.headers.get("content-type", "")
        return "write" if self.body_field or is_form or request.method != "POST" else "upload"

    def _limited(self, request: Request, backend: Backend) -> Request:
        """Returns the request with a body that raises a 413 error once it passes the limit."""
        limit = self.limit(request, backend)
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

        if self.body_field is None:
            return Request(request.scope, receive)
        checked = CheckedRequest(request.scope, receive)
        checked.field, checked.most_objects = self.body_field, backend.config.max_json_objects
        return checked


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


CallerDep = Annotated[Caller, Depends(_caller)]


def _scope(conference: PathId, request: Request, caller: CallerDep, backend: BackendDep) -> Scope:
    with backend.database.read() as tx:
        scope = permissions.scope_of(tx, caller, conference)
        request.state.screen = permissions.screen_for(tx, caller, scope)
    screening.admit(request, request.state.screen)
    return scope


ScopeDep = Annotated[Scope, Depends(_scope)]


async def _screen(request: Request, _: ScopeDep) -> Screen:
    screen: Screen = request.state.screen
    return screen


ScreenDep = Annotated[Screen, Depends(_screen)]


async def _context(request: Request, caller: CallerDep, backend: BackendDep) -> ActionContext:
    # The audit log names an action after its route's function, so those names are public.
    info = RequestInfo(request.scope["route"].name, request.scope["path"], request.state.request_id)
    return ActionContext(caller, backend, info, after_commit=[request.app.state.relay.nudge])


ContextDep = Annotated[ActionContext, Depends(_context)]


def _viewer(scope: ScopeDep, screen: ScreenDep, backend: BackendDep) -> Viewer:
    return Viewer(scope, screen, backend.blobs(scope.organisation))


ViewerDep = Annotated[Viewer, Depends(_viewer)]


@dataclass
class Ask:
    """Sends a query about the route's conference to the service that answers it."""

    scope: ScopeDep
    backend: BackendDep

    def __call__(self, question: ServiceQuery[Reply]) -> Reply:
        """Sends a query and waits for the reply. Call it from a route's own thread."""
        return from_thread.run(self.backend.rpc.ask, self.scope, question)

    def soon(self, question: ServiceQuery[Reply]) -> Future[Reply]:
        """Sends a query without waiting, so that the route can do its own work meanwhile."""
        loop = from_thread.run_sync(get_running_loop)
        return run_coroutine_threadsafe(self.backend.rpc.ask(self.scope, question), loop)


def if_possible(reply: Future[Reply]) -> Reply | None:
    """Waits for a reply that a page can do without. None means no run yet, or a worker down."""
    try:
        return reply.result()
    except (NotFoundError, UnavailableError):
        return None


AskDep = Annotated[Ask, Depends()]
