"""The people in DBLP whom a member may be, and which of them the member is."""

from collections.abc import Collection, Sequence

import sqlalchemy as sa

from peerage.shared.api.resources import DblpNamesake
from peerage.shared.domain.scope import Scope
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row, Tx, Values, in_lists, insert_many, rows_in, upsert
from peerage.shared.storage.schema import dblp_namesakes

_TITLES_SHOWN = 3


def link_to(pid: str) -> str:
    return f"https://dblp.org/pid/{pid}"


def of_people(tx: Tx, persons: Collection[str]) -> list[Row]:
    return list(rows_in(tx, dblp_namesakes.select(), "person_id", persons))


def offer(tx: Tx, persons: Collection[str], namesakes: Sequence[Values]) -> None:
    """Replaces the namesakes that are open for some people."""
    for some in in_lists(persons):
        tx.execute(dblp_namesakes.delete().where(dblp_namesakes.c.person_id.in_(some)))
    insert_many(tx, dblp_namesakes, [{**each, "is_confirmed": False} for each in namesakes])


def confirm(tx: Tx, person: str, page: Values) -> None:
    """Records which page is a person's. The other namesakes stay, in case that was a mistake."""
    theirs = dblp_namesakes.update().filter_by(person_id=person)
    tx.execute(theirs.values(is_confirmed=False))
    upsert(tx, dblp_namesakes, [{**page, "person_id": person, "is_confirmed": True}])


def of_member(tx: Tx, scope: Scope, reviewer: str) -> list[DblpNamesake]:
    """Returns those whom a member may be, the ones with most publications first."""
    person = sa.select(schema.reviewers.c.person_id)
    person = person.filter_by(conference_id=scope.conference, id=reviewer)
    theirs = dblp_namesakes.select().where(dblp_namesakes.c.person_id.in_(person))
    rows = tx.execute(theirs.order_by("pid")).all()
    return [_shown(row) for row in sorted(rows, key=lambda row: -len(row.publications))]


def _shown(row: Row) -> DblpNamesake:
    latest = sorted(row.publications, key=lambda each: each["year"] or "", reverse=True)
    return DblpNamesake(
        name=row.name,
        url=link_to(row.pid),
        affiliations=row.affiliations,
        is_confirmed=row.is_confirmed,
        publications=len(latest),
        latest_titles=[each["title"] for each in latest[:_TITLES_SHOWN]],
    )
