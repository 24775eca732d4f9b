"""The jobs that decisions does."""

from peerage.services.decisions.deciding import run_decisions, run_override
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.work import Handlers

HANDLERS: Handlers = {Kind.DECISIONS: run_decisions, Kind.OVERRIDE: run_override}
