"""Whether some swaps would be allowed."""

from peerage.services.matching.formulation.base_run import BaseRun
from peerage.shared.api.assignments import SwapCheck, SwapVerdict
from peerage.shared.runtime.rpc import QueryContext


def check_swaps(context: QueryContext, question: SwapCheck) -> SwapVerdict:
    base = BaseRun.of_run(context.tx, context.scope, context.blobs, question.base, {})
    pairs = base.swapped(question.swaps)
    if question.raise_need:
        base = base.with_needs(base.needs_for(pairs))
    breaches = base.breaches_of(pairs)
    return SwapVerdict(allowed=not breaches, breaches=breaches)
