"""Puts the question behind a suspicion into words."""

from collections.abc import Iterable, Mapping

from peerage.shared.domain import addresses
from peerage.shared.domain.conflicts.evidence import Evidence, Question
from peerage.shared.domain.conflicts.identities import MENTIONED, Person, listed_authors
from peerage.shared.domain.people import Member, Paper
from peerage.shared.errors import listed, shown


def members_by_reference(committee: Iterable[Member]) -> dict[str, Member]:
    return {Person.of(member).reference: member for member in committee}


def of_question(
    question: Question, members: Mapping[str, Member], paper: Paper | None = None
) -> str:
    """Returns a question as a sentence. The `paper` lends its authors' names to their addresses."""
    kind, first, second = question
    if kind == "person":
        names = (
            {author.identifier: author.name for author in listed_authors(paper)} if paper else {}
        )
        one, other = (_person(each, members, names) for each in (first, second))
        return f"Is {one} the same person as {other}?"
    if first == second and kind == "institution":
        return f"Does everybody who gives “{first}” mean the same institution?"
    if first == second:
        return f"Does an address at {first} mean that its owner works there now?"
    match [addresses.hosts_in(each) == [each.lower()] for each in (first, second)]:
        case [True, True]:
            return f"Do {first} and {second} belong to one institution?"
        case [True, False]:
            return f"Is {first} a domain of {second}?"
        case [False, True]:
            return f"Is {second} a domain of {first}?"
    return f"Are “{first}” and “{second}” one institution?"


def of_example(evidence: Evidence, member: Member, paper: Paper) -> str:
    """Returns one pair's evidence, with the institutions on both sides as they were typed."""
    given = {"The member": [member.institution], "The paper": paper.institutions}
    places = [
        f" {who} gives {listed((shown(each, 120) for each in own), 3)}."
        for who, own in given.items()
        if any(own)
    ]
    return f"Paper {paper.id}: {evidence.sentence(member.label)}." + "".join(places)


def _person(reference: str, members: Mapping[str, Member], names: Mapping[str, str]) -> str:
    if reference.endswith(MENTIONED):
        return f"the co-author {reference.removesuffix(MENTIONED)}"
    if member := members.get(reference):
        return f"the member {member.label}"
    name = names.get(reference)
    return f"the author {name} <{reference}>" if name else f"the author {reference}"
