"""Resolves names and domains to institutions: by our own table first, and then by a registry."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from peerage.shared.domain import addresses
from peerage.shared.domain.index import Index, Posting
from peerage.shared.domain.institutions.affiliations import Institution, institutions_in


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


class Employer(NamedTuple):
    """An institution that a name or a domain was resolved to."""

    id: str  # its main domain, or else its name
    name: str
    country: str
    part_of: str


class Directory:
    def __init__(self, registries: Sequence[Index] = ()) -> None:
        """Each of the `registries` has the `postings` of its entries. The earlier ones win."""
        self._registries = registries

    def named(self, institution: Institution) -> Employer | None:
        """Returns the institution that a name surely means."""
        for key in (institution.full_name, institution.spelling.exact):
            if found := self._one(f"name {key}", institution.country):
                return self._one(f"domain {found.id}") or found
        return None

    def at(self, domain: str) -> Employer | None:
        return self._one(f"domain {domain}")

    def _one(self, key: str, country: str = "") -> Employer | None:
        for index in (_known(), *self._registries):
            employers = map(Employer._make, index.find(key))
            if found := [e for e in employers if not country or e.country in ("", country)]:
                return found[0] if len(found) == 1 else None
        return None


def postings(entries: Iterable[Listed]) -> Iterator[Posting]:
    """Yields what a Directory looks up in a registry's index."""
    for entry in entries:
        domains = list(filter(None, map(addresses.organisation_domain, entry.domains)))
        employer = Employer([*domains, *entry.names][0], entry.names[0], *entry[2:4])
        yield from ((f"domain {domain}", employer) for domain in domains)
        for name in entry.names:
            for institution in institutions_in(name)[:1]:
                if institution.spelling.exact:
                    yield f"name {institution.full_name}", employer


@cache
def _known() -> Index:
    entries = []
    for line in files(__package__).joinpath("known.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            names, domains, *whole = map(str.strip, line.split("|"))
            entries.append(Listed(names.split("; "), domains.split(), part_of="".join(whole)))
    return Index.of(postings(entries))
