"""The matching service's query handlers."""

from peerage.services.matching.queries import candidates, progress, revisions
from peerage.shared.api.assignments import RunTable, SwapCheck, WhoElse
from peerage.shared.api.progress import HowFar
from peerage.shared.runtime.rpc import QueryHandlers

HANDLERS: QueryHandlers = {
    HowFar: progress.progress,
    RunTable: revisions.table,
    SwapCheck: revisions.check_swaps,
    WhoElse: candidates.candidates,
}
