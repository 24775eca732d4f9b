"""The questions that matching answers."""

from peerage.services.matching.queries import candidates, swap_checks
from peerage.shared.api.assignments import SwapCheck, WhoElse
from peerage.shared.runtime.rpc import QueryHandlers

HANDLERS: QueryHandlers = {SwapCheck: swap_checks.check_swaps, WhoElse: candidates.candidates}
