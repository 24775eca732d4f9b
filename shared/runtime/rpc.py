"""Queries: quick remote calls from the gateway to the service that owns the answer.

Each process that answers registers in the database, with its URL and its own secret. So there is
nothing to configure, and a new process is found by itself. The gateway has already authorised the
caller, so a service trusts the scope that it is given.
"""

import asyncio
import importlib
import random
import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, NoReturn, TypeVar

import httpx
import sqlalchemy as sa
from fastapi import Body, Header, Response
from pydantic import BaseModel
from sqlalchemy.exc import SQLAlchemyError
from starlette.types import ASGIApp

from peerage.shared.api.base import ServiceQuery
from peerage.shared.api.problems import Problem, ProblemType
from peerage.shared.domain.ids import new_id
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, MissingBlobError, NotFoundError, UnavailableError
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.lazy_routes import LazyRouter
from peerage.shared.runtime.loops import forever, transact
from peerage.shared.runtime.outbound import certificates
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Database, Row, Tx, now, upsert
from peerage.shared.storage.schema import instances

Reply = TypeVar("Reply", bound=BaseModel)

_HEARTBEAT_SECONDS = 10
_FORGOTTEN_SECONDS = 600


@dataclass(frozen=True)
class QueryContext:
    """What a query handler is given: the conference, and the connections that it may use."""

    scope: Scope
    config: Config
    tx: Tx
    blobs: Blobs


QueryHandlers = Mapping[type[ServiceQuery[Any]], Callable[[QueryContext, Any], BaseModel]]


class RpcServer:
    """A service's side of the calls, which answers the gateway's queries.

    `module` names the module with its HANDLERS, which is imported at the first query.
    """

    def __init__(self, service: str, module: str, config: Config, database: Database) -> None:
        self.service = service
        self.secret = secrets.token_urlsafe(32)
        self._module = module
        self._config = config
        self._database = database
        self.router = LazyRouter(include_in_schema=False)
        self.router.post("/internal/{name}")(self._respond)

    async def stay_listed(self, url: str) -> NoReturn:
        """Keeps this process listed in the database under `url`, until it is cancelled."""
        row = {"id": new_id("inst"), "service": self.service, "url": url, "secret": self.secret}

        def renew_listing(tx: Tx) -> None:
            tx.execute(instances.delete().where(instances.c.seen_at < now(-_FORGOTTEN_SECONDS)))
            upsert(tx, instances, [row | {"seen_at": tx.scalar(sa.select(now()))}])

        async def heartbeat() -> None:
            await transact(self._database, renew_listing)
            await asyncio.sleep(_HEARTBEAT_SECONDS)

        try:
            await forever(heartbeat)
        finally:
            unlist = instances.delete().filter_by(id=row["id"])
            with suppress(SQLAlchemyError):
                await transact(self._database, lambda tx: tx.execute(unlist))

    async def _respond(
        self,
        name: str,
        scope: Scope,
        question: Annotated[dict[str, Any], Body()],
        authorization: Annotated[str, Header()] = "",
    ) -> Response:
        reply: BaseModel = ProblemType.UNAUTHORISED("This route is for the gateway.")
        if secrets.compare_digest(authorization.encode(), f"Bearer {self.secret}".encode()):
            # Not FastAPI's thread pool: when embedded, all its threads may be waiting for this
            # call.
            reply = await asyncio.to_thread(self._answer, name, scope, question)
        status = reply.status if isinstance(reply, Problem) else 200
        return Response(reply.model_dump_json(), status, media_type="application/json")

    def _answer(self, name: str, scope: Scope, question: dict[str, Any]) -> BaseModel:
        handlers: QueryHandlers = importlib.import_module(self._module).HANDLERS
        kind = {kind.__name__: kind for kind in handlers}[name]
        blobs = self._config.open_blobs(scope.organisation)
        try:
            with self._database.read() as tx:
                context = QueryContext(scope, self._config, tx, blobs)
                return handlers[kind](context, kind.model_validate(question))
        except BadInputError as error:
            return Problem.of(error)
        except NotFoundError as error:
            return ProblemType.NOT_FOUND(str(error))
        except MissingBlobError as error:
            return ProblemType.MISSING_FILE(str(error))


class RpcClient:
    """The gateway's side of the calls, which finds a process of the service and asks it."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._local: dict[str, tuple[ASGIApp, str]] = {}

    def add_local(self, server: RpcServer, app: ASGIApp) -> None:
        """Registers a service in this same process, which is then called without the network."""
        self._local[server.service] = app, server.secret

    async def ask(self, scope: Scope, question: ServiceQuery[Reply]) -> Reply:
        """Returns the reply of the first of the service's processes that answers."""
        body = {"scope": vars(scope), "question": question.model_dump(mode="json")}
        for http in await self._clients(question.service):
            with suppress(httpx.TransportError):
                async with http:
                    response = await http.post(f"/internal/{type(question).__name__}", json=body)
                if response.is_success:
                    return question.answer_type().model_validate_json(response.content)
                _raise_unless_another_may_answer(response)
        raise UnavailableError(f"The {question.service} service does not answer; try again.")

    async def _clients(self, service: str) -> list[httpx.AsyncClient]:
        """Returns a client for each process of a service, shuffled, with unresponsive ones last."""

        def listed() -> list[Row]:
            with self._database.read() as tx:
                return list(tx.execute(instances.select().filter_by(service=service)))

        if service in self._local:
            app, secret = self._local[service]
            return [_client(f"http://{service}", secret, httpx.ASGITransport(app))]
        rows = await asyncio.to_thread(listed)
        newest = max((row.seen_at.timestamp() for row in rows), default=0)
        random.shuffle(rows)
        rows.sort(key=lambda row: row.seen_at.timestamp() < newest - 2 * _HEARTBEAT_SECONDS)
        return [_client(row.url, row.secret, None) for row in rows]


def _client(url: str, secret: str, transport: httpx.ASGITransport | None) -> httpx.AsyncClient:
    return httpx.AsyncClient(
        base_url=url,
        headers={"Authorization": f"Bearer {secret}"},
        transport=transport,
        timeout=httpx.Timeout(60, connect=2),
        verify=transport is None and certificates(),
        trust_env=False,
    )


def _raise_unless_another_may_answer(response: httpx.Response) -> None:
    with suppress(ValueError):  # Another program may have taken a dead instance's port.
        problem = Problem.model_validate_json(response.content)
        if problem.type == ProblemType.BAD_INPUT.uri:
            raise BadInputError(problem.detail, problem.errors)
        if problem.type == ProblemType.NOT_FOUND.uri:
            raise NotFoundError(problem.detail)
        if problem.type == ProblemType.MISSING_FILE.uri:
            raise MissingBlobError(problem.detail)
