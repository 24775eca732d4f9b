"""The decisions service's job handlers."""

from peerage.services.decisions.jobs.checks import run_review_checks
from peerage.services.decisions.jobs.decisions import run_decisions, run_override
from peerage.shared.runtime.jobs import specs
from peerage.shared.runtime.jobs.work import Handlers, handler

HANDLERS: Handlers = dict(
    [
        handler(specs.DECISIONS, run_decisions),
        handler(specs.OVERRIDE, run_override),
        handler(specs.REVIEW_CHECKS, run_review_checks),
    ]
)
