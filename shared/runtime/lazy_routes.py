"""Routes that are built for their first request.

FastAPI takes a few milliseconds to build a route. The gateway has hundreds, and a command uses 20.
"""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from fastapi import APIRouter, FastAPI
from fastapi.routing import APIRoute
from starlette.datastructures import URLPath
from starlette.routing import BaseRoute, Match
from starlette.types import Receive, Scope, Send


class LazyRoute(BaseRoute):
    def __init__(self, path: str, build: Callable[[], APIRoute]) -> None:
        self._fixed_parts = re.split("{.*?}", path)
        self._build = build

    @cached_property
    def built(self) -> APIRoute:
        return self._build()

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        if all(part in scope["path"] for part in self._fixed_parts):
            return self.built.matches(scope)
        return Match.NONE, {}

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.built.handle(scope, receive, send)

    def url_path_for(self, name: str, /, **path_params: Any) -> URLPath:
        return self.built.url_path_for(name, **path_params)


class LazyRouter(APIRouter):
    """A router of lazy routes. Add its `routes` to an app's, as including it would build them."""

    def __init__(self, **options: Any) -> None:
        self._options = options
        options["generate_unique_id_function"] = lambda route: route.name
        super().__init__(**self._options)

    def add_api_route(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        def build() -> APIRoute:
            router = APIRouter(**self._options)
            router.add_api_route(path, endpoint, **options)
            [route] = router.routes
            assert isinstance(route, APIRoute)
            return route

        self.routes.append(LazyRoute(self.prefix + path, build))


def describe_in_openapi(app: FastAPI) -> None:
    """Has the app build all its routes when its OpenAPI document is asked for."""
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        routes = app.router.routes
        routes[:] = [route.built if isinstance(route, LazyRoute) else route for route in routes]
        return generate()

    app.openapi = openapi  # type: ignore[method-assign]
