"""Today's forecast, which follows every answer at once."""

from peerage.services.matching.formulation import forecast as forecasting
from peerage.shared.api.recruiting import Forecast, ForecastQuery
from peerage.shared.records import prospect_pool, queries
from peerage.shared.records.conflicts import authors_of
from peerage.shared.records.participants import participants_of
from peerage.shared.runtime.rpc import QueryContext


def forecast(context: QueryContext, _: ForecastQuery) -> Forecast:
    tx, scope = context.tx, context.scope
    authors = {member for _paper, member in authors_of(tx, scope)}
    pool = prospect_pool.listed(tx, scope).values()
    settings = queries.settings(tx, scope, {})
    return forecasting.forecast(participants_of(tx, scope), settings, authors, pool)
