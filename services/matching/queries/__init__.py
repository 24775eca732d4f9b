"""The questions that matching answers."""

from peerage.services.matching.queries import alternates, candidates, swap_checks
from peerage.shared.api.assignments import AllAlternates, SwapCheck, WhoElse
from peerage.shared.runtime.rpc import QueryHandlers

HANDLERS: QueryHandlers = {
    AllAlternates: alternates.all_alternates,
    SwapCheck: swap_checks.check_swaps,
    WhoElse: candidates.candidates,
}
