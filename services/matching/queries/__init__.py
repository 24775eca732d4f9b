"""The matching service's query handlers."""

from peerage.services.matching.queries import best_swaps, candidates, forecast, progress, revisions
from peerage.shared.api.assignments import CandidatesQuery, RunTable, SwapCheck
from peerage.shared.api.panels import BestSwapsQuery
from peerage.shared.api.progress import ProgressQuery
from peerage.shared.api.recruiting import ForecastQuery
from peerage.shared.runtime.rpc import QueryHandlers

HANDLERS: QueryHandlers = {
    ProgressQuery: progress.progress,
    ForecastQuery: forecast.forecast,
    RunTable: revisions.table,
    SwapCheck: revisions.check_swaps,
    BestSwapsQuery: best_swaps.best_swaps,
    CandidatesQuery: candidates.candidates,
}
