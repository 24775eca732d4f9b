"""The scoring service's queries, which the gateway calls while a user waits."""

from peerage.services.scoring.queries import cover, explanation, lookup
from peerage.shared.api.expertise import (
    BestScoresQuery,
    CoverQuery,
    ExplanationQuery,
    Ranking,
    ScoreRequest,
    TopicsQuery,
)
from peerage.shared.api.panels import ClosestPublicationsQuery
from peerage.shared.runtime.rpc import QueryHandlers

HANDLERS: QueryHandlers = {
    Ranking: lookup.rank,
    ScoreRequest: lookup.table,
    BestScoresQuery: lookup.best_scores,
    CoverQuery: cover.cover,
    ExplanationQuery: explanation.explain,
    ClosestPublicationsQuery: explanation.closest_publications,
    TopicsQuery: explanation.topics,
}
