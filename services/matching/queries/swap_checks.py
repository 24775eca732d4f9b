"""Whether some swaps would be allowed."""

from peerage.services.matching.formulation.base_run import BaseRun
from peerage.shared.api.assignments import SwapCheck, SwapVerdict
from peerage.shared.runtime.rpc import QueryContext


def check_swaps(context: QueryContext, question: SwapCheck) -> SwapVerdict:
    _, breaches = BaseRun(context.tx, context.scope, question.base, {}).swapped(question.swaps)
    return SwapVerdict(allowed=not breaches, breaches=breaches)
