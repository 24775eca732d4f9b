"""The web console: pages that call the same actions as the REST routes."""

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from peerage.services.gateway.console import (
    assignment,
    conferences,
    decisions,
    expertise,
    imports,
    jobs,
    login,
    members,
    papers,
    people,
)


def install(app: FastAPI) -> None:
    """Adds the console's pages and static files to the gateway's app."""
    packages = "peerage.services.gateway.console", "peerage.services.gateway.reporting"
    app.mount("/static", StaticFiles(packages=[(package, "static") for package in packages]))
    pages = login, conferences, imports, jobs, expertise, papers, assignment, decisions, people
    for module in (*pages, members):
        for router in module.ROUTERS:
            app.include_router(router)
