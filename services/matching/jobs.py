"""The jobs that matching does."""

from peerage.services.matching.assigning import run_assignment
from peerage.services.matching.auditing import run_audit
from peerage.services.matching.eliciting import run_elicitation
from peerage.services.matching.revising import run_refill, run_swaps
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.work import Handlers

HANDLERS: Handlers = {
    Kind.ASSIGNMENT: run_assignment,
    Kind.SWAP: run_swaps,
    Kind.REFILL: run_refill,
    Kind.AUDIT: run_audit,
    Kind.ELICITATION: run_elicitation,
}
