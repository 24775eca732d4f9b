"""The stages of a conference's calendar, and which one is due."""

import sqlalchemy as sa

from peerage.shared.domain.scope import Scope
from peerage.shared.records import queries
from peerage.shared.records.participants import participants_of
from peerage.shared.records.versions import cached_until_changed
from peerage.shared.results import runs
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx

STAGES = "committee", "submissions", "assignment", "reviews", "decisions"

_NEARLY_ALL = 0.9


def due(tx: Tx, scope: Scope) -> str:
    """Returns the stage that the conference has reached. Every page asks, so it must be quick."""
    written, platform_seats = _reviews_and_platform_seats(tx, scope)
    current, participants = (
        runs.ASSIGNMENT.current(tx, scope.conference),
        participants_of(tx, scope),
    )
    seats = current.summary.pairs if current else platform_seats
    if written and (written >= _NEARLY_ALL * seats or runs.DECISIONS.latest(tx, scope.conference)):
        return "decisions"
    if current or written:
        return "reviews"
    if not participants.committee:
        return "committee"
    return "assignment" if participants.papers else "submissions"


@cached_until_changed("papers", "reviews", "proposed")
def _reviews_and_platform_seats(tx: Tx, scope: Scope) -> list[int]:
    pairs = (queries.active_pairs(scope, table) for table in (schema.reviews, schema.proposed))
    counts = (sa.select(sa.func.count()).select_from(each.subquery()) for each in pairs)
    return [tx.execute(count).scalar_one() for count in counts]
