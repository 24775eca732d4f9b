"""Turns a cell's text into places: each name or domain, with what the directory knows of it."""

from collections.abc import Iterator
from functools import lru_cache

from peerage.shared.domain import addresses
from peerage.shared.domain.institutions import known, shapes
from peerage.shared.domain.institutions.affiliations import (
    Affiliation,
    Institution,
    affiliations_in,
    institutions_in,
)
from peerage.shared.domain.institutions.directory import Directory
from peerage.shared.domain.institutions.known import Employer, Mention
from peerage.shared.domain.institutions.places import (
    DOMAIN,
    NAME,
    UNIT,
    Keys,
    Place,
    Reading,
    typo_keys,
)
from peerage.shared.domain.institutions.words import Phrase, key_of


def of_host(host: str, directory: Directory) -> Reading:
    """Reads the domain of a host's employer."""
    if host not in directory.hosts:
        directory.hosts[host] = _of_host(host, directory)
    return directory.hosts[host]


def _of_host(host: str, directory: Directory) -> Reading:
    domain, employers = directory.at(host)
    exact = addresses.employers_domain(host)
    place = Place(DOMAIN, domain, exact, country=shapes.country_of(domain))
    if len(employers) == 1:
        [employer] = employers
        place = place._replace(employer=employer.id, part_of=employer.part_of)
    elif exact != (umbrella := addresses.organisation_domain(host)):
        place = place._replace(part_of=umbrella)
    if place.employer in known.table().by_id:  # Its names are known, so its shape is of no use.
        return Reading(place, _keys_of_employer(employers[0]))
    stems = tuple(sorted(shapes.stems_of_domain(domain)))
    keys = [Keys(place, shapes.forms_of(domain), (), (), stems)]
    if place.employer:
        return Reading(place, (*keys, *_keys_of_employer(employers[0])))
    return Reading(place, tuple(keys), tuple(sorted(each.id for each in employers)))


def of_names(cell: str, directory: Directory) -> list[Reading]:
    """Reads each institution that a cell names."""
    if cell not in directory.cells:
        found = (_of_affiliation(each, directory) for each in affiliations_in(cell))
        directory.cells[cell] = [reading for own in found for reading in own]
    return directory.cells[cell]


def without_guesses(reading: Reading) -> Reading:
    """Returns a reading that matches only in full, for a text that may be a person's name."""
    if reading.place.employer:
        return reading
    return Reading(reading.place, tuple(k._replace(shortenings=(), stems=()) for k in reading.keys))


def _of_affiliation(affiliation: Affiliation, directory: Directory) -> Iterator[Reading]:
    """Yields the institutions that our table is sure of, and then those that parsing finds."""
    mentions = known.mentions_in(affiliation.phrases, affiliation.country)
    read = {phrase for mention in mentions if mention.is_sure for phrase in mention.phrases}
    taken = {key_of(phrase.words) for phrase in read}
    mentions = _without_spread(affiliation, mentions, read)
    sure = {m.employers[0]: m.name for m in reversed(mentions) if m.is_sure}
    guessed = [m for m in mentions if not m.is_sure and sure.keys().isdisjoint(m.employers)]
    yield from (of_employer(name, employer) for employer, name in sure.items())
    for institution in affiliation.institutions:
        if (head := institution.head) not in read:
            own = [mention for mention in mentions if mention.phrases[0] is head]
            # Beside a known employer, "Cancer Biology" is a unit, though it reads like a company.
            is_unit = institution.is_unit or (bool(sure) and not head.is_whole)
            if all(mention in guessed for mention in own):
                yield _without(taken, _of_institution(institution, is_unit, own, directory))
            read.add(head)
    for mention in guessed:
        is_town = " " not in mention.name and not mention.name.isupper()
        if mention.phrases[0] not in read and not is_town:
            for institution in institutions_in(mention.phrases[0].text)[:1]:
                yield _of_institution(institution, False, [mention], directory)
    if sure and affiliation.is_plain_list:  # In "Stanford University, Vetch", Vetch is no town.
        for phrase in affiliation.phrases:
            if phrase not in read and phrase.is_distinctive and not phrase.has_kind:
                place = Place(UNIT, phrase.text, "")
                yield Reading(place, (Keys(place, (), (key_of(phrase.words),)),))


def _without_spread(
    affiliation: Affiliation, mentions: list[Mention], read: set[Phrase]
) -> list[Mention]:
    """Leaves out an employer such as the CNRS, if the affiliation also says where its staff are."""
    local = [m for m in mentions if m.employers[0].id not in known.table().spread]
    if len(local) == len(mentions):
        return mentions
    heads = [each.head for each in affiliation.institutions if each.head not in read]
    is_placed = any(mention.is_sure for mention in local) or any(head.is_whole for head in heads)
    return local if is_placed else mentions


def _without(taken: set[str], reading: Reading) -> Reading:
    """Returns a reading without the short names that are other institutions in its affiliation."""
    if not taken or reading.place.employer:
        return reading
    [keys] = reading.keys
    shortenings = tuple(each for each in keys.shortenings if each not in taken)
    return reading._replace(keys=(keys._replace(shortenings=shortenings),))


def _of_institution(
    institution: Institution, is_unit: bool, mentions: list[Mention], directory: Directory
) -> Reading:
    """Reads a name that our table is not sure of. `mentions` are its guesses."""
    spelling, head = institution.spelling, institution.head
    listed = [] if is_unit or not spelling.exact else directory.named(institution)
    is_plain = any(mention.is_whole_phrase for mention in mentions)
    is_campus = len(spelling.exact.split()) > len(head.words) and not head.starts_with_acronym
    if len(listed) == 1 and (is_campus or not is_plain):
        return of_employer(listed[0].name, listed[0])
    meant = {employer for mention in mentions for employer in mention.employers}
    is_ambiguous = len(listed) > 1 or (is_plain and len(meant) > 1 and not is_campus)
    if is_plain and is_campus and len(meant) > 1:
        meant = set()  # The table would have known the town, if it were one of those campuses.
    if not meant and not listed and not is_unit:
        listed = directory.resembling(institution)
    keys = _keys_of(institution, is_unit and not meant)
    guesses = tuple(sorted({employer.id for employer in (*meant, *listed)}))
    return Reading(keys.place, (keys,), guesses, is_ambiguous)


@lru_cache(maxsize=2**15)
def _keys_of(institution: Institution, is_unit: bool) -> Keys:
    spelling, wordings = institution.spelling, institution.wordings
    where = institution.town, institution.country
    place = Place(
        UNIT if is_unit else NAME, institution.text, spelling.exact, "", "", *where, *wordings[:1]
    )
    if is_unit:
        return Keys(place, spelling.forms, spelling.shortenings[-2:] if wordings else ())
    place = place._replace(wordings="|".join(wordings))
    stems = shapes.stems_of_name(wordings[0]) if wordings else ()
    return Keys(place, spelling.forms, spelling.shortenings, typo_keys(wordings[:3]), stems)


@lru_cache(maxsize=2**14)
def of_employer(name: str, employer: Employer) -> Reading:
    """Reads a name that surely means an employer. Its department and town no longer matter."""
    exact = "".join(each.full_name for each in institutions_in(name)[:1])
    place = Place(NAME, name, exact, employer.id, employer.part_of)
    keys = _keys_of_employer(employer, "" if name.isupper() else name)
    return Reading(place, keys)


@lru_cache(maxsize=2**14)
def _keys_of_employer(employer: Employer, other_name: str = "") -> tuple[Keys, ...]:
    """Returns the keys under which unresolved names and domains find an employer as a whole."""
    found = []
    for name in dict.fromkeys(filter(None, (employer.name, other_name))):
        named = institutions_in(name)
        for institution in named if len(named) == 1 else ():
            if len(institution.spelling.exact.split()) < len(institution.head.words):
                continue  # Without its school or hospital, the name may be another's.
            keys = _keys_of(institution, False)
            place = keys.place._replace(exact="", employer=employer.id, country=employer.country)
            found.append(keys._replace(place=place))
    if "." in employer.id and " " not in employer.id:  # Its other domains may share the label.
        place = Place(DOMAIN, employer.id, "", employer.id, country=employer.country)
        found.append(Keys(place, (shapes.label_of(employer.id),)))
    return tuple(found)
