"""Finds the committee members who have written with each other."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import combinations

from peerage.shared.domain import duplicates
from peerage.shared.domain.conflicts.authors import CommitteeIndex, identifiers_of
from peerage.shared.domain.conflicts.collaboration import Authorship, people_in
from peerage.shared.domain.conflicts.identities import handle_of
from peerage.shared.domain.conflicts.name_lists import split_names
from peerage.shared.domain.people import CoupleIds, Member, Paper


def find(
    committee: Collection[Member], submissions: Iterable[Paper], authorships: Iterable[Authorship]
) -> set[CoupleIds]:
    """Returns the couples who share a submission or a publication, or are listed collaborators.

    A name counts only if it is one person's full name, and nobody else's on the committee.
    """
    index, persons = CommitteeIndex(committee), duplicates.likely_persons(committee)
    bearers = defaultdict(list)
    for member in committee:
        for key in {*map(handle_of, (member.name, *identifiers_of(member)))} - {""}:
            bearers[key].append(member.id)

    def named(texts: Iterable[str]) -> Iterator[str]:
        for text in texts:
            members = bearers.get(handle_of(text), ())
            yield from members if len({persons[each] for each in members}) == 1 else ()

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
