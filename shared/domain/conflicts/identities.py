"""Who a name or an address refers to, among the authors and the committee.

An address, a profile id or a chair's answer makes an identity certain. A name alone never does.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from peerage.shared.domain.conflicts.authors import identifier_key, identifiers_of, is_identifier
from peerage.shared.domain.conflicts.evidence import Question, member_trait, trait
from peerage.shared.domain.conflicts.facts import Facts
from peerage.shared.domain.conflicts.name_lists import split_names
from peerage.shared.domain.names import fold, name_in_identifier, spelling_of
from peerage.shared.domain.people import Member, Paper
from peerage.shared.domain.spellings import Spelling

COMMON_NAMES = "names that too many committee members share"
# In a question, this follows a name from an archive or a list of collaborators. The answer then
# says nothing of a member or an author who has that name.
MENTIONED = " (co-author)"

_TOO_MANY_NAMESAKES = 4  # members
_LONGEST_REMARK = 80  # characters
_WITH_REMARK = re.compile(r" \((at .+|no address)\)$")


class Person(NamedTuple):
    """An author or a committee member."""

    name: str
    identifier: str  # an address or a profile id, if any is known
    member: str = ""
    remark: str = ""  # what tells an author without an address from namesakes: the paper's places

    @classmethod
    def of(cls, member: Member) -> "Person":
        return cls(member.name, [*identifiers_of(member), ""][0], member.id)

    @property
    def trait(self) -> str:
        """The trait of the papers that this person wrote."""
        if self.member:
            return member_trait(self.member)
        return trait(f"{self.name} <{self.identifier}> {self.remark}")

    @property
    def label(self) -> str:
        return self.name or self.identifier or self.member

    @property
    def reference(self) -> str:
        """What a question calls this person."""
        return self.identifier or self.member or f"{self.name} ({self.remark})"

    @property
    def handles(self) -> list[str]:
        """The keys of all that an answer may call this person."""
        return [handle_of(text) for text in {self.name, self.member, self.reference} if text]


# Each person who may be meant, with the question that would settle it, or None if it is certain.
Matches = list[tuple[Person, Question | None]]


def post_answer(facts: Facts, one: str, other: str, is_same: bool) -> None:
    if not other.endswith(MENTIONED):
        scope = MENTIONED if one.endswith(MENTIONED) else ""
        key = f"person answer {handle_of(one.removesuffix(MENTIONED))}"
        facts.post(key, (other, "same" if is_same else "", scope))


def post_member(facts: Facts, member: Member) -> None:
    person = Person.of(member)
    for text in filter(None, (member.id, member.name, member.email, *member.aliases)):
        # Authors should be addresses, but OpenReview gives profile ids, and chairs type names.
        facts.post(f"listed as {identifier_key(text)}", person)
        facts.post(f"member {handle_of(text)}", person)
    facts.post(f"entries {member.person_id}", person)
    facts.post(f"person {member.id}", (member.person_id,))
    _post_name(facts, person)


def post_authors(facts: Facts, paper: Paper) -> list[Person]:
    """Posts a paper's authors, and returns them. Those who surely are members come as members."""
    members = _found(facts, (f"listed as {identifier_key(text)}" for text in paper.authors))
    known = {identifier_key(text) for member in members for text in member[:2]}
    authors = [
        a for a in listed_authors(paper) if not known >= {identifier_key(t) for t in a[:2] if t}
    ]
    for author in authors:
        for handle in author.handles:
            facts.post(f"author {handle}", author)
            answers = facts.find(f"person answer {handle}")
            same = [other for other, is_same, scope in answers if is_same and not scope]
            members |= _found(facts, (f"member {handle_of(other)}" for other in same))
        _post_name(facts, author)
    for member in list(members):
        members |= other_entries(facts, member.member)
    everyone = [*sorted(members), *authors]
    for person in everyone:
        facts.post(f"papers {person.trait}", (paper.id,))
        facts.post(f"authors {paper.id}", person)
    return everyone


def other_entries(facts: Facts, member: str) -> set[Person]:
    """Returns the same person's other entries on the committee, as in a second role."""
    entries = _found(facts, (f"entries {person}" for [person] in facts.find(f"person {member}")))
    return {entry for entry in entries if entry.member != member}


def is_known(facts: Facts, text: str) -> bool:
    """Returns whether a side of an answer may be an author or a member, or is about a co-author."""
    is_spelled_so = any(_by_name(facts, text, spelling_of(text)))
    return text.endswith(MENTIONED) or is_spelled_so or bool(_called(facts, text))


def papers_of(facts: Facts, person: Person) -> list[str]:
    return sorted(paper for [paper] in facts.find(f"papers {person.trait}"))


def authors_of(facts: Facts, paper: str) -> list[Person]:
    return sorted(_found(facts, [f"authors {paper}"]))


def namesakes(facts: Facts, name: str) -> set[Person]:
    """Returns the authors and members who have exactly this full name."""
    if not (exact := spelling_of(name).exact):
        return set()
    return _found(facts, [f"author {exact}", f"member {exact}"])


def who_may_be(facts: Facts, person: Person) -> Matches:
    """Returns the authors and members whom an author or a member may be."""
    found = dict.fromkeys(_by_name(facts, person.name, spelling_of(person.name)), False)
    if person.member:  # However common the name is, nobody should review their own paper.
        found |= dict.fromkeys(namesakes(facts, person.name), False)
    if person.identifier:
        found |= dict.fromkeys(_called(facts, person.identifier), True)
    return _with_answers(facts, found, person.handles, person.reference)


def who_is_mentioned(facts: Facts, text: str) -> Matches:
    """Returns the authors and members whom a co-author or a listed collaborator may be."""
    spelling = spelling_of(text if "@" not in text else "")
    found = dict.fromkeys(_by_name(facts, text, spelling), False)
    if is_identifier(text):
        found |= dict.fromkeys(_called(facts, text), True)
    return _with_answers(facts, found, [spelling.exact or handle_of(text)], text + MENTIONED)


def _with_answers(
    facts: Facts, found: dict[Person, bool], handles: Iterable[str], reference: str
) -> Matches:
    """Applies the chair's answers about somebody, and asks about the matches that stay open."""
    for handle in handles:
        for other, is_same, scope in facts.find(f"person answer {handle}"):
            for person in _called(facts, other) if reference.endswith(scope) else ():
                if is_same:
                    found[person] = True
                elif not found.get(person):
                    found.pop(person, None)
    return [
        (person, None if is_certain else Question("person", reference, person.reference))
        for person, is_certain in sorted(found.items())
    ]


def listed_authors(paper: Paper) -> list[Person]:
    """Pairs a paper's names with its addresses, as far as they can be told to belong together."""
    identifiers = [author for author in paper.authors if is_identifier(author)]
    names = split_names(paper.author_names)
    names += split_names([author for author in paper.authors if not is_identifier(author)])
    if len(names) == len(identifiers):
        return list(map(Person, names, identifiers))
    unpaired = {handle_of(name): name for name in names}
    spelled = list(map(name_in_identifier, identifiers))
    paired = [unpaired.pop(handle_of(name), name) for name in spelled]
    places = " ".join("; ".join(sorted(paper.institutions)).split())[:_LONGEST_REMARK].strip()
    remark = f"at {places}" if places else "no address"
    others = [Person(name, "", remark=remark) for name in unpaired.values()]
    return [*map(Person, paired, identifiers), *others]


def _post_name(facts: Facts, person: Person) -> None:
    """Posts a person under their name's keys, but an author under none that is too common."""
    spelling = spelling_of(person.name)
    for kind, keys in (("name", spelling.forms), ("short", spelling.shortenings)):
        for key in keys:
            if person.member:
                facts.post(f"bearers {key}", (person.reference,))
            if person.member or not _is_common(facts, key):
                facts.post(f"{kind} {key}", person)
            elif kind == "name":
                facts.set_aside(COMMON_NAMES, person.name)


def _by_name(facts: Facts, name: str, spelling: Spelling) -> list[Person]:
    """Returns the people whose name may be this one. A shared abbreviation is not enough."""
    found: list[Person] = []
    for form in spelling.forms:
        if bearers := [*facts.find(f"name {form}"), *facts.find(f"short {form}")]:
            if _is_common(facts, form):
                facts.set_aside(COMMON_NAMES, name)
            else:
                found += map(Person._make, bearers)
    for shortening in spelling.shortenings:
        if (in_full := facts.find(f"name {shortening}")) and not _is_common(facts, shortening):
            found += map(Person._make, in_full)
    return found


def _is_common(facts: Facts, key: str) -> bool:
    return len(facts.find(f"bearers {key}")) >= _TOO_MANY_NAMESAKES


def _called(facts: Facts, text: str) -> set[Person]:
    return _found(facts, [f"author {handle_of(text)}", f"member {handle_of(text)}"])


def _found(facts: Facts, keys: Iterable[str]) -> set[Person]:
    return {Person._make(value) for key in keys for value in facts.find(key)}


@lru_cache(maxsize=2**17)
def handle_of(text: str) -> str:
    """Returns a key that is equal for the ways to write one address, id or full name."""
    if _WITH_REMARK.search(text):
        return fold(text)
    return identifier_key(text) if is_identifier(text) else spelling_of(text).exact or fold(text)
