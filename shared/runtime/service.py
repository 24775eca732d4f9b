"""The FastAPI app that every service builds on: health, readiness, metrics, relay and worker."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Annotated, Any, NoReturn

from fastapi import Depends, FastAPI, Header, Request, Response

from peerage.shared.api.problems import Problem, ProblemType
from peerage.shared.errors import UnavailableError
from peerage.shared.runtime import lazy_routes
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.events import Bus, open_bus
from peerage.shared.runtime.health import Probe
from peerage.shared.runtime.jobs.relay import Relay
from peerage.shared.runtime.jobs.worker import Worker
from peerage.shared.runtime.lazy_routes import LazyRouter
from peerage.shared.runtime.loops import forever
from peerage.shared.runtime.rpc import RpcClient, RpcServer
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Database

_BROKER_SECONDS = 5
# Most threads only wait. With asyncio's small default pool, slow queries would hold up heartbeats
# and the relay.
_THREADS = 64


@dataclass(frozen=True)
class Backend:
    """A process's connections. The embedded services all share one."""

    config: Config
    database: Database
    bus: Bus
    rpc: RpcClient

    @classmethod
    def connect(cls, config: Config) -> "Backend":
        config.open_blobs("")  # A bad URL stops the process now, not its first job.
        database = config.open_database()
        return cls(config, database, open_bus(config.amqp_url), RpcClient(database))

    def blobs(self, organisation: str) -> Blobs:
        """Opens an organisation's blobs."""
        return self.config.open_blobs(organisation)

    async def close(self) -> None:
        await self.bus.close()
        self.database.close()


async def _backend(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


BackendDep = Annotated[Backend, Depends(_backend)]


def service_app(
    name: str,
    backend: Backend,
    handlers: str | None,
    queries: str | None = None,
    background: Sequence[Callable[[Backend], Coroutine[Any, Any, NoReturn]]] = (),
    **options: Any,
) -> FastAPI:
    """Builds a service's app.

    `handlers` names the module whose HANDLERS do its jobs, which is imported for the first job.
    `queries` names the module whose HANDLERS answer the gateway. `background` has further loops to
    run.
    """
    config, database, bus = backend.config, backend.database, backend.bus
    rpc_server = RpcServer(name, queries, config, database) if queries else None

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
        relay = app.state.relay = Relay(database, bus, config.announce_seconds)
        loops = [relay.run()]
        if handlers is not None:
            loops.append(Worker(name, handlers, config, database, bus, relay).run())
        if config.blob_url.startswith("s3:"):
            loops.append(forever(_drop_old_copies))
        loops += [loop(backend) for loop in background]
        if rpc_server and config.advertised_url:
            loops.append(rpc_server.stay_listed(config.advertised_url))
        tasks = [asyncio.create_task(loop) for loop in loops]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    # FastAPI's documentation pages load scripts from other sites.
    options = {"title": f"peerage {name}", "docs_url": None, "redoc_url": None} | options
    app = FastAPI(lifespan=lifespan, **options)
    lazy_routes.describe_in_openapi(app)
    app.state.backend = backend
    app.state.database_probe = Probe.of_database(database)
    app.state.blob_probe = Probe.of_blobs(backend.blobs("readiness"))
    app.router.routes += _operations.routes
    if rpc_server:
        app.router.routes += rpc_server.router.routes
        backend.rpc.add_local(rpc_server, app)
    return app


async def _drop_old_copies() -> None:
    from peerage.shared.storage.blobs import s3

    await asyncio.sleep(60)
    await asyncio.to_thread(s3.drop_old_copies)


def problem_response(problem: Problem, headers: dict[str, str] | None = None) -> Response:
    body = problem.model_dump_json(exclude_none=True)
    return Response(body, problem.status, headers, "application/problem+json")


_operations = LazyRouter(tags=["operations"])


@_operations.get("/healthz")
async def health() -> dict[str, str]:
    """The process is alive."""
    return {"status": "ok"}


@_operations.get("/readyz", response_model=dict[str, str], responses={503: {"model": Problem}})
async def readiness(request: Request, backend: BackendDep) -> dict[str, str] | Response:
    """The database and the broker answer, and blobs can be written."""
    probes = request.app.state.database_probe, request.app.state.blob_probe
    has_database, has_blobs = await asyncio.gather(*(probe.passes() for probe in probes))
    if not has_database:
        return problem_response(ProblemType.UNAVAILABLE("The database cannot be reached."))
    if not has_blobs:
        return problem_response(ProblemType.UNAVAILABLE("The blob storage cannot be written to."))
    try:
        await asyncio.wait_for(backend.bus.check(), _BROKER_SECONDS)
    except (UnavailableError, TimeoutError):
        return problem_response(ProblemType.UNAVAILABLE("The broker cannot be reached."))
    return {"status": "ok"}


@_operations.get("/metrics", include_in_schema=False)
def read_metrics(backend: BackendDep, authorization: Annotated[str, Header()] = "") -> Response:
    from peerage.shared.runtime import metrics

    token = backend.config.operator_token
    if token and secrets.compare_digest(authorization.encode(), f"Bearer {token}".encode()):
        return Response(metrics.render(backend.database), media_type=metrics.MEDIA_TYPE)
    problem = ProblemType.UNAUTHORISED("Metrics need PEERAGE_OPERATOR_TOKEN as the bearer token.")
    return problem_response(problem, {"WWW-Authenticate": "Bearer"})
