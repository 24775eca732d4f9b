"""Notices about who is who on a committee, for a chair to settle."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from peerage.shared.domain import duplicates
from peerage.shared.domain.conflicts.authors import CommitteeIndex, all_authors
from peerage.shared.domain.identity import are_different_names
from peerage.shared.domain.names import name_in_identifier, spelling_of
from peerage.shared.domain.people import Member, Participants
from peerage.shared.notices import Notice, PeopleNotice


def suspected_duplicates(committee: Collection[Member]) -> Iterator[Notice]:
    for group in duplicates.suspected(committee):
        yield PeopleNotice.SUSPECTED_DUPLICATES(people=[member.id for member in group])


def doubled_entries(committee: Collection[Member]) -> Iterator[Notice]:
    """Names the people who are listed twice, unless that is just for a second role."""
    by_id = {member.id: member for member in committee}
    for own, others in duplicates.other_ids(committee).items():
        member = by_id[own]
        is_odd = any(
            other.role == member.role or are_different_names(other.name, member.name)
            for other in (by_id[name] for name in others)
        )
        if is_odd and own < min(others):
            yield PeopleNotice.LISTED_TWICE(people=[own, *others])


def namesakes_of_authors(participants: Participants) -> Iterator[Notice]:
    """Names the reviewers who have an author's full name, but none of the paper's addresses."""
    committee = participants.committee.values()
    index = CommitteeIndex(committee)
    by_name = defaultdict(list)
    for member in committee:
        if exact := spelling_of(member.name).exact:
            by_name[exact].append(member)
    for paper in participants.papers.values() if by_name else ():
        authors = {member.id for member in index.authors_of(paper)}
        names = [author.name for author in all_authors(paper, [])]
        names += map(name_in_identifier, paper.authors)
        for exact in dict.fromkeys(spelling_of(name).exact for name in names):
            for member in by_name.get(exact, ()):
                if member.id not in authors:
                    yield PeopleNotice.NAMESAKE_OF_AUTHOR(paper.id, member.id)
