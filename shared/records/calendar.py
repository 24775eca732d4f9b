"""A conference's due dates, and when its reviews came in."""

from collections.abc import Iterator
from datetime import datetime

import sqlalchemy as sa

from peerage.shared.api.settings.calendar import DateSettings
from peerage.shared.domain.deadlines import Calendar, in_words
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.scope import Scope
from peerage.shared.notices import Notice, RecordNotice
from peerage.shared.records import queries, versions
from peerage.shared.records.batch import RecordBatch
from peerage.shared.records.kinds import REVIEWS
from peerage.shared.records.participants import participants_of
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx, now


@versions.cached_until_changed("reviewers", "extensions", versions.SETTINGS)
def calendar_of(tx: Tx, scope: Scope) -> Calendar:
    dates, committee = queries.settings(tx, scope, {}).dates, participants_of(tx, scope).committee
    by_role = {"reviewer": dates.reviews_due, "area_chair": dates.meta_reviews_due}
    extensions = tx.execute(queries.pairs(scope, schema.extensions))
    moment = datetime.fromisoformat
    return Calendar(
        by_role={role: moment(due) for role, due in by_role.items() if due},
        by_member={member.id: moment(member.due) for member in committee.values() if member.due},
        by_seat={(row.paper, row.reviewer): moment(row.due) for row in extensions},
        rebuttal_starts=moment(dates.rebuttal_starts) if dates.rebuttal_starts else None,
    )


def order_notices(dates: DateSettings) -> Iterator[Notice]:
    """Yields a warning for each date that needs the reviews, and comes before they are due."""
    for name in ("meta_reviews_due", "rebuttal_starts") if dates.reviews_due else ():
        reviews_due, own = datetime.fromisoformat(dates.reviews_due), getattr(dates, name)
        if own and (date := datetime.fromisoformat(own)) < reviews_due:
            yield RecordNotice.DATES_OUT_OF_ORDER(
                setting=name, date=in_words(date), reviews_due=in_words(reviews_due)
            )


def note_arrivals(tx: Tx, batch: RecordBatch) -> None:
    """Records that the new reviews of a batch, which has been written, came in now."""
    if not batch.pairs[REVIEWS]:
        return
    scope, key = batch.scope, schema.reviews.primary_key
    is_noted = sa.exists().where(*(schema.review_arrivals.c[c.name] == c for c in key))
    new = queries.pairs(scope, schema.reviews).with_only_columns(*key, now()).where(~is_noted)
    tx.execute(schema.review_arrivals.insert().from_select(schema.review_arrivals.c.keys(), new))


@versions.cached_until_changed("papers", "reviews")
def arrivals(tx: Tx, scope: Scope) -> dict[PairIds, datetime]:
    """Returns when peerage first got each review of the active papers, also of deleted ones."""
    rows = tx.execute(queries.active_pairs(scope, schema.review_arrivals))
    return {(row.paper, row.reviewer): row.received_at for row in rows}
