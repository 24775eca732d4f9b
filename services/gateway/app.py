"""The gateway's process."""

from importlib.metadata import version

from fastapi import FastAPI

from peerage.services.gateway import console, delivering, failures, housekeeping, sword
from peerage.services.gateway.allowances import Allowances
from peerage.services.gateway.glances import Glances
from peerage.services.gateway.paths import KeepEscapes
from peerage.services.gateway.request_ids import RequestIds
from peerage.services.gateway.routes import (
    conferences,
    decisions,
    expertise,
    integration,
    jobs,
    records,
    revisions,
    runs,
    stages,
    uploads,
)
from peerage.shared.service import Backend, service_app

_DESCRIPTION = """\
Reviewer expertise, assignment and decisions for conferences.

Work is done by jobs: a POST answers 202 with the job, which you poll until it has a `result`.
Lists are paged by cursor, errors are RFC 9457 problem documents, and every POST honours
`Idempotency-Key`.
"""


def create_app(backend: Backend) -> FastAPI:
    app = service_app(
        "gateway",
        backend,
        handlers=None,
        chores=[delivering.run, housekeeping.run],
        title="peerage",
        description=_DESCRIPTION,
        version=version("peerage"),
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.allowances = Allowances(backend.config.requests_per_second)
    app.state.glances = Glances(backend.database)
    app.add_middleware(RequestIds)
    app.add_middleware(KeepEscapes)
    failures.install(app)
    # Routes are tried in this order, and jobs are polled.
    routes = jobs, conferences, uploads, expertise, records, stages, runs, revisions, decisions
    for module in (*routes, integration, sword):
        app.include_router(module.router)
    console.install(app)
    return app
