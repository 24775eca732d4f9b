"""The questions that matching answers."""

from peerage.services.matching.queries import candidates, swap_checks, tables
from peerage.shared.api.assignments import RunTable, SwapCheck, WhoElse
from peerage.shared.runtime.rpc import QueryHandlers

HANDLERS: QueryHandlers = {
    RunTable: tables.of_run,
    SwapCheck: swap_checks.check_swaps,
    WhoElse: candidates.candidates,
}
