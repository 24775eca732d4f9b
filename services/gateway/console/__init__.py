"""The web console: pages on the same logic and the same checks as the REST routes."""

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from peerage.services.gateway.console import (
    assignment,
    conferences,
    decisions,
    entry,
    expertise,
    imports,
    jobs,
    members,
    papers,
    people,
)


def install(app: FastAPI) -> None:
    app.mount("/static", StaticFiles(packages=[("peerage.services.gateway", "templates/static")]))
    pages = entry, conferences, imports, jobs, expertise, papers, assignment, decisions, people
    for module in (*pages, members):
        for router in module.ROUTERS:
            app.include_router(router)
