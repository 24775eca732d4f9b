"""Serves services on a port: one service to a process, or all five together."""

import asyncio
import importlib
import ipaddress
import socket
import threading
from collections.abc import AsyncIterator, Iterator, Sequence
from concurrent.futures import Future
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress

import uvicorn
from fastapi import FastAPI

from peerage.shared.errors import DeploymentError
from peerage.shared.runtime.service import Backend

LOOPBACK = "127.0.0.1"


def create_apps(names: Sequence[str], backend: Backend) -> list[FastAPI]:
    modules = (importlib.import_module(f"peerage.services.{name}.app") for name in names)
    return [module.create_app(backend) for module in modules]


def compose(apps: Sequence[FastAPI], backend: Backend) -> FastAPI:
    """Returns the first app, made to run the others too and to close the backend."""
    lifespans = [app.router.lifespan_context for app in apps]

    @asynccontextmanager
    async def combined_lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            stack.push_async_callback(backend.close)
            for app, lifespan in zip(apps, lifespans, strict=True):
                await stack.enter_async_context(lifespan(app))
            yield

    apps[0].router.lifespan_context = combined_lifespan
    return apps[0]


def listen(host: str, port: int) -> socket.socket:
    """Opens a listening socket. Connections queue up at once, before the server has started."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise DeploymentError(f"Cannot listen on {host}:{port}: {error.strerror}") from error
    # asyncio does not set this on a socket that it did not create. It saves 40 ms a response.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    """Returns the URL at which other processes can reach a listening socket."""
    host, port, *_ = listener.getsockname()
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
        with suppress(OSError):  # Other machines more often can reach our address than our name.
            host = socket.gethostbyname(host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_config(app: FastAPI) -> uvicorn.Config:
    # The access log is off because paths hold users' ids, which are often addresses.
    return uvicorn.Config(
        app,
        lifespan="on",
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=10,
        ws="none",
    )


@contextmanager
def serving(app: FastAPI, listener: socket.socket) -> Iterator[None]:
    """Serves an app from another thread, for the duration of the `with` block."""
    server = _PrivateServer(server_config(app))
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.stop.set_result(None)
        thread.join()


class _PrivateServer(uvicorn.Server):
    """Stops at once if it is idle. uvicorn's own server would first sleep for up to 0.2 s."""

    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.stop = Future[None]()

    async def main_loop(self) -> None:
        await asyncio.wrap_future(self.stop)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        if self.server_state.tasks:
            await super().shutdown(sockets)
            return
        for server in self.servers:
            server.close()
        for connection in list(self.server_state.connections):
            connection.shutdown()
        await self.lifespan.shutdown()
