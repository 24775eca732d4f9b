"""Finding all of a conference's conflicts, and saying how much could be checked."""

import gc
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from peerage.shared.domain import duplicates
from peerage.shared.domain.conflicts.authors import CommitteeIndex
from peerage.shared.domain.conflicts.collaboration import Authorship, Collaborations
from peerage.shared.domain.conflicts.evidence import Case, Conflicts, Evidence, Policy
from peerage.shared.domain.conflicts.workplaces import Workplaces
from peerage.shared.domain.people import Member, PairIds, Paper, Participants
from peerage.shared.errors import counted, listed


@dataclass(frozen=True)
class Records:
    """All that conflicts are worked out from."""

    participants: Participants
    declared: Iterable[Sequence[str]] = ()  # each a paper, a reviewer and a reason
    cleared: Collection[PairIds] = ()
    authorships: Sequence[Authorship] = ()  # from the latest year
    with_archive: Collection[str] = ()  # the reviewers who have any publication with a year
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


@_collector_paused()
def find(records: Records) -> Conflicts:
    """Returns the conflicts. Of several reasons for a pair, the most direct is given."""
    papers, committee = records.participants.papers, records.participants.committee
    submissions = [*papers.values(), *records.withdrawn]
    index, case = CommitteeIndex(committee.values()), Case()
    on_committee = {paper.id: index.authors_of(paper) for paper in submissions}
    twins = duplicates.suspected(committee.values())
    persons = duplicates.person_labels(committee.values(), twins)
    collaborations = Collaborations(submissions, committee, on_committee, persons, case)

    collaborations.find_authors(records.cleared)
    collaborations.find_listed()
    Workplaces(committee.values(), case).find(papers.values(), on_committee)
    collaborations.find_co_submitters()
    collaborations.find_coauthors(records.authorships)
    _add_declared(case, records.declared)
    _extend_to_other_entries(case, duplicates.other_ids(committee.values()))
    _extend_to_twins(case, twins)

    certain, suspected = case.certain, case.suspected
    for pair in [pair for pair in suspected if pair in certain or pair in records.cleared]:
        del suspected[pair]
    for pairs in (certain, suspected):
        for pair in [pair for pair in pairs if pair[0] not in papers]:
            del pairs[pair]
    notes = [*_set_aside(case), *_unchecked(records)]
    return Conflicts(certain, suspected, records.policy, notes)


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


def _set_aside(case: Case) -> Iterator[str]:
    for what, values in sorted(case.set_aside.items()):
        if values:
            yield f"{what} tell nothing of conflicts, and were set aside: {listed(sorted(values))}"


def _unchecked(records: Records) -> Iterator[str]:
    papers = records.participants.papers.values()
    members = records.participants.committee.values()
    with_archive = set(records.with_archive)
    gaps = [
        _gap("paper", "authors", [bool(p.authors or p.author_names) for p in papers]),
        _gap("reviewer", "address", [bool(member.addresses) for member in members]),
        _gap("reviewer", "institution", [bool(m.institution or m.domains) for m in members]),
        _gap(
            "reviewer", "archive with dated publications", [m.id in with_archive for m in members]
        ),
    ]
    if any(gaps):
        yield f"Conflicts could be checked only in part: {'; '.join(filter(None, gaps))}"


def _gap(noun: str, what: str, has_it: Sequence[bool]) -> str:
    """Says how many papers or reviewers lack something, if any do."""
    if not (count := has_it.count(False)):
        return ""
    return f"{count:,} of {counted(len(has_it), noun)} {'has' if count == 1 else 'have'} no {what}"
