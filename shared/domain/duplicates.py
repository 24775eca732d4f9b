"""People who are, or may be, listed on a committee more than once."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from peerage.shared.domain.addresses import mailbox
from peerage.shared.domain.identity import are_different_names
from peerage.shared.domain.institutions import known
from peerage.shared.domain.institutions.affiliations import affiliations_in
from peerage.shared.domain.names import spelling_of
from peerage.shared.domain.people import Member
from peerage.shared.notices import Notice, PeopleNotice


def other_ids(committee: Collection[Member]) -> dict[str, list[str]]:
    """Maps each id of a person with several entries, as in two roles, to their other ids."""
    entries, ids_by_person = Counter(member.person_id for member in committee), defaultdict(list)
    for member in (member for member in committee if entries[member.person_id] > 1):
        ids_by_person[member.person_id].append(member.id)
    several = ids_by_person.values()
    return {own: [other for other in ids if other != own] for ids in several for own in ids}


def suspected(committee: Collection[Member]) -> list[list[Member]]:
    """Groups the entries that count as different people, but may be the same person.

    Such entries share a full name, and an institution or a mailbox.
    """
    keys = list(map(name_key, committee))
    bearers, namesakes = Counter(keys), defaultdict(list)
    for member, key in zip(committee, keys, strict=True):
        if key and bearers[key] > 1:
            namesakes[key].append(member)
    groups: dict[tuple[str, ...], list[Member]] = {}
    for members in namesakes.values():
        for group in _by_place(members):
            if len({member.person_id for member in group}) > 1:
                groups[tuple(member.id for member in group)] = group
    return list(groups.values())


def likely_persons(committee: Collection[Member]) -> dict[str, str]:
    """Labels each committee entry, so that entries which may be one person share a label."""
    merged: dict[str, str] = {}

    def label(person: str) -> str:
        while person in merged:
            person = merged[person]
        return person

    for first, *others in suspected(committee):
        for other in others:
            if (own := label(other.person_id)) != (target := label(first.person_id)):
                merged[own] = target
    return {member.id: label(member.person_id) for member in committee}


def name_key(member: Member) -> str:
    """Returns a key that suspected duplicates share, or "" if the member can be nobody's."""
    return "" if member.is_distinct else _key_of_full_name(member.name)


def place_keys(institution: str, *addresses: str) -> set[str]:
    """Returns each way to write somebody's institutions, and each of their mailboxes."""
    keys = set(map(mailbox, addresses))
    for affiliation in affiliations_in(institution):
        for mention in known.mentions_in(affiliation.phrases, affiliation.country):
            keys |= {employer.id for employer in mention.employers if mention.is_sure}
        for place in affiliation.institutions:
            if not place.is_unit:
                keys |= {place.spelling.exact, *place.spelling.forms, *place.spelling.shortenings}
    return keys - {""}


@lru_cache(maxsize=2**15)
def _key_of_full_name(name: str) -> str:
    spelling = spelling_of(name)
    return spelling.forms[0] if spelling.exact else ""


def _by_place(members: Iterable[Member]) -> Iterable[list[Member]]:
    groups = defaultdict(list)
    for member in members:
        for key in sorted(place_keys(member.institution, *member.addresses)):
            groups[key].append(member)
    return groups.values()


def suspected_duplicates(committee: Collection[Member]) -> Iterator[Notice]:
    for group in suspected(committee):
        yield PeopleNotice.SUSPECTED_DUPLICATES(people=[member.id for member in group])


def doubled_entries(committee: Collection[Member]) -> Iterator[Notice]:
    """Yields a notice for each person who is listed twice, other than for a second role."""
    by_id = {member.id: member for member in committee}
    for own, others in other_ids(committee).items():
        member = by_id[own]
        is_odd = any(
            other.role == member.role or are_different_names(other.name, member.name)
            for other in (by_id[name] for name in others)
        )
        if is_odd and own < min(others):
            yield PeopleNotice.LISTED_TWICE(people=[own, *others])
