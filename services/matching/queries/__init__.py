"""The questions that matching answers."""

from peerage.services.matching.queries import candidates, progress, swap_checks, tables
from peerage.shared.api.assignments import CandidatesQuery, RunTable, SwapCheck
from peerage.shared.api.progress import ProgressQuery
from peerage.shared.runtime.rpc import QueryHandlers

HANDLERS: QueryHandlers = {
    ProgressQuery: progress.progress,
    RunTable: tables.of_run,
    SwapCheck: swap_checks.check_swaps,
    CandidatesQuery: candidates.candidates,
}
