"""The web console: pages that call the same actions and readers as the REST routes."""

import pkgutil
from importlib import import_module

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from peerage.services.gateway.console import pages
from peerage.services.gateway.console.toolkit import routes
from peerage.services.gateway.http import problems

# Every router of every module in `pages`. No two pages share an address, so any order will do.
ROUTERS = [
    value
    for module in pkgutil.iter_modules(pages.__path__)
    for value in vars(import_module(f"{pages.__name__}.{module.name}")).values()
    if isinstance(value, APIRouter)
]


def install(app: FastAPI) -> None:
    """Serves the static files, and answers a browser's unknown address with an error page."""
    packages = "peerage.services.gateway.console", "peerage.services.gateway.reporting"
    app.mount("/static", StaticFiles(packages=[(package, "static") for package in packages]))
    for status in (404, 405):
        app.add_exception_handler(status, _no_such_page)


async def _no_such_page(request: Request, error: Exception) -> Response:
    is_browser = "text/html" in request.headers.get("accept", "")
    if not is_browser or request.url.path.startswith(("/v1", "/sword")):
        return await problems.respond(request, error)
    await routes.identify(request, request.app.state.backend)
    page = routes.error_page(request, HTTPException(404, "There is no page at this address."))
    page.headers.update(routes.OpenRoute.headers)
    return page
