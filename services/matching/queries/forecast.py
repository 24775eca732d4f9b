"""Today's forecast, which follows every answer at once."""

from dataclasses import replace

from peerage.services.matching.formulation import forecast as forecasting
from peerage.shared.api.recruiting import Forecast, ForecastQuery
from peerage.shared.records import prospect_pool, queries
from peerage.shared.records.conflicts import authors_of
from peerage.shared.records.participants import participants_of
from peerage.shared.records.screens import Screen
from peerage.shared.runtime.rpc import QueryContext


def forecast(context: QueryContext, question: ForecastQuery) -> Forecast:
    tx, scope = context.tx, context.scope
    authors = {member for _paper, member in authors_of(tx, scope)}
    pool = prospect_pool.listed(tx, scope).values()
    settings = queries.settings(tx, scope, {})
    whole, screen = participants_of(tx, scope), Screen(question.hidden)
    participants = replace(whole, papers={p.id: screen.paper(p) for p in whole.papers.values()})
    return forecasting.forecast(participants, settings, authors, pool)
