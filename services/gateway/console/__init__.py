"""The web console: pages that call the same actions as the REST routes."""

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from peerage.services.gateway.console import (
    assignment,
    conferences,
    conflicts,
    decisions,
    expertise,
    imports,
    jobs,
    login,
    members,
    papers,
    people,
    progress,
)

_PAGES = login, conferences, imports, jobs, expertise, papers, assignment, decisions, people
ROUTERS = [
    router for module in (*_PAGES, conflicts, members, progress) for router in module.ROUTERS
]


def mount_static_files(app: FastAPI) -> None:
    packages = "peerage.services.gateway.console", "peerage.services.gateway.reporting"
    app.mount("/static", StaticFiles(packages=[(package, "static") for package in packages]))
