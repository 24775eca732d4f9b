"""Ids in URL paths, which may hold any text including slashes, and the gateway's own URL."""

from typing import Annotated
from urllib.parse import unquote

from fastapi import Request
from pydantic import BeforeValidator
from starlette.types import ASGIApp, Receive, Scope, Send

from peerage.shared.domain.fields import Id

PathId = Annotated[Id, BeforeValidator(unquote)]


class KeepEscapes:
    """Routes on the path as it was sent, so that %2F stays inside its segment."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            scope = {**scope, "path": scope["raw_path"].decode(errors="replace")}
        await self._app(scope, receive, send)


def base_url(request: Request) -> str:
    """Returns the gateway's public URL, for links that are used outside the site."""
    configured = request.app.state.backend.config.public_url
    return str(configured or request.base_url).rstrip("/")


def site_of(request: Request) -> str:
    """Returns the URL that a personal link starts with.

    A link that goes by mail must not follow the request's Host header, which its sender chooses.
    """
    config = request.app.state.backend.config
    if config.public_url or not config.smtp_url:
        return base_url(request)
    host, port = request.scope["server"]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
