"""Finds the committee members who have written with each other."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import combinations

from peerage.shared.domain import duplicates
from peerage.shared.domain.conflicts.authors import CommitteeIndex
from peerage.shared.domain.conflicts.collaboration import Authorship, people_in
from peerage.shared.domain.conflicts.name_lists import split_names
from peerage.shared.domain.conflicts.people_index import PeopleIndex
from peerage.shared.domain.people import CoupleIds, Member, Paper


def find(
    committee: Collection[Member], submissions: Iterable[Paper], authorships: Iterable[Authorship]
) -> set[CoupleIds]:
    """Returns the couples who share a submission or a publication, or are listed collaborators.

    A name counts only if it certainly refers to that member.
    """
    index = CommitteeIndex(committee)
    people = PeopleIndex({}, committee, duplicates.likely_persons(committee), set())

    def named(texts: Iterable[str]) -> Iterator[str]:
        for text in texts:
            yield from (m for entry, sure in people.find(text) if sure for m in entry.members)

    teams = [
        {
            *(author.id for author in index.authors_of(paper)),
            *named(split_names(paper.author_names)),
        }
        for paper in submissions
    ]
    by_publication = defaultdict(set)
    for authorship in authorships:
        by_publication[authorship.key].add(authorship.reviewer)
        by_publication[authorship.key].update(named(split_names(authorship.authors)))
    for member in committee:
        listed = named(text for entry in member.collaborators for text in people_in(entry))
        teams += [{member.id, other} for other in listed]
    return {
        couple
        for team in (*teams, *by_publication.values())
        for couple in combinations(sorted(team), 2)
    }
