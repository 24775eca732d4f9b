"""Finding all of a conference's conflicts, and saying how much could be checked."""

import gc
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from peerage.shared.domain import duplicates
from peerage.shared.domain.conflicts.authors import CommitteeIndex
from peerage.shared.domain.conflicts.collaboration import Authorship, Collaborations
from peerage.shared.domain.conflicts.evidence import (
    Case,
    Clearances,
    Conflicts,
    Evidence,
    Policy,
    is_cleared,
)
from peerage.shared.domain.conflicts.workplaces import Workplaces
from peerage.shared.domain.ids import natural_key
from peerage.shared.domain.people import Member, Paper, Participants
from peerage.shared.notices import Notice, PeopleNotice


@dataclass(frozen=True)
class Records:
    """All that conflicts are worked out from."""

    participants: Participants
    declared: Iterable[Sequence[str]] = ()  # each a paper, a reviewer and a reason
    cleared: Clearances = field(default_factory=dict)
    authorships: Sequence[Authorship] = ()  # from the latest year
    with_archive: Collection[str] = ()  # the reviewers who have any publication with a year
    undated: int = 0  # how many of their publications have no year
    withdrawn: Collection[Paper] = ()  # Those who wrote them are co-authors all the same.
    policy: Policy = "avoid"


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Pauses the search for cycles, which would walk a million live objects again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def find(records: Records) -> Conflicts:
    """Returns the conflicts. Of several reasons for a pair, the most direct is given."""
    return gather(records).settled(records.participants, records.declared, records.policy)


@dataclass(frozen=True)
class Dossier:
    """The evidence that takes long to gather. It covers the withdrawn papers too."""

    case: Case
    cleared: Clearances
    other_ids: Mapping[str, list[str]]
    twins: Sequence[Sequence[Member]]
    with_archive: Collection[str]
    undated: int

    @_collector_paused()
    def settled(
        self, participants: Participants, declared: Iterable[Sequence[str]], policy: Policy
    ) -> Conflicts:
        case = Case(self.cleared)
        case.against_cleared |= self.case.against_cleared
        case.certain, case.suspected = self.case.certain.copy(), self.case.suspected.copy()
        _add_declared(case, declared)
        _extend_to_other_entries(case, self.other_ids)
        _extend_to_twins(case, self.twins)

        certain, suspected = case.certain, case.suspected
        for pair, suspicions in case.against_cleared.items():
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
        notices = [*_set_aside(self.case), *_unchecked(participants, self.with_archive)]
        if self.undated:
            notices.append(PeopleNotice.PUBLICATIONS_UNDATED(count=self.undated))
        return Conflicts(certain, suspected, policy, notices, of_withdrawn, case.against_cleared)


@_collector_paused()
def gather(records: Records) -> Dossier:
    """Returns the evidence that follows from who people are, and from what they wrote."""
    papers, committee = records.participants.papers, records.participants.committee
    submissions = sorted([*papers.values(), *records.withdrawn], key=lambda p: natural_key(p.id))
    index, case = CommitteeIndex(committee.values()), Case(records.cleared)
    on_committee = {paper.id: index.authors_of(paper) for paper in submissions}
    twins = duplicates.suspected(committee.values())
    persons = duplicates.person_labels(committee.values(), twins)
    collaborations = Collaborations(submissions, committee, on_committee, persons, case)

    collaborations.find_authors(records.cleared)
    collaborations.find_listed()
    Workplaces(committee.values(), case).find(submissions, on_committee)
    collaborations.find_co_submitters()
    collaborations.find_coauthors(records.authorships)
    other_ids = duplicates.other_ids(committee.values())
    return Dossier(
        case, records.cleared, other_ids, twins, set(records.with_archive), records.undated
    )


def _add_declared(case: Case, declared: Iterable[Sequence[str]]) -> None:
    undescribed = Evidence(True, "declared", is_declared=True)
    for paper, reviewer, reason in declared:
        evidence = Evidence(True, reason, is_declared=True) if reason else undescribed
        case.certain.setdefault((paper, reviewer), evidence)


def _extend_to_other_entries(case: Case, other_ids: Mapping[str, list[str]]) -> None:
    """Gives one person's conflicts to all their entries."""
    if not other_ids:
        return
    for pairs in (case.certain, case.suspected):
        for paper, reviewer in [pair for pair in pairs if pair[1] in other_ids]:
            case.add(paper, other_ids[reviewer], pairs[paper, reviewer])


def _extend_to_twins(case: Case, groups: Iterable[Sequence[Member]]) -> None:
    """Suspects each member of the certain conflicts of those who may be the same person."""
    twins = {}
    for group in groups:
        ids = [member.id for member in group]
        twins.update(dict.fromkeys(ids, ids))
    for paper, reviewer in [pair for pair in case.certain if pair[1] in twins]:
        text = f"may be the same person as reviewer {reviewer}, who is in conflict with it"
        case.add(paper, twins[reviewer], Evidence(False, text))


def _set_aside(case: Case) -> Iterator[Notice]:
    for what, values in sorted(case.set_aside.items()):
        for value in sorted(values):
            yield PeopleNotice.NOT_USED_FOR_CONFLICTS(what=what, value=value)


def _unchecked(participants: Participants, with_archive: Collection[str]) -> Iterator[Notice]:
    papers, members = participants.papers.values(), participants.committee.values()
    required = {
        ("paper", "authors"): [bool(paper.authors or paper.author_names) for paper in papers],
        ("reviewer", "an address"): [bool(member.addresses) for member in members],
    }
    # A committee that was given none of these at all has no gap that a chair could overlook.
    optional = {
        ("reviewer", "an institution"): [bool(m.institution or m.domains) for m in members],
        ("reviewer", "dated publications"): [m.id in with_archive for m in members],
    }
    for (noun, missing), has_it in (required | optional).items():
        if not all(has_it) and ((noun, missing) in required or any(has_it)):
            yield PeopleNotice.CONFLICTS_PARTLY_CHECKED(
                count=has_it.count(False), total=len(has_it), noun=noun, missing=missing
            )
