"""Warnings about who is who on a committee, for a chair to settle."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from peerage.shared.domain import duplicates
from peerage.shared.domain.conflicts.authors import CommitteeIndex, all_authors
from peerage.shared.domain.identity import are_different_names
from peerage.shared.domain.names import name_in_identifier, spelling_of
from peerage.shared.domain.people import Member, Participants
from peerage.shared.errors import listed


def suspected_duplicates(committee: Collection[Member]) -> Iterator[str]:
    for group in duplicates.suspected(committee):
        yield (
            f"Reviewers {listed(member.id for member in group)} have one name and place, and "
            "may be the same person. They share no panel until you merge or split them"
        )


def doubled_entries(committee: Collection[Member]) -> Iterator[str]:
    """Names the people who are listed twice, unless that is just for a second role."""
    by_id = {member.id: member for member in committee}
    for own, others in duplicates.other_ids(committee).items():
        member = by_id[own]
        is_odd = any(
            other.role == member.role or are_different_names(other.name, member.name)
            for other in (by_id[name] for name in others)
        )
        if is_odd and own < min(others):
            yield (
                f"Reviewers {listed([own, *others])} are one person: they have the same conflicts "
                "and never share a paper, but each has a load of their own"
            )


def namesakes_of_authors(participants: Participants) -> Iterator[str]:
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
                    yield (
                        f"Reviewer {member.id} ({member.name}) has the name of an author of paper "
                        f"{paper.id}; if they are one person, add the author's address to their "
                        "aliases"
                    )
