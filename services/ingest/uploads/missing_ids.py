"""Gives ids to the papers and members of a list that has none, so that a later import finds them.

A member's id is their address, or their name if they have no address of their own.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import chain, count
from typing import Any
from unicodedata import normalize

from peerage.shared.domain.addresses import is_address
from peerage.shared.domain.duplicates import place_keys
from peerage.shared.domain.fields import plain_address
from peerage.shared.domain.identity import are_different_names
from peerage.shared.domain.names import fold, spelling_of
from peerage.shared.errors import ValidationReport
from peerage.shared.notices import FileNotice, PeopleNotice
from peerage.shared.records.kinds import Entry

_WORDS_IN_AN_ID = 4
_ALIKE = 0.85  # the share of their letters that two spellings of a name have in common
_LONGEST_PART = 100  # characters of a name, an institution or a title in an id


def of_papers(rows: Iterable[Entry], report: ValidationReport) -> None:
    """Fills in ids from the papers' numbers, or else their titles, where a table has no ids."""
    for place, values in rows:
        if "id" in values:
            continue
        if "number" in values:
            values["id"] = values["number"].removesuffix(".0")
        elif words := re.findall(r"\w+", normalize("NFKC", values["title"]).casefold()):
            mark = hashlib.sha256(" ".join(words).encode()).hexdigest()[:6]
            values["id"] = f"{'-'.join(words[:_WORDS_IN_AN_ID])[:_LONGEST_PART]}-{mark}"
            report.tally(FileNotice.IDS_FROM_TITLES(file=place.file))


@dataclass(eq=False)
class _Person:
    name: str
    address: str
    institution: str
    id: str
    rows: list[Entry] = field(default_factory=list)

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "_Person":
        name, email, institution, own_id = (
            " ".join((values.get(each) or "").split())
            for each in ("name", "email", "institution", "id")
        )
        address = plain_address(email) if email.count("@") == 1 else ""
        return cls(name, address, institution, own_id)

    @property
    def name_key(self) -> str:
        return spelling_of(self.name).exact or fold(self.name)

    def is_colleague_of(self, other: "_Person") -> bool:
        """Returns whether both give the same institution, however they write it, or none."""
        own, theirs = self.institution, other.institution
        return fold(own) == fold(theirs) or not place_keys(own).isdisjoint(place_keys(theirs))

    def is_respelling_of(self, other: "_Person") -> bool:
        """Returns whether both are at one place, and their names differ by a letter or two."""
        names = SequenceMatcher(None, fold(self.name), fold(other.name))
        is_alike = names.quick_ratio() > _ALIKE and names.ratio() > _ALIKE
        return is_alike and bool(self.institution) and self.is_colleague_of(other)

    def may_be(self, known: "_Person") -> bool:
        """Returns whether no address tells this person from a known one of the same name."""
        return not (self.address and known.address) or known.id.startswith(known.name)


def of_members(
    rows: Sequence[Entry], known: Iterable[Mapping[str, Any]], report: ValidationReport
) -> None:
    """Fills in each missing id: that of the `known` member whom the row is, or else a new one."""
    if not (without_id := [row for row in rows if not row.values.get("id")]):
        return
    members = [_Person.of(values) for values in chain(known, (row.values for row in rows))]
    members = [member for member in members if member.id]
    plain_ids = {member.id for member in members if member.id != member.name}
    for _, values in without_id:  # A column such as "Reviewer" need not have names.
        if (name := values.get("name", "")) in plain_ids:
            values["id"] = values.pop("name")
        elif is_address(name) and not values.get("email"):
            values["email"] = values.pop("name")
    listed = _distinct(row for row in without_id if not row.values.get("id"))
    _recognise(listed, members)
    _give_new_ids(listed, {fold(member.id) for member in members})
    for person in listed:
        for place, values in person.rows:
            values["id"] = person.id
            if not person.id:
                report.fault(place, "name", "a member needs a name, an address or an id")
        if person.id and not person.address:
            report.note(PeopleNotice.WITHOUT_ADDRESS(person=person.id))


def _distinct(rows: Iterable[Entry]) -> list[_Person]:
    """Groups the rows that are about one person."""
    alike: defaultdict[object, list[_Person]] = defaultdict(list)
    for row in rows:
        person = _Person.of(row.values)
        others = alike[person.address or (person.name_key, fold(person.institution))]
        same = next((o for o in others if not are_different_names(o.name, person.name)), None)
        if same is None:
            others.append(same := person)
        same.rows.append(row)
    return list(chain.from_iterable(alike.values()))


def _recognise(listed: Sequence[_Person], members: Iterable[_Person]) -> None:
    """Gives known members their ids: by address, by name and institution, or by name alone."""
    by_address, by_name = defaultdict(list), defaultdict(list)
    for member in sorted(members, key=lambda member: (member.id != member.address, member.id)):
        by_address[member.address].append(member)
        by_name[member.name_key].append(member)
    taken: set[str] = set()

    def take(person: _Person, candidates: Iterable[_Person]) -> None:
        if not person.id and (free := [each.id for each in candidates if each.id not in taken]):
            person.id = free[0]
            taken.add(person.id)

    for person in filter(lambda person: person.address, listed):
        at_address = by_address[person.address]
        take(person, (m for m in at_address if not are_different_names(m.name, person.name)))
    namesakes = {p: [m for m in by_name[p.name_key] if p.may_be(m)] for p in listed if p.name}
    for person, own in namesakes.items():
        take(person, (m for m in own if person.is_colleague_of(m)))
    # In the same list again, another institution is a correction. In a new list, it is a namesake.
    is_same_list = 2 * len(taken) > len(listed)
    bearers = Counter(person.name_key for person in listed if not person.id)
    for person, own in namesakes.items():
        free = [member for member in own if member.id not in taken]
        if len(free) == bearers[person.name_key] == 1:
            is_placed = person.institution and free[0].institution
            take(person, free if is_same_list or not is_placed else ())
    gone = [m for m in by_address[""] if m.id not in taken and m.id.startswith(m.name)]
    for person in (person for person in listed if is_same_list and not person.id):
        take(person, (member for member in gone if person.is_respelling_of(member)))


def _give_new_ids(listed: Sequence[_Person], taken: set[str]) -> None:
    holders = Counter(person.address for person in listed)
    new = [person for person in listed if not person.id]
    for person in new:
        person.id = person.address if holders[person.address] == 1 else ""
    bearers = Counter(fold(person.name) for person in new if not person.id)
    for person in (person for person in new if not person.id and person.name):
        name = person.name[:_LONGEST_PART]
        if person.institution and (bearers[fold(person.name)] > 1 or fold(name) in taken):
            name += f" ({person.institution[:_LONGEST_PART]})"
        choices = chain([name], (f"{name} {number}" for number in count(2)))
        person.id = next(choice for choice in choices if fold(choice) not in taken)
        taken.add(fold(person.id))
