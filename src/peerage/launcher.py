"""Serves services on a port: one service to a process, or all five together."""

import importlib
import ipaddress
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import uvicorn
from fastapi import FastAPI

from peerage.shared.errors import DeploymentError
from peerage.shared.runtime.config import WORKERS
from peerage.shared.runtime.service import Backend

SERVICES = ("gateway", *WORKERS)
LOOPBACK = "127.0.0.1"


def compose(names: Sequence[str], backend: Backend) -> FastAPI:
    """Returns the first service's app, made to run the others too and to close the backend."""
    apps: list[FastAPI] = [
        importlib.import_module(f"peerage.services.{name}.app").create_app(backend)
        for name in names
    ]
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


def server(app: FastAPI) -> uvicorn.Server:
    """Returns the uvicorn server for an app, not yet started."""
    # The access log is off because paths hold users' ids, which are often addresses.
    config = uvicorn.Config(
        app, lifespan="on", log_config=None, access_log=False, timeout_graceful_shutdown=10
    )
    return uvicorn.Server(config)
