"""The matching service's query handlers."""

from peerage.services.matching.queries import candidates, progress, questions, revisions
from peerage.shared.api.assignments import CandidatesQuery, RunTable, SwapCheck
from peerage.shared.api.progress import ProgressQuery
from peerage.shared.api.questions import QuestionsQuery
from peerage.shared.runtime.rpc import QueryHandlers

HANDLERS: QueryHandlers = {
    ProgressQuery: progress.progress,
    RunTable: revisions.table,
    SwapCheck: revisions.check_swaps,
    CandidatesQuery: candidates.candidates,
    QuestionsQuery: questions.questions,
}
