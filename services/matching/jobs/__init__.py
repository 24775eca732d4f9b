"""The matching service's job handlers."""

from peerage.services.matching.jobs.assignment import run_assignment
from peerage.services.matching.jobs.audit import run_audit
from peerage.services.matching.jobs.elicitation import run_elicitation
from peerage.services.matching.jobs.recruiting import run_recruiting
from peerage.services.matching.jobs.revisions import run_refill, run_swaps
from peerage.services.matching.jobs.trials import run_adoption, run_trial
from peerage.shared.runtime.jobs import specs
from peerage.shared.runtime.jobs.work import Handlers, handler

HANDLERS: Handlers = dict(
    [
        handler(specs.ASSIGNMENT, run_assignment),
        handler(specs.SWAP, run_swaps),
        handler(specs.REFILL, run_refill),
        handler(specs.TRIAL, run_trial),
        handler(specs.ADOPTION, run_adoption),
        handler(specs.AUDIT, run_audit),
        handler(specs.ELICITATION, run_elicitation),
        handler(specs.RECRUITING, run_recruiting),
    ]
)


def warm_up() -> None:
    """Loads the solver of large problems, while their conference is still being imported."""
    from peerage.services.matching.solvers import paths

    paths.load()
