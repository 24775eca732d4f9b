"""Who and what takes part in a conference, and their conflicts, kept in memory between changes."""

from typing import TypeVar

import sqlalchemy as sa

from peerage.shared.domain import conflicts
from peerage.shared.domain.coauthors import Authorship
from peerage.shared.domain.people import Member, PairIds, Paper, Participants
from peerage.shared.domain.scope import Scope
from peerage.shared.records import queries
from peerage.shared.records.versions import SETTINGS, cached_until_changed
from peerage.shared.storage import schema
from peerage.shared.storage.database import Query, Tx

Participant = TypeVar("Participant", Paper, Member)

# The kinds of record that each is read from.
PARTICIPANT_KINDS = "papers", "reviewers"
CONFLICT_KINDS = *PARTICIPANT_KINDS, "conflicts", "archives", SETTINGS


@cached_until_changed(*PARTICIPANT_KINDS)
def participants_of(tx: Tx, scope: Scope) -> Participants:
    """Returns the active papers and the committee."""

    def by_id(query: Query, kind: type[Participant]) -> dict[str, Participant]:
        rows = queries.in_order(tx, query.with_only_columns(*query.selected_columns[kind._fields]))
        return {row[0]: kind(*row) for row in rows}

    return Participants(
        by_id(queries.active_papers(scope), Paper), by_id(queries.committee(scope), Member)
    )


@cached_until_changed(*CONFLICT_KINDS)
def conflicts_of(tx: Tx, scope: Scope) -> dict[PairIds, str]:
    """Returns the reason for each conflict, declared or not."""
    columns = schema.conflicts.c["paper", "reviewer", "reason"]
    declared = tx.execute(sa.select(*columns).filter_by(conference_id=scope.conference)).all()
    return conflicts.find(participants_of(tx, scope), declared, _recent_authorships(tx, scope))


def _recent_authorships(tx: Tx, scope: Scope) -> list[Authorship]:
    """Loads the committee's recent publications. One with no year is not known to be recent."""
    years = queries.settings(tx, scope, {}).conflicts.coauthor_years
    created = sa.select(schema.conferences.c.created_at).filter_by(id=scope.conference)
    publications, owners = schema.publications.c, schema.reviewers.c
    is_recent = publications.year >= tx.execute(created).scalar_one().year - years
    if not years or tx.scalar(sa.select(publications.year).where(is_recent).limit(1)) is None:
        return []
    query = sa.select(owners.id, *publications["person_id", "key", "coauthors", "year"])
    query = query.where(owners.person_id == publications.person_id, is_recent)
    rows = tx.execute(query.where(owners.conference_id == scope.conference)).all()
    return [Authorship(*row) for row in rows]
