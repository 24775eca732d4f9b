"""The gateway's process."""

from importlib.metadata import version

from fastapi import FastAPI

from peerage.services.gateway import failures
from peerage.services.gateway.paths import KeepEscapes
from peerage.services.gateway.routes import (
    conferences,
    decisions,
    expertise,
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
        title="peerage",
        description=_DESCRIPTION,
        version=version("peerage"),
        generate_unique_id_function=lambda route: route.name,
    )
    app.add_middleware(KeepEscapes)
    failures.install(app)
    for module in (
        conferences,
        uploads,
        records,
        stages,
        jobs,
        runs,
        expertise,
        revisions,
        decisions,
    ):
        app.include_router(module.router)
    return app
