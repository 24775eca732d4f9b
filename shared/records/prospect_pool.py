"""Everybody who could be recruited: the chair's list, earlier committees, and the authors."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from peerage.shared.api.recruiting import (
    ProspectSource,
    ProspectState,
    RecruitingSettings,
    StoredProspect,
)
from peerage.shared.domain import duplicates
from peerage.shared.domain.addresses import is_address, mailbox
from peerage.shared.domain.conflicts import detection
from peerage.shared.domain.conflicts.collaboration import Authorship
from peerage.shared.domain.conflicts.identities import listed_authors
from peerage.shared.domain.conflicts.pairs import Conflicts, JoinedCauses
from peerage.shared.domain.identity import are_different_names
from peerage.shared.domain.people import Member, Paper
from peerage.shared.domain.scope import Scope
from peerage.shared.records import corpus, detection_inputs, prospects, queries, registries
from peerage.shared.records.participants import participants_of, withdrawn_papers
from peerage.shared.records.versions import cached_until_changed
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row, Tx, rows_in

_KEPT_FROM_A_COMMITTEE = (
    *("name", "email", "aliases", "role", "subjects", "institution", "domains", "region"),
    *("links", "collaborators"),
)


@dataclass
class Candidate:
    """A prospect from any source, as the member that they would be."""

    member: Member
    source: ProspectSource
    state: ProspectState = "listed"
    is_stored: bool = False
    is_member: bool = False  # or may be one under another address
    is_repeat: bool = False  # of an earlier candidate
    declared: dict[str, str] = field(default_factory=dict)  # each conflict's reason, by paper
    submissions: list[str] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)  # their archive, or else their submissions

    @property
    def is_open(self) -> bool:
        """Whether they are a further person, who may still join."""
        return not (self.is_member or self.is_repeat or self.state == "declined")

    def qualifies(self, settings: RecruitingSettings) -> bool:
        return len(self.documents) >= settings.min_publications and self.member.limit != 0

    def shown(self) -> StoredProspect:
        return StoredProspect(
            **self.member._asdict() | {"email": next(iter(self.member.addresses), "")},
            source=self.source,
            state="accepted" if self.is_member else self.state,
            publications=len(self.documents),
        )


def sources_of(
    tx: Tx, scope: Scope, settings: RecruitingSettings, *, limited: bool
) -> list[ProspectSource]:
    """Returns the sources in force. A key that is `limited` reaches no other conference."""
    of_list = queries.pairs(scope, schema.prospects).filter_by(source="list").limit(1)
    usual: list[ProspectSource] = (
        ["list"] if tx.execute(of_list).first() else ["committees", "authors"]
    )
    return [each for each in settings.sources or usual if not (limited and each == "committees")]


def load(
    tx: Tx, scope: Scope, sources: Collection[str] = (), hidden: Collection[str] = ()
) -> dict[str, Candidate]:
    """Returns the stored prospects and the new people in `sources`, by id.

    The `hidden` papers make nobody a prospect, and are in nobody's archive.
    """
    participants = participants_of(tx, scope)
    papers = [paper for paper in participants.papers.values() if paper.id not in hidden]
    rows = prospects.stored(tx, scope)
    found = [_of_row(row) for row in rows.values()]
    owners = sa.select(schema.prospect_publications.c.prospect).distinct()
    with_archive = set(tx.scalars(owners.filter_by(conference_id=scope.conference)))
    # Of one person's entries the first counts: that with an answer, or else with an archive.
    found.sort(key=lambda each: (each.state == "listed", each.member.id not in with_archive))
    if "committees" in sources:
        found += _from_committees(tx, scope)
    if "authors" in sources:
        found += _from_authors(papers)
    if not found:
        return {}
    _recognise(tx, scope, found, participants.committee.values())
    former = queries.pairs(scope, schema.former_reviewers)
    gone = {mailbox(row.address) for row in tx.execute(former) if row.address}
    pool = {
        each.member.id: each
        for each in found
        if each.is_stored or (each.is_open and gone.isdisjoint(map(mailbox, each.member.addresses)))
    }
    _add_documents(tx, scope, pool, papers)
    return pool


@cached_until_changed("papers", "reviewers", "archives", prospects.VERSION)
def listed(tx: Tx, scope: Scope, hidden: frozenset[str] = frozenset()) -> dict[str, Candidate]:
    """Returns the stored prospects: the chair's list, and everybody else who has been asked."""
    return load(tx, scope, (), hidden)


def one(tx: Tx, scope: Scope, row: Row) -> Candidate:
    """Returns a stored prospect without their archive, which is far quicker than `listed`."""
    candidate = _of_row(row)
    _recognise(tx, scope, [candidate], participants_of(tx, scope).committee.values())
    return candidate


def scored_among(
    pool: Iterable[Candidate], settings: RecruitingSettings, sources: Collection[str]
) -> list[Candidate]:
    """Returns who takes part in a choice: those who have been asked, then those who could be."""
    taking_part = [
        each
        for each in pool
        if each.is_open
        and each.member.role == settings.recruit_role
        and (each.state != "listed" or (each.source in sources and each.qualifies(settings)))
    ]
    return sorted(taking_part, key=lambda each: each.state == "listed")


def corpus_with(texts: corpus.Corpus, candidates: Collection[Candidate]) -> corpus.Corpus:
    """Returns a conference's corpus as it would be with these prospects on the committee."""
    archives = {each.member.id: each.documents for each in candidates}
    owners = {each.member.id: each.member.person_id for each in candidates}
    return replace(texts, archives=texts.archives | archives, prospects=owners)


def conflicts_with(tx: Tx, scope: Scope, candidates: Collection[Candidate]) -> Conflicts:
    """Returns the conflicts that these prospects would have as members. Nothing is stored."""
    if not candidates:
        return Conflicts(JoinedCauses({}, ()))
    participants, members = participants_of(tx, scope), [each.member for each in candidates]
    archives = defaultdict(list)
    for authorship in (
        *detection_inputs.recent_authorships(tx, scope),
        *_recent_authorships(tx, scope, members),
    ):
        archives[authorship.reviewer].append(authorship)
    found = detection.find(
        detection.Records(
            participants.papers | withdrawn_papers(tx, scope),
            participants.committee | {member.id: member for member in members},
            archives,
            answers=detection_inputs.answers(tx, scope),
            directory=registries.directory_of(tx, scope),
        )
    )
    declared = [
        (paper, each.member.id, reason)
        for each in candidates
        for paper, reason in (each.declared | dict.fromkeys(each.submissions, "author")).items()
    ]
    policy = queries.settings(tx, scope, {}).conflicts.suspected
    return Conflicts(JoinedCauses(found.traits, found.causes), declared, policy=policy)


def _of_row(row: Row) -> Candidate:
    member = prospects.as_member(row.id, row.fields)
    return Candidate(member, row.source, row.state, is_stored=True, declared=row.conflicts)


def _from_committees(tx: Tx, scope: Scope) -> Iterator[Candidate]:
    """Yields the members of the organisation's other conferences, the latest entries first."""
    entries, conferences = schema.reviewers, schema.conferences
    query = entries.select().join(conferences).where(conferences.c.id != scope.conference)
    query = query.where(conferences.c.organisation_id == scope.organisation)
    for row in tx.execute(query.order_by(conferences.c.id.desc(), entries.c.id)).mappings():
        if address := prospects.address_of(row["id"], dict(row)):
            fields = {name: row[name] for name in _KEPT_FROM_A_COMMITTEE} | {"email": address}
            state: ProspectState = "declined" if row["dropped_out"] else "listed"
            yield Candidate(prospects.as_member(address, fields), "committees", state)


def _from_authors(papers: Iterable[Paper]) -> Iterator[Candidate]:
    for paper in papers:
        # With several institutions, a paper does not say whose is which.
        place = paper.institutions[0] if len(paper.institutions) == 1 else ""
        for author in listed_authors(paper):
            if is_address(address := author.identifier.lower()):
                fields = {"name": author.name, "email": address, "institution": place}
                member = prospects.as_member(address, fields | {"subjects": paper.subjects})
                yield Candidate(member, "authors")


def _recognise(tx: Tx, scope: Scope, found: list[Candidate], committee: Collection[Member]) -> None:
    """Marks the members and the repeats, and links each to their person, if they are known.

    Two entries are one person if they share a mailbox, a person, or a name and an institution.
    """
    known = sa.select(*schema.addresses.c["address", "person_id", "name"])
    known = known.filter_by(organisation_id=scope.organisation)
    addresses = {address for each in found for address in each.member.addresses}
    owner_of = {row.address: row for row in rows_in(tx, known, "address", addresses)}
    for each in found:
        for owner in filter(None, map(owner_of.get, each.member.addresses)):
            if not are_different_names(owner.name, each.member.name):
                each.member = each.member._replace(person_id=owner.person_id)
                break
    everybody = [*committee, *(each.member for each in found)]
    numbered = [member._replace(id=str(at)) for at, member in enumerate(everybody)]
    label_of = duplicates.likely_persons(numbered)
    keys = [
        {f"id {member.id}", f"person {label_of[str(at)]}", *map(mailbox, member.addresses)}
        for at, member in enumerate(everybody)
    ]
    of_members = set[str]().union(*keys[: len(committee)])
    seen: set[str] = set()
    for each, own in zip(found, keys[len(committee) :], strict=True):
        each.is_member, each.is_repeat = not of_members.isdisjoint(own), not seen.isdisjoint(own)
        seen |= own


def _add_documents(tx: Tx, scope: Scope, pool: dict[str, Candidate], papers: list[Paper]) -> None:
    by_mailbox = defaultdict(list)
    for paper in papers:
        for author in paper.authors:
            by_mailbox[mailbox(author)].append(paper.id)
    owners = {name: each.member.person_id for name, each in pool.items()}
    archives, key_of = corpus.prospect_keys(tx, scope, owners), corpus.paper_keys(tx, scope)
    for name, each in pool.items():
        boxes = map(mailbox, each.member.addresses)
        each.submissions = sorted({paper for box in boxes for paper in by_mailbox.get(box, ())})
        each.documents = sorted(archives.get(name) or {key_of[p] for p in each.submissions})


def _recent_authorships(tx: Tx, scope: Scope, members: list[Member]) -> Iterator[Authorship]:
    if (first_year := detection_inputs.first_recent_year(tx, scope)) is None:
        return
    owners = {member.id: member.person_id for member in members}
    for name, row in corpus.prospect_rows(
        tx, scope, owners, ("key", "title", "year", "authors"), with_excluded=True
    ):
        if row.year is not None and row.year >= first_year:
            yield Authorship(name, row.key, row.title, row.year, row.authors)
