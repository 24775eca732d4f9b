"""Reads a conference's conflicts of interest, which `found_conflicts` keeps in the database."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from peerage.shared.domain import duplicates
from peerage.shared.domain.conflicts import coauthors, detection, gaps
from peerage.shared.domain.conflicts.evidence import (
    MEMBER_TRAIT,
    Cause,
    Clearances,
    Evidence,
    Question,
)
from peerage.shared.domain.conflicts.pairs import Conflicts, JoinedCauses
from peerage.shared.domain.people import CoupleIds, Member, PairIds
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import DeploymentError
from peerage.shared.notices import Notice, PeopleNotice
from peerage.shared.records import detection_inputs, queries, registries, stored_index
from peerage.shared.records.participants import PARTICIPANT_KINDS, participants_of, withdrawn_papers
from peerage.shared.records.versions import FOUND_CONFLICTS, SETTINGS, cached_until_changed
from peerage.shared.storage import schema
from peerage.shared.storage.database import Query, Row, Tx, plain_rows, rows_in
from peerage.shared.storage.schema import conflict_causes, paper_traits

Traits = Mapping[str, Collection[str]]  # by paper

# The kinds of record whose change can change the conflicts, or who is kept apart.
CONFLICT_KINDS = (
    *PARTICIPANT_KINDS,
    *("conflicts", "cleared", "apart", "archives", FOUND_CONFLICTS, SETTINGS),
)


@cached_until_changed("conflicts", "cleared", "papers", FOUND_CONFLICTS, SETTINGS)
@detection.collector_paused()
def conflicts_of(tx: Tx, scope: Scope) -> Conflicts:
    """Returns the conflicts of all active papers, for whatever needs them all."""
    declared = plain_rows(tx, _without_conference(queries.active_pairs(scope, schema.conflicts)))
    return _conflicts(tx, scope, _all_joined(tx, scope), declared, clearances_of(tx, scope))


@cached_until_changed("papers", FOUND_CONFLICTS)
def _all_joined(tx: Tx, scope: Scope) -> JoinedCauses:
    traits = plain_rows(tx, _without_conference(queries.active_pairs(scope, paper_traits)))
    return JoinedCauses(_by_paper(traits), _all_causes(tx, scope))


@cached_until_changed(FOUND_CONFLICTS)
def _all_causes(tx: Tx, scope: Scope) -> list[Cause]:
    return _causes(plain_rows(tx, _select_causes(scope)))


@detection.collector_paused()
def of_papers(tx: Tx, scope: Scope, papers: Collection[str]) -> Conflicts:
    """Returns the conflicts of some papers, withdrawn or not."""
    traits, declared, cleared = (
        list(rows_in(tx, _without_conference(queries.pairs(scope, table)), "paper", papers))
        for table in (paper_traits, schema.conflicts, schema.cleared)
    )
    rows = rows_in(tx, _select_causes(scope), "trait", {row.trait for row in traits})
    causes = [*_causes(rows), *_through_other_entries(tx, scope)]
    joined = JoinedCauses(_by_paper(traits), causes)
    return _conflicts(tx, scope, joined, declared, _clearances(cleared))


def of_members(tx: Tx, scope: Scope, members: Collection[str]) -> Conflicts:
    """Returns all the conflicts of some members, with withdrawn papers too, and maybe others'."""
    links, wanted = _through_other_entries(tx, scope), set(members)
    for _ in range(2):  # They may be a duplicate of somebody who has two entries.
        wanted |= {link.trait for link in links if link.reviewer in wanted}
    causes = _causes(rows_in(tx, _select_causes(scope), "reviewer", wanted))
    declared, cleared = (
        rows_in(tx, _without_conference(queries.pairs(scope, table)), "reviewer", wanted)
        for table in (schema.conflicts, schema.cleared)
    )
    joined = JoinedCauses(_traits_behind(tx, scope, causes), causes)
    return _conflicts(tx, scope, joined, declared, _clearances(cleared))


def of_outsider(tx: Tx, scope: Scope, outsider: Member) -> Conflicts:
    """Returns the conflicts that somebody's name and address suggest, who is no member."""
    index = stored_index.load(tx, schema.conflict_index, conference_id=scope.conference)
    causes = detection.of_outsider(index, registries.directory_of(tx, scope), outsider)
    return _conflicts(tx, scope, JoinedCauses(_traits_behind(tx, scope, causes), causes), (), {})


def unmatched_answers(
    tx: Tx, scope: Scope, answers: Mapping[Question, bool | None]
) -> Iterator[Notice]:
    """Yields a notice for each side of these answers that names nothing in the conference."""
    if given := [question for question, is_same in answers.items() if is_same is not None]:
        index = stored_index.load(tx, schema.conflict_index, conference_id=scope.conference)
        for text in detection.unknown_sides(index, registries.directory_of(tx, scope), given):
            yield PeopleNotice.ANSWERS_UNMATCHED(value=text)


def clearances_of(tx: Tx, scope: Scope) -> Clearances:
    return _clearances(tx.execute(queries.pairs(scope, schema.cleared)))


@cached_until_changed("papers", FOUND_CONFLICTS)
def authors_of(tx: Tx, scope: Scope) -> set[PairIds]:
    """Returns (paper, member) for each member who is certainly an author of an active paper."""
    query = queries.active_pairs(scope, paper_traits)
    rows = tx.execute(query.where(paper_traits.c.trait.startswith(MEMBER_TRAIT)))
    return {(row.paper, row.trait.removeprefix(MEMBER_TRAIT)) for row in rows}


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


@cached_until_changed(FOUND_CONFLICTS)
def coauthors_of(tx: Tx, scope: Scope) -> set[CoupleIds]:
    participants = participants_of(tx, scope)
    return coauthors.find(
        participants.committee.values(),
        [*participants.papers.values(), *withdrawn_papers(tx, scope).values()],
        detection_inputs.recent_authorships(tx, scope),
    )


@cached_until_changed("papers", FOUND_CONFLICTS)
def gaps_of(tx: Tx, scope: Scope) -> list[Notice]:
    """Returns the notices of which values were ignored, and what could not be checked."""
    unused = schema.conflict_outcomes.c.unused
    query = sa.select(unused).filter_by(conference_id=scope.conference).where(unused.is_not(None))
    notices = gaps.of_unused({(what, value) for own in tx.scalars(query) for what, value in own})
    notices += gaps.of_missing(participants_of(tx, scope), _with_dated_publications(tx, scope))
    if queries.settings(tx, scope, {}).conflicts.coauthor_years and (
        undated := _count_undated(tx, scope)
    ):
        notices.append(PeopleNotice.PUBLICATIONS_UNDATED(count=undated))
    return notices


def _conflicts(
    tx: Tx, scope: Scope, joined: JoinedCauses, declared: Iterable[Any], cleared: Clearances
) -> Conflicts:
    if tx.execute(queries.pairs(scope, schema.conflict_backlog).limit(1)).first():
        raise DeploymentError("The stored conflicts are out of date: run `peerage migrate`.")
    policy = queries.settings(tx, scope, {}).conflicts.suspected
    return Conflicts(joined, declared, cleared, policy)


def _by_paper(traits: Iterable[Sequence[str]]) -> Traits:
    by_paper = defaultdict(list)
    for paper, trait in traits:
        by_paper[paper].append(trait)
    return dict(by_paper)


def _without_conference(query: Query) -> Query:
    return query.with_only_columns(*list(query.selected_columns)[1:])


def _select_causes(scope: Scope) -> Query:
    columns = conflict_causes.c["reviewer", "trait", "ground", "text", "is_certain"]
    return sa.select(*columns, *conflict_causes.c[Question._fields]).filter_by(
        conference_id=scope.conference
    )


def _causes(rows: Iterable[Sequence[Any]]) -> list[Cause]:
    new = tuple.__new__  # Twice as fast as calling a named tuple's class.
    return [
        new(Cause, (reviewer, trait, new(Evidence, (ground, text, bool(sure), asked))))
        for reviewer, trait, ground, text, sure, kind, first, second in rows
        for asked in [kind and new(Question, (kind, first, second))]
    ]


def _through_other_entries(tx: Tx, scope: Scope) -> list[Cause]:
    return _causes(tx.execute(_select_causes(scope).filter_by(stage=detection.ENTRIES.name)))


def _traits_behind(tx: Tx, scope: Scope, causes: Iterable[Cause]) -> Traits:
    query = _without_conference(queries.pairs(scope, paper_traits))
    return _by_paper(rows_in(tx, query, "trait", {cause.trait for cause in causes}))


def _clearances(rows: Iterable[Row]) -> Clearances:
    return {(row.paper, row.reviewer): row.evidence for row in rows}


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
