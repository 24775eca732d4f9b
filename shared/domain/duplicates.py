"""People who are on a committee more than once, surely or perhaps."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from peerage.shared.domain.institutions import institutions_in
from peerage.shared.domain.names import spelling_of
from peerage.shared.domain.people import Member


def other_ids(committee: Collection[Member]) -> dict[str, list[str]]:
    """Returns the other ids of each person who has several entries, as in two roles."""
    ids_by_person = defaultdict(list)
    for member in committee:
        ids_by_person[member.person_id].append(member.id)
    several = (ids for ids in ids_by_person.values() if len(ids) > 1)
    return {own: [other for other in ids if other != own] for ids in several for own in ids}


def suspected(committee: Collection[Member]) -> list[list[Member]]:
    """Returns the groups of entries that count as different people, but have one name and place."""
    namesakes = defaultdict(list)
    for member in committee:
        if member.is_distinct or not member.institution:
            continue
        if (spelling := spelling_of(member.name)).exact:
            namesakes[spelling.forms[0]].append(member)
    groups: dict[tuple[str, ...], list[Member]] = {}
    for members in namesakes.values():
        if len(members) > 1:
            for group in _by_institution(members):
                if len({member.person_id for member in group}) > 1:
                    groups[tuple(member.id for member in group)] = group
    return list(groups.values())


def likely_persons(committee: Collection[Member]) -> dict[str, str]:
    """Returns a label for each entry, which is equal for those that may be one person."""
    return person_labels(committee, suspected(committee))


def person_labels(committee: Collection[Member], groups: Iterable[list[Member]]) -> dict[str, str]:
    """Returns a label for each entry, which is equal within a person and across each group."""
    merged: dict[str, str] = {}

    def label(person: str) -> str:
        while person in merged:
            person = merged[person]
        return person

    for first, *others in groups:
        for other in others:
            if (own := label(other.person_id)) != (target := label(first.person_id)):
                merged[own] = target
    return {member.id: label(member.person_id) for member in committee}


def _by_institution(members: Iterable[Member]) -> Iterable[list[Member]]:
    groups = defaultdict(list)
    for member in members:
        places = institutions_in(member.institution)
        for name in dict.fromkeys(place.spelling.exact for place in places if not place.is_unit):
            groups[name].append(member)
    return groups.values()
