"""The questions that matching answers."""

from peerage.services.matching.queries import candidates, progress, swap_checks, tables
from peerage.shared.api.assignments import RunTable, SwapCheck, WhoElse
from peerage.shared.api.progress import HowFar
from peerage.shared.runtime.rpc import QueryHandlers

HANDLERS: QueryHandlers = {
    HowFar: progress.progress,
    RunTable: tables.of_run,
    SwapCheck: swap_checks.check_swaps,
    WhoElse: candidates.candidates,
}
