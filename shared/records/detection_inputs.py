"""Loads the records that conflicts are detected from, for as few papers and members as asked."""

from collections import defaultdict
from collections.abc import Collection

import sqlalchemy as sa

from peerage.shared.domain.conflicts.collaboration import Authorship
from peerage.shared.domain.conflicts.detection import Records
from peerage.shared.domain.conflicts.evidence import Answers, Question
from peerage.shared.domain.people import Member, Paper
from peerage.shared.domain.scope import Scope
from peerage.shared.records import queries
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx, rows_in


def add_papers(tx: Tx, scope: Scope, records: Records, ids: Collection[str]) -> None:
    """Adds papers without their abstracts, which no stage reads."""
    query = queries.papers(scope)
    columns = query.selected_columns[Paper._fields]
    query = query.with_only_columns(
        *(sa.literal("") if c.name == "abstract" else c for c in columns)
    )
    records.papers |= {row[0]: Paper(*row) for row in rows_in(tx, query, "id", ids)}


def add_members(tx: Tx, scope: Scope, records: Records, ids: Collection[str]) -> None:
    """Adds members, with their clearances and those whom they are kept apart from."""
    if not (new := set(ids).difference(records.committee)):
        return
    query = queries.committee(scope).with_only_columns(*schema.reviewers.c[Member._fields])
    records.committee |= {row[0]: Member(*row) for row in rows_in(tx, query, "id", new)}
    cleared: defaultdict[str, dict[str, list[str] | None]] = defaultdict(dict)
    for row in rows_in(tx, queries.pairs(scope, schema.cleared), "reviewer", new):
        cleared[row.reviewer][row.paper] = row.evidence
    records.cleared |= cleared
    for row in tx.execute(queries.pairs(scope, schema.apart)):
        for member, partner in ((row.first, row.second), (row.second, row.first)):
            if member in new:
                records.apart.setdefault(member, []).append(partner)


def add_archives(tx: Tx, scope: Scope, records: Records, ids: Collection[str]) -> None:
    if new := set(ids).difference(records.archives):
        records.archives |= {member: [] for member in new}
        for authorship in recent_authorships(tx, scope, new):
            records.archives[authorship.reviewer].append(authorship)


def recent_authorships(
    tx: Tx, scope: Scope, members: Collection[str] | None = None
) -> list[Authorship]:
    """Loads the recent publications of some members, or of all, leaving out any without a year."""
    if (first_year := first_recent_year(tx, scope)) is None:
        return []
    owners, authorships = schema.reviewers.c, []
    titles = {
        schema.publications: schema.publications.c.title,
        schema.deleted_publications: sa.literal(""),
    }
    for table, title in titles.items():
        query = sa.select(owners.id, table.c.key, title, table.c.year, table.c.authors)
        query = query.where(owners.person_id == table.c.person_id, table.c.year >= first_year)
        query = query.where(owners.conference_id == scope.conference)
        rows = tx.execute(query) if members is None else rows_in(tx, query, "id", members)
        authorships += [Authorship(*row) for row in rows]
    return authorships


def first_recent_year(tx: Tx, scope: Scope) -> int | None:
    """Returns the first year in which co-authorship is a conflict, or None if it never is."""
    settings = queries.settings(tx, scope, {}).conflicts
    if not settings.coauthor_years:
        return None
    created = sa.select(schema.conferences.c.created_at).filter_by(id=scope.conference)
    return int(settings.year or tx.execute(created).scalar_one().year) - settings.coauthor_years


def answers(tx: Tx, scope: Scope) -> Answers:
    rows = tx.execute(queries.pairs(scope, schema.same).where(schema.same.c.same.is_not(None)))
    return {Question(row.kind, row.first, row.second): row.same for row in rows}
