"""Reads the places in a cell: of institutions, of domains, of authors or of collaborators."""

import re
from collections.abc import Iterable

from peerage.shared.domain import addresses
from peerage.shared.domain.conflicts.facts import Facts
from peerage.shared.domain.institutions import known, readings
from peerage.shared.domain.institutions.directory import Directory
from peerage.shared.domain.institutions.places import Reading
from peerage.shared.domain.institutions.words import phrase_of
from peerage.shared.domain.names import LONGEST, split_remarks

SHARED_HOSTS = "mail hosts that anybody can use"
PLACEHOLDERS = "institution fields that name no employer"

# HotCRP's way to list a whole institution is "All (Maple University)".
_EVERYONE = re.compile(r"(?:all|every(?:one|body)|any(?:one|body))(?: (?:at|from) (.+))?", re.I)


def names_in(facts: Facts, cells: Iterable[str]) -> list[Reading]:
    return [reading for cell in cells for reading in facts.shared(_read_cell, cell)]


def domains_in(facts: Facts, cells: Iterable[str]) -> list[Reading]:
    """Returns the organisations' domains in some cells, without shared hosts such as Gmail."""
    found = []
    for cell in cells:
        is_one_address = cell.count("@") == 1 and " " not in cell and "," not in cell
        found += facts.shared(_read_hosts, cell.partition("@")[2] if is_one_address else cell)
    return found


def read_answer(facts: Facts, text: str) -> list[Reading]:
    """Reads one side of an answer. A main name in our table means that institution alone."""
    if employer := known.titled(text):
        return [readings.of_employer(text, employer)]
    return facts.shared(_read_cell, text)


def _read_cell(facts: Facts, cell: str) -> list[Reading]:
    """Reads a cell that should name institutions, but may have a domain in place of a name."""
    hosts = hosts_among([cell])
    named = readings.of_names(cell, facts.directory) if hosts != cell.split() else []
    if cell.strip() and not (named or hosts):
        facts.set_aside(PLACEHOLDERS, cell.strip()[:LONGEST])
    return named + domains_in(facts, hosts)


def _read_hosts(facts: Facts, text: str) -> list[Reading]:
    found = []
    for host in addresses.hosts_in(text):
        if addresses.is_shared_host(host):
            facts.set_aside(SHARED_HOSTS, host)
        elif addresses.organisation_domain(host):
            found.append(readings.of_host(host, facts.directory))
    return found


def hosts_among(cells: Iterable[str]) -> list[str]:
    """Returns the domains and URLs typed in place of a name. "St.Andrews" is neither."""
    words = (word for cell in cells if "." in cell for word in cell.replace(";", " ").split())
    return [word for word in words if word.islower() and addresses.hosts_in(word)]


def places_after(author: str) -> list[str]:
    """Returns the place in "Tom Vale (Yew University)"."""
    return [remark for remark in split_remarks(author)[1] if _may_be_place(remark)]


def _may_be_place(remark: str) -> bool:
    """Returns False for an address, a footnote mark, or a note such as "corresponding author"."""
    return "@" not in remark and len(remark) > 2 and "author" not in remark.lower()


def places_listed(entry: str) -> list[str]:
    """Returns the whole institutions or domains that an entry in a collaborator list may name.

    A place after a person's name only identifies the person, and is not returned.
    """
    outside, remarks = split_remarks(entry)
    if everyone := _EVERYONE.fullmatch(outside.strip()):
        return [everyone[1]] if everyone[1] else remarks
    if "@" in outside[1:]:
        return []
    first = phrase_of(outside.partition(",")[0][:LONGEST])
    if first.has_kind or first.starts_with_acronym:
        return [outside]
    return [] if remarks else [first.text]


def institutions_listed(entry: str, directory: Directory) -> list[Reading]:
    """Returns the institutions in an entry. What may be a person's name must match in full."""
    found = []
    for place in places_listed(entry):
        own, phrase = readings.of_names(place, directory), phrase_of(place[:LONGEST])
        if place == entry.partition(",")[0] and not phrase.has_kind:
            own = list(map(readings.without_guesses, own))
        found += own
    return found
