"""The matching service's query handlers."""

from peerage.services.matching.queries import best_swaps, candidates, progress, revisions
from peerage.shared.api.assignments import CandidatesQuery, RunTable, SwapCheck
from peerage.shared.api.panels import BestSwapsQuery
from peerage.shared.api.progress import ProgressQuery
from peerage.shared.runtime.rpc import QueryHandlers

HANDLERS: QueryHandlers = {
    ProgressQuery: progress.progress,
    RunTable: revisions.table,
    SwapCheck: revisions.check_swaps,
    BestSwapsQuery: best_swaps.best_swaps,
    CandidatesQuery: candidates.candidates,
}
