"""The gateway with the REST API alone, which is all that a private server needs."""

from importlib.metadata import version

from fastapi import FastAPI

from peerage.services.gateway.background import blob_collection, mail, webhooks
from peerage.services.gateway.http import problems
from peerage.services.gateway.http.limits import ConcurrencyLimits, RateLimits
from peerage.services.gateway.http.paths import KeepEscapes
from peerage.services.gateway.http.read_coalescing import CoalescedReads
from peerage.services.gateway.http.request_ids import RequestIds
from peerage.services.gateway.rest import (
    accounts,
    conferences,
    conflicts,
    decisions,
    expertise,
    findings,
    integration,
    jobs,
    letters,
    progress,
    records,
    recruiting,
    revisions,
    routers,
    runs,
    stages,
    uploads,
)
from peerage.shared.runtime.service import Backend, service_app

# Routes are matched in this order, so the routes of jobs, which are polled, come first.
MODULES = (
    *(jobs, conferences, uploads, expertise, records, stages, runs, revisions),
    *(progress, decisions, findings, letters, recruiting, conflicts, accounts, integration),
)

_DESCRIPTION = """\
Reviewer expertise, assignment and decisions for conferences.

Work is done by jobs: a POST answers 202 with the job, which you poll until it has a `result`.
Lists are paged by cursor, errors are RFC 9457 problem documents, and every POST honours
`Idempotency-Key`.
"""


def create_app(backend: Backend, *, reminds: bool = False) -> FastAPI:
    """Builds the app. A command's private server never `reminds`, as it sends nothing unasked."""
    with_mail = [mail.send, mail.remind] if reminds else [mail.send]
    app = service_app(
        "gateway",
        backend,
        handlers=None,
        background=[
            webhooks.run,
            blob_collection.run,
            *(with_mail if backend.config.smtp_url else ()),
        ],
        title="peerage",
        description=_DESCRIPTION,
        version=version("peerage"),
    )
    app.state.rate_limits = RateLimits(backend.config.requests_per_second)
    app.state.concurrency_limits = ConcurrencyLimits(backend.config.requests_at_once)
    app.state.coalesced_reads = CoalescedReads(backend.database)
    app.add_middleware(RequestIds)
    app.add_middleware(KeepEscapes)
    problems.install(app)
    routers.install_openapi(app)
    for module in MODULES:
        app.router.routes += module.router.routes
    return app
