"""Conflicts between people who work at the same place, by e-mail domain and by institution."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from peerage.shared.domain import addresses
from peerage.shared.domain.conflicts.evidence import Evidence, EvidenceTable
from peerage.shared.domain.institution_index import InstitutionIndex
from peerage.shared.domain.institution_words import phrase_of
from peerage.shared.domain.institutions import Institution, institutions_in
from peerage.shared.domain.names import LONGEST, split_remarks
from peerage.shared.domain.people import Member, Paper
from peerage.shared.domain.spellings import Spelling

SHARED_HOSTS = "mail hosts that anybody can use"
COMMITTEE_HOSTS = "domains at which most of the committee has an address"
PLACEHOLDERS = "institution fields that name no employer"
VAGUE_NAMES = "short names that fit too many institutions"

_FEWEST_FOR_MOST = 3  # members
# HotCRP's way to list a whole institution is "All (Maple University)".
_EVERYONE = re.compile(r"(?:all|every(?:one|body)|any(?:one|body))(?: (?:at|from) (.+))?", re.I)


class _Colleagues(NamedTuple):
    """The members in conflict with one institution or domain of a paper, with the evidence."""

    certain: dict[str, Evidence]
    suspected: dict[str, Evidence]


class Workplaces:
    """An index of the committee, by where each member works or has declared a conflict."""

    def __init__(self, committee: Collection[Member], table: EvidenceTable) -> None:
        self._table = table
        # Many people type the same text, so each distinct text is parsed once.
        self._institutions: dict[str, list[Institution]] = {}  # by the text of a cell
        self._domains_by_text: dict[str, list[str]] = {}
        self._colleagues: dict[Institution | str, _Colleagues] = {}
        self._declaring: defaultdict[str, list[str]] = defaultdict(list)  # members, by domain
        self._addressed: defaultdict[str, list[str]] = defaultdict(list)
        self._employed = InstitutionIndex[str](table.set_aside[VAGUE_NAMES])
        self._collaborating = InstitutionIndex[str](table.set_aside[VAGUE_NAMES])
        for member in committee:
            self._add_member(member)
        self._set_aside_the_committees_own(sum(bool(member.addresses) for member in committee))

    def find(self, papers: Iterable[Paper], authors: Mapping[str, Sequence[Member]]) -> None:
        """Records each paper's conflicts. `authors` has its authors who are on the committee."""
        for paper in papers:
            members = authors[paper.id]
            cells = [*paper.institutions, *(member.institution for member in members)]
            cells += [remark for name in paper.author_names for remark in _places_after(name)]
            hosts = [author for author in paper.authors if "@" in author]
            hosts += [host for member in members for host in (*member.domains, *member.addresses)]
            places: list[Institution | str] = []
            places += [place for cell in cells for place in self._institutions_in(cell)]
            places += self._domains([*hosts, *paper.domains, *_hosts_among(cells)])
            certain: dict[str, Evidence] = {}
            suspected: dict[str, Evidence] = {}
            for place in reversed(places):  # Reversed, so the first place's evidence wins.
                colleagues = self._colleagues_at(place)
                certain |= colleagues.certain
                suspected |= colleagues.suspected
                for reviewer in self._table.cleared_by_paper.get(paper.id, ()):
                    if reviewer in colleagues.suspected:
                        self._table.note((paper.id, reviewer), colleagues.suspected[reviewer])
            self._table.add_each(paper.id, suspected | certain)

    def _add_member(self, member: Member) -> None:
        listed = [text for entry in member.collaborators for text in _places_in(entry)]
        for domain in self._domains(
            [*member.domains, *_hosts_among([member.institution, *listed])]
        ):
            self._declaring[domain].append(member.id)
        for domain in self._domains(member.addresses):
            self._addressed[domain].append(member.id)
        for institution in self._institutions_in(member.institution):
            self._employed.add(institution, member.id)
        for entry in member.collaborators:
            for institution in _listed_institutions(entry):
                self._collaborating.add(institution, member.id)

    def _colleagues_at(self, place: Institution | str) -> _Colleagues:
        colleagues = self._colleagues.get(place)
        if colleagues is None:
            self._colleagues[place] = colleagues = _Colleagues({}, {})
            groups = self._at_domain(place) if isinstance(place, str) else self._employed_at(place)
            for reviewers, evidence in groups:
                by_reviewer = colleagues.certain if evidence.is_certain else colleagues.suspected
                for reviewer in reviewers:
                    by_reviewer.setdefault(reviewer, evidence)
        return colleagues

    def _at_domain(self, domain: str) -> Iterator[tuple[Sequence[str], Evidence]]:
        declared = Evidence(True, f"shares the domain {domain} with an author")
        yield self._declaring.get(domain, ()), declared
        addressed = Evidence(False, f"has an address at {domain}, an author's domain")
        yield self._addressed.get(domain, ()), addressed

    def _employed_at(self, wanted: Institution) -> Iterator[tuple[Sequence[str], Evidence]]:
        shared = Evidence(True, f"shares the institution {wanted.text} with an author")
        for own, is_certain, reviewers in self._employed.find(wanted):
            if is_certain:
                yield reviewers, shared
            else:
                text = f"is at {own.text}, which may be the same as an author's {wanted.text}"
                yield reviewers, Evidence(False, text)
        for own, is_certain, reviewers in self._collaborating.find(wanted):
            text = f"lists {own.text} as a collaborator, and an author is at {wanted.text}"
            yield reviewers, Evidence(is_certain, text)

    def _institutions_in(self, cell: str) -> list[Institution]:
        if cell not in self._institutions:
            self._institutions[cell] = institutions_in(cell)
            if not self._institutions[cell] and cell.strip() and not _hosts_among([cell]):
                self._table.set_aside[PLACEHOLDERS].add(cell.strip()[:LONGEST])
        return self._institutions[cell]

    def _domains(self, cells: Iterable[str]) -> list[str]:
        """Returns the organisations' domains in some cells, without shared hosts such as Gmail."""
        domains = set()
        for cell in cells:
            is_one_address = cell.count("@") == 1 and " " not in cell and "," not in cell
            text = cell.partition("@")[2] if is_one_address else cell
            if text not in self._domains_by_text:
                self._domains_by_text[text] = list(self._read_domains(text))
            domains.update(self._domains_by_text[text])
        return sorted(domains)

    def _read_domains(self, text: str) -> Iterator[str]:
        for host in addresses.hosts_in(text):
            if addresses.is_shared_host(host):
                self._table.set_aside[SHARED_HOSTS].add(host)
            elif domain := addresses.organisation_domain(host):
                yield domain

    def _set_aside_the_committees_own(self, with_address: int) -> None:
        """Ignores any domain that most members have, such as the conference's own mail server."""
        for domain, members in list(self._addressed.items()):
            if _is_most(len(members), with_address):
                self._table.set_aside[COMMITTEE_HOSTS].add(domain)
                del self._addressed[domain]


def is_the_committees_own(address: str, committee: Collection[Member]) -> bool:
    """Returns whether most members have their address at the same domain as this one."""

    def domain(of: str) -> str | None:
        return addresses.organisation_domain(of.rpartition("@")[2])

    domains = [{*map(domain, member.addresses)} for member in committee if member.addresses]
    own = domain(address)
    return _is_most(sum(own in each for each in domains), len(domains))


def _is_most(members: int, of: int) -> bool:
    return members >= _FEWEST_FOR_MOST and 2 * members > of


def _hosts_among(cells: Iterable[str]) -> list[str]:
    """Returns the domains and URLs typed in place of a name. "St.Andrews" is neither."""
    words = (word for cell in cells if "." in cell for word in cell.replace(";", " ").split())
    return [word for word in words if word.islower() and addresses.hosts_in(word)]


def _places_after(author: str) -> list[str]:
    """Returns the place in "Tom Vale (Yew University)"."""
    return [remark for remark in split_remarks(author)[1] if _may_be_place(remark)]


def _may_be_place(remark: str) -> bool:
    """Returns False for an address, a footnote mark, or a note such as "corresponding author"."""
    return "@" not in remark and len(remark) > 2 and "author" not in remark.lower()


def _places_in(entry: str) -> list[str]:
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


def _listed_institutions(entry: str) -> list[Institution]:
    """Returns the institutions in an entry. What may be a person's name gets no short forms."""
    institutions = []
    for place in _places_in(entry):
        may_be_person = place == entry.partition(",")[0] and not phrase_of(place[:LONGEST]).has_kind
        for institution in institutions_in(place):
            if may_be_person:
                spelling = Spelling(institution.spelling.exact, institution.spelling.forms)
                institution = replace(institution, spelling=spelling)
            institutions.append(institution)
    return institutions
