"""Finds all of a conference's conflicts of interest, and says what could not be checked."""

import gc
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from peerage.shared.domain import duplicates
from peerage.shared.domain.conflicts.authors import CommitteeIndex
from peerage.shared.domain.conflicts.collaboration import Authorship, Collaborations
from peerage.shared.domain.conflicts.evidence import (
    Clearances,
    Conflicts,
    Evidence,
    EvidenceTable,
    Policy,
    is_cleared,
)
from peerage.shared.domain.conflicts.workplaces import Workplaces
from peerage.shared.domain.ids import natural_key
from peerage.shared.domain.people import Member, Paper, Participants
from peerage.shared.notices import Notice, PeopleNotice


@dataclass(frozen=True)
class Records:
    """The records from which conflicts are detected."""

    participants: Participants
    declared: Iterable[Sequence[str]] = ()  # each a paper, a reviewer and a reason
    cleared: Clearances = field(default_factory=dict)
    authorships: Sequence[Authorship] = ()  # sorted from the latest year
    with_archive: Collection[str] = ()  # the reviewers who have any publication with a year
    undated: int = 0  # how many of their publications have no year
    withdrawn: Collection[Paper] = ()  # Their authors still count as co-authors.
    policy: Policy = "avoid"


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Pauses the garbage collector, which would scan a million live objects again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def find(records: Records) -> Conflicts:
    """Returns the conflicts. A pair with several reasons gets the most direct reason."""
    return gather(records).with_declared(records.participants, records.declared, records.policy)


@dataclass(frozen=True)
class ImpliedConflicts:
    """The conflicts that the records imply, withdrawn papers included. They are slow to find."""

    table: EvidenceTable
    cleared: Clearances
    other_ids: Mapping[str, list[str]]
    twins: Sequence[Sequence[Member]]
    with_archive: Collection[str]
    undated: int

    @_collector_paused()
    def with_declared(
        self, participants: Participants, declared: Iterable[Sequence[str]], policy: Policy
    ) -> Conflicts:
        """Adds the declared conflicts, and removes cleared suspicions and withdrawn papers."""
        table = EvidenceTable(self.cleared)
        table.against_cleared |= self.table.against_cleared
        table.certain, table.suspected = self.table.certain.copy(), self.table.suspected.copy()
        _add_declared(table, declared)
        _extend_to_other_entries(table, self.other_ids)
        _extend_to_twins(table, self.twins)

        certain, suspected = table.certain, table.suspected
        for pair, suspicions in table.against_cleared.items():
            suspected.pop(pair, None)
            if new := [each for each in suspicions if not is_cleared(self.cleared, pair, each)]:
                suspected[pair] = new[0]
        for pair in [pair for pair in suspected if pair in certain]:
            del suspected[pair]
        of_withdrawn = set()
        for pairs in (certain, suspected):
            for pair in [pair for pair in pairs if pair[0] not in participants.papers]:
                del pairs[pair]
                of_withdrawn.add(pair)
        notices = [*_set_aside(self.table), *_unchecked(participants, self.with_archive)]
        if self.undated:
            notices.append(PeopleNotice.PUBLICATIONS_UNDATED(count=self.undated))
        return Conflicts(certain, suspected, policy, notices, of_withdrawn, table.against_cleared)


@_collector_paused()
def gather(records: Records) -> ImpliedConflicts:
    """Returns the conflicts that follow from people's identities, workplaces and publications."""
    papers, committee = records.participants.papers, records.participants.committee
    submissions = sorted([*papers.values(), *records.withdrawn], key=lambda p: natural_key(p.id))
    index, table = CommitteeIndex(committee.values()), EvidenceTable(records.cleared)
    on_committee = {paper.id: index.authors_of(paper) for paper in submissions}
    twins = duplicates.suspected(committee.values())
    persons = duplicates.person_labels(committee.values(), twins)
    collaborations = Collaborations(submissions, committee, on_committee, persons, table)

    collaborations.find_authors(records.cleared)
    collaborations.find_listed()
    Workplaces(committee.values(), table).find(submissions, on_committee)
    collaborations.find_co_submitters()
    collaborations.find_coauthors(records.authorships)
    other_ids = duplicates.other_ids(committee.values())
    return ImpliedConflicts(
        table, records.cleared, other_ids, twins, set(records.with_archive), records.undated
    )


def _add_declared(table: EvidenceTable, declared: Iterable[Sequence[str]]) -> None:
    undescribed = Evidence(True, "declared", is_declared=True)
    for paper, reviewer, reason in declared:
        evidence = Evidence(True, reason, is_declared=True) if reason else undescribed
        table.certain.setdefault((paper, reviewer), evidence)


def _extend_to_other_entries(table: EvidenceTable, other_ids: Mapping[str, list[str]]) -> None:
    """Copies each person's conflicts to all of their committee entries."""
    if not other_ids:
        return
    for pairs in (table.certain, table.suspected):
        for paper, reviewer in [pair for pair in pairs if pair[1] in other_ids]:
            table.add(paper, other_ids[reviewer], pairs[paper, reviewer])


def _extend_to_twins(table: EvidenceTable, groups: Iterable[Sequence[Member]]) -> None:
    """Suspects a member of every certain conflict of another who may be the same person."""
    twins = {}
    for group in groups:
        ids = [member.id for member in group]
        twins.update(dict.fromkeys(ids, ids))
    for paper, reviewer in [pair for pair in table.certain if pair[1] in twins]:
        text = f"may be the same person as reviewer {reviewer}, who is in conflict with it"
        table.add(paper, twins[reviewer], Evidence(False, text))


def _set_aside(table: EvidenceTable) -> Iterator[Notice]:
    for what, values in sorted(table.set_aside.items()):
        for value in sorted(values):
            yield PeopleNotice.NOT_USED_FOR_CONFLICTS(what=what, value=value)


def _unchecked(participants: Participants, with_archive: Collection[str]) -> Iterator[Notice]:
    lacking, members = PeopleNotice.CONFLICTS_PARTLY_CHECKED, participants.committee.values()
    for paper in participants.papers.values():
        if not (paper.authors or paper.author_names):
            yield lacking(paper.id, noun="paper", missing="authors")
    without = {
        "address": [m for m in members if not m.addresses],
        "institution": [m for m in members if not (m.institution or m.domains)],
        "dated publications": [m for m in members if m.id not in with_archive],
    }
    for missing, those in without.items():
        # If no member has an institution (or an archive), the chair knows, so it is not reported.
        if missing == "address" or len(those) < len(members):
            yield from (lacking(person=m.id, noun="reviewer", missing=missing) for m in those)
