"""Resolves names and domains to institutions: by our own table first, and then by a registry."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from peerage.shared.domain import addresses
from peerage.shared.domain.index import Index, Posting
from peerage.shared.domain.institutions import known
from peerage.shared.domain.institutions.affiliations import Institution, affiliations_in
from peerage.shared.domain.institutions.known import Employer
from peerage.shared.domain.institutions.places import Reading
from peerage.shared.domain.institutions.words import GENERIC, key_of, words_in

_MOST_GUESSES = 4  # A name that fits more of a registry's institutions is no hint at any.


class Listed(NamedTuple):
    """An institution as a registry lists it."""

    names: Sequence[str]  # the usual name first
    domains: Sequence[str]
    country: str = ""  # its two-letter code
    part_of: str = ""  # the id of the institution that it belongs to
    acronyms: Sequence[str] = ()

    @property
    def id(self) -> str:
        """Its main domain, or else its name and country."""
        return self.domains[0] if self.domains else f"{self.names[0]} {self.country}".strip()


class Directory:
    """Looks up a conference's names and domains. `known.mentions_in` finds our table's names."""

    def __init__(self, registries: Sequence[Index] = ()) -> None:
        """Each of the `registries` has the `postings` of its entries. The earlier ones win."""
        self._registries = registries
        # What each cell and each host was read as, since every stage of detection asks again.
        self.cells: dict[str, list[Reading]] = {}
        self.hosts: dict[str, Reading] = {}

    def at(self, host: str) -> tuple[str, list[Employer]]:
        """Returns the domain that stands for a host's employer, and the institutions there."""
        domain, ours = addresses.employers_domain(host), known.table().by_domain
        while host.endswith(f".{domain}") and host not in ours:
            host = host.partition(".")[2]
        if host in ours:
            return host, ours[host]
        return domain, ours.get(domain) or self._listed(f"domain {domain}")

    def named(self, institution: Institution) -> list[Employer]:
        """Returns the institutions that a registry lists under this very name."""
        for name in dict.fromkeys((institution.full_name, institution.spelling.exact)):
            if found := self._listed(f"name {name}", institution.country):
                return found
        return []

    def resembling(self, institution: Institution) -> list[Employer]:
        """Returns the institutions whose name or acronym this may be another form of."""
        found = known.in_another_order(tuple(institution.spelling.exact.split()))
        found = [employer for employer in found if employer.may_be_in(institution.country)]
        for form in institution.spelling.forms if self._registries and not found else ():
            found += self._listed(f"form {form}", institution.country)
        return found if len(set(found)) <= _MOST_GUESSES else []

    def _listed(self, key: str, country: str = "") -> list[Employer]:
        for index in self._registries:
            listed = sorted(map(Employer._make, index.find(key)))
            if found := [self._main_entry(index, e) for e in listed if e.may_be_in(country)]:
                return sorted(set(found))
        return []

    @staticmethod
    def _main_entry(index: Index, employer: Employer) -> Employer:
        """Returns one entry for an institution that a registry lists twice, or that we know too."""
        ours = known.table()
        if same := ours.by_domain.get(employer.id):
            return same[0]
        employer = Employer._make(min(index.find(f"domain {employer.id}"), default=employer))
        wholes = ours.by_domain.get(employer.part_of)
        return employer._replace(part_of=wholes[0].id) if wholes else employer


def postings(entries: Iterable[Listed]) -> Iterator[Posting]:
    """Yields what a Directory looks up in a registry's index."""
    for entry in entries:
        employer = Employer(_id_of(entry), entry.names[0], entry.country, entry.part_of)
        keys = {f"domain {domain}" for domain in entry.domains}
        keys.update(f"form {key_of(words_in(acronym))}" for acronym in entry.acronyms)
        for name in entry.names:
            keys.update(_keys_of_name(name))
        yield from ((key, employer) for key in sorted(keys))


def _id_of(entry: Listed) -> str:
    """Returns an entry's id, which is that in our own table if it has the domain or the name."""
    for domain in entry.domains:
        if ours := known.table().by_domain.get(domain):
            return domain if len(ours) > 1 else ours[0].id
    for affiliation in affiliations_in(entry.names[0])[:1]:
        for mention in known.mentions_in(affiliation.phrases, entry.country):
            is_all = mention.is_whole_phrase and mention.phrases == affiliation.phrases
            if mention.is_sure and is_all and mention.employers[0].id in known.table().by_domain:
                return mention.employers[0].id
    return entry.id


def _keys_of_name(name: str) -> Iterator[str]:
    """Yields a listed name's keys. "Moss Lab, Yew University" is no name of Yew University."""
    affiliations = affiliations_in(name)
    if len(affiliations) != 1 or len(affiliations[0].institutions) != 1:
        return
    [institution] = affiliations[0].institutions
    words = institution.spelling.exact.split()
    head = institution.head
    if GENERIC.issuperset(words) or head is not affiliations[0].phrases[0]:
        return
    if len(words) < len(head.words):  # It names a department.
        return
    if len(words) > 1 or not name.isupper():  # An acronym is never sure.
        yield f"name {institution.full_name}"
    yield from (f"form {form}" for form in institution.spelling.forms[:2])
    if institution.town:
        yield f"form {key_of(head.words)}"
