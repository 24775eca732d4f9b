"""A conference's conflicts of interest, cached until the records behind them change."""

from collections import defaultdict

import sqlalchemy as sa

from peerage.shared.api.settings import ConflictSettings
from peerage.shared.domain import duplicates
from peerage.shared.domain.conflicts import coauthors, detection
from peerage.shared.domain.conflicts.collaboration import Authorship
from peerage.shared.domain.conflicts.evidence import Clearances, Conflicts
from peerage.shared.domain.people import CoupleIds
from peerage.shared.domain.scope import Scope
from peerage.shared.records import queries
from peerage.shared.records.participants import (
    PARTICIPANT_KINDS,
    authors_of,
    identities,
    participants_of,
    withdrawn_papers,
)
from peerage.shared.records.versions import SETTINGS, cached_until_changed
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx

# The kinds of record that conflicts are worked out from.
CONFLICT_KINDS = *PARTICIPANT_KINDS, "conflicts", "cleared", "apart", "archives", SETTINGS


def _people_and_settings(tx: Tx, scope: Scope) -> object:
    return identities(tx, scope), _settings(tx, scope)


@cached_until_changed(SETTINGS)
def _settings(tx: Tx, scope: Scope) -> ConflictSettings:
    return queries.settings(tx, scope, {}).conflicts


@cached_until_changed(
    "papers", "conflicts", "cleared", "apart", "archives", or_until=_people_and_settings
)
def conflicts_of(tx: Tx, scope: Scope) -> Conflicts:
    query = sa.select(*schema.conflicts.c["paper", "reviewer", "reason"])
    declared = [
        *tx.execute(query.filter_by(conference_id=scope.conference)),
        *_conflicts_from_apart(tx, scope),
    ]
    return _implied_conflicts(tx, scope).with_declared(
        participants_of(tx, scope), declared, _settings(tx, scope).suspected
    )


@cached_until_changed("apart", "reviewers")
def apart_of(tx: Tx, scope: Scope) -> set[CoupleIds]:
    """Returns the pairs of members who are kept apart, under every id that each member has."""
    rows = tx.execute(queries.pairs(scope, schema.apart)).all()
    others = duplicates.other_ids(participants_of(tx, scope).committee.values()) if rows else {}
    return {
        (min(one, other), max(one, other))
        for row in rows
        for one in (row.first, *others.get(row.first, ()))
        for other in (row.second, *others.get(row.second, ()))
        if one != other
    }


@cached_until_changed("archives", or_until=_people_and_settings)
def coauthors_of(tx: Tx, scope: Scope) -> set[CoupleIds]:
    participants = participants_of(tx, scope)
    return coauthors.find(
        participants.committee.values(),
        [*participants.papers.values(), *withdrawn_papers(tx, scope).values()],
        _recent_authorships(tx, scope, _settings(tx, scope).coauthor_years),
    )


def clearances_of(tx: Tx, scope: Scope) -> Clearances:
    rows = tx.execute(queries.pairs(scope, schema.cleared))
    return {(row.paper, row.reviewer): row.evidence for row in rows}


def _conflicts_from_apart(tx: Tx, scope: Scope) -> list[tuple[str, str, str]]:
    """Returns the conflicts between members who are kept apart and each other's papers."""
    partners = defaultdict(list)
    for first, second in sorted(apart_of(tx, scope)):
        partners[first].append(second)
        partners[second].append(first)
    return [
        (paper, partner, f"is kept apart from its author {author}")
        for paper, author in sorted(authors_of(tx, scope) if partners else ())
        for partner in partners.get(author, ())
    ]


@cached_until_changed("cleared", "archives", or_until=_people_and_settings)
def _implied_conflicts(tx: Tx, scope: Scope) -> detection.ImpliedConflicts:
    years = _settings(tx, scope).coauthor_years
    records = detection.Records(
        participants_of(tx, scope),
        cleared=clearances_of(tx, scope),
        authorships=_recent_authorships(tx, scope, years),
        with_archive=_with_dated_publications(tx, scope),
        undated=_count_undated(tx, scope) if years else 0,
        withdrawn=withdrawn_papers(tx, scope).values(),
    )
    return detection.gather(records)


def _recent_authorships(tx: Tx, scope: Scope, years: int) -> list[Authorship]:
    """Loads the committee's recent publications, leaving out any without a year."""
    if not years:
        return []
    created = sa.select(schema.conferences.c.created_at).filter_by(id=scope.conference)
    first_year = tx.execute(created).scalar_one().year - years
    owners, authorships = schema.reviewers.c, []
    titles = {
        schema.publications: schema.publications.c.title,
        schema.deleted_publications: sa.literal(""),
    }
    for table, title in titles.items():
        query = sa.select(owners.id, table.c.key, title, table.c.year, table.c.authors)
        query = query.where(owners.person_id == table.c.person_id, table.c.year >= first_year)
        rows = tx.execute(query.where(owners.conference_id == scope.conference))
        authorships += [Authorship(*row) for row in rows]
    return sorted(authorships, key=lambda each: (-each.year, each.reviewer, each.key))


def _with_dated_publications(tx: Tx, scope: Scope) -> set[str]:
    publications, owners = schema.publications.c, schema.reviewers.c
    dated = sa.exists().where(
        publications.person_id == owners.person_id, publications.year.is_not(None)
    )
    return set(
        tx.scalars(sa.select(owners.id).where(owners.conference_id == scope.conference, dated))
    )


def _count_undated(tx: Tx, scope: Scope) -> int:
    """Counts the committee's publications that have authors and no year."""
    publications, owners = schema.publications.c, schema.reviewers.c
    ours = sa.select(owners.person_id).filter_by(conference_id=scope.conference)
    has_authors = sa.cast(publications.authors, sa.Text) != "[]"
    undated = publications.year.is_(None), has_authors, publications.person_id.in_(ours)
    return tx.execute(sa.select(sa.func.count()).where(*undated)).scalar_one()
