"""The web console: pages that call the same actions as the REST routes."""

from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from peerage.services.gateway.console.pages import (
    archives,
    assignment,
    committee,
    conferences,
    conflicts,
    decisions,
    expertise,
    exports,
    imports,
    jobs,
    login,
    meeting,
    members,
    overview,
    pairs,
    paper,
    papers,
    people,
    person,
    progress,
    reviews,
    rules,
    seats,
)
from peerage.services.gateway.console.toolkit import routes
from peerage.services.gateway.http import problems
from peerage.shared.runtime.service import Backend

_PAGES = (
    *(login, conferences, overview, imports, papers, paper, committee, person, archives, pairs),
    *(conflicts, expertise, rules, assignment, seats, progress, reviews, decisions, meeting),
    *(exports, jobs, people, members),
)
ROUTERS = [router for module in _PAGES for router in module.ROUTERS]


def install(app: FastAPI) -> None:
    """Serves the static files, and gives a browser a page for an address that has none."""
    packages = "peerage.services.gateway.console", "peerage.services.gateway.reporting"
    app.mount("/static", StaticFiles(packages=[(package, "static") for package in packages]))
    for status in (404, 405):
        app.add_exception_handler(status, _no_such_page)


async def _no_such_page(request: Request, error: Exception) -> Response:
    is_browser = "text/html" in request.headers.get("accept", "")
    if not is_browser or request.url.path.startswith(("/v1", "/sword")):
        return await problems.respond(request, error)
    backend: Backend = request.app.state.backend
    await routes.identify(request, backend)
    page = routes.error_page(request, HTTPException(404, "There is no page at this address."))
    page.headers.update(routes.OpenRoute.headers)
    return page
