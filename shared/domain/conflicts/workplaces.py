"""Conflicts between people who work at the same place, by e-mail domain and by institution."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal

from peerage.shared.domain.conflicts import pairings, place_answers, place_cells, place_search
from peerage.shared.domain.conflicts.evidence import (
    Cause,
    Evidence,
    Ground,
    Question,
    member_trait,
    trait,
)
from peerage.shared.domain.conflicts.facts import Facts
from peerage.shared.domain.conflicts.identities import Person
from peerage.shared.domain.conflicts.place_cells import domains_in, names_in
from peerage.shared.domain.institutions.places import DOMAIN, NAME, Place, Reading
from peerage.shared.domain.names import fold
from peerage.shared.domain.people import Member, Paper

COMMITTEE_HOSTS = "domains at which most of the committee has an address"
_FEWEST_FOR_MOST = 3  # members

# How a member is tied to a place.
Tie = Literal["declared", "address", "listed"]


def post_member(facts: Facts, member: Member) -> None:
    """Posts where a member works, which their own papers then have too."""
    if not _gives_places(member):
        return
    addresses = member.addresses
    hosts = [*member.domains, *addresses]
    for kind, text in [(NAME, member.institution), *((DOMAIN, host) for host in hosts)]:
        facts.post(f"workplace {member_trait(member.id)}", (kind, text))
    for reading in _ties(facts, member):
        for handle in reading.place.handles:
            facts.post(f"member at {handle}", ())
    at = domains_in(facts, addresses)
    if addresses:
        for domain in ("", *(reading.place.label for reading in at)):
            facts.post("address domains", (domain,))
    names = names_in(facts, [member.institution])
    pairings.post(facts, names, domains_in(facts, member.domains) or at, [*addresses, member.id][0])
    for reading in names:
        facts.post_all(facts.shared(place_search.postings_of_member, reading))


def post_committee_hosts(facts: Facts) -> None:
    """Posts any domain that most members have, such as the conference's own mail server."""
    members_at = facts.find("address domains")
    for [domain], count in members_at.items():
        if domain and count >= _FEWEST_FOR_MOST and 2 * count > members_at["",]:
            facts.post(f"committee host {domain}", ())
            facts.set_aside(COMMITTEE_HOSTS, domain)


def post_paper(facts: Facts, paper: Paper, authors: Sequence[Person]) -> list[Place]:
    """Posts the places of a paper's authors, and returns them."""
    cells = [*paper.institutions]
    cells += [remark for name in paper.author_names for remark in place_cells.places_after(name)]
    names = names_in(facts, cells)
    domains = domains_in(facts, [*(a for a in paper.authors if "@" in a), *paper.domains])
    pairings.post(facts, names, domains, [*paper.authors, paper.id][0])
    found = [*names, *domains]
    for author in authors:
        if author.member:
            found += _workplaces_of(facts, author)
        elif "@" in author.identifier and domains_in(facts, [author.identifier]):
            facts.post(f"workplace {author.trait}", (DOMAIN, author.identifier))
        else:
            for cell in cells:
                facts.post(f"workplace {author.trait}", (NAME, cell))
    for reading in found:
        facts.post_all(facts.shared(place_search.postings_of_paper, reading))
    return [reading.place for reading in found]


@lru_cache(maxsize=2**15)
def trait_of(place: Place) -> str:
    """Returns the trait of the papers that have an author at a place."""
    return trait("|".join(place))


def of_member(facts: Facts, member: Member) -> Iterator[Cause]:
    """Yields a member's conflicts with the places where they work, or have listed as a whole."""
    for reading, tie in _ties(facts, member).items() if _gives_places(member) else ():
        for conflict in facts.shared(_conflicts_at, reading, tie):
            yield Cause(member.id, *conflict)


def _gives_places(member: Member) -> bool:
    return bool(member.institution or member.domains or member.collaborators or member.addresses)


def _ties(facts: Facts, member: Member) -> dict[Reading, Tie]:
    listed = [text for entry in member.collaborators for text in place_cells.places_listed(entry)]
    declared = domains_in(facts, [*member.domains, *place_cells.hosts_among(listed)])
    ties: dict[Reading, Tie] = {
        reading: "listed"
        for entry in member.collaborators
        for reading in place_cells.institutions_listed(entry, facts.directory)
    }
    ties |= dict.fromkeys(domains_in(facts, member.addresses), "address")
    ties |= dict.fromkeys([*names_in(facts, [member.institution]), *declared], "declared")
    return ties


def of_confirmed_self(facts: Facts, member: str, author: Person) -> Iterator[Cause]:
    """Yields a member's conflicts with the place that they gave as this author.

    Of several places on a paper, any may be a co-author's, so those give only suspicions.
    """
    is_own = len(facts.find(f"workplace {author.trait}")) == 1
    for reading in _workplaces_of(facts, author):
        for place_trait, evidence in facts.shared(_conflicts_at, reading, "declared"):
            text = f"wrote a submission that gives {reading.place.label}, like one of its authors"
            doubtful = evidence._replace(text=text, is_certain=False)
            yield Cause(member, place_trait, evidence if is_own else doubtful)


def of_likely_self(facts: Facts, member: str, author: Person, doubt: Question) -> Iterator[Cause]:
    """Yields the suspicions that follow if a member is this author, who has another place."""
    for reading in _workplaces_of(facts, author):
        for place, is_certain in facts.shared(place_search.matches, reading).items():
            if is_certain:
                text = f"may be {author.label}, who is at {place.label} like one of its authors"
                yield Cause(member, trait_of(place), Evidence(Ground.WORKPLACE, text, False, doubt))


def _conflicts_at(facts: Facts, own: Reading, tie: Tie) -> list[tuple[str, Evidence]]:
    """Returns the traits that a tie to a place conflicts with, each with the evidence."""
    label, address_doubt = own.place.label, None
    if tie == "address":  # It may be an old one, unless the chair has said how to take it.
        answers = facts.find(f"address answer {label}")
        if ("",) in answers or (not answers and facts.find(f"committee host {label}")):
            return []
        address_doubt = None if answers else Question("domain", label, label)
    conflicts = []
    for other, is_same in facts.shared(place_search.matches, own).items():
        question = address_doubt if is_same else place_answers.question(facts, own.place, other)
        if _is_denied(facts, own.place, other):
            continue
        if question and not is_same:
            # Out of its affiliation, a name may be read as another place. Its answer still holds.
            answers = facts.find(f"answered {fold(question.first)} | {fold(question.second)}")
            if ("same",) in answers:
                is_same, question = True, address_doubt
            elif answers:
                continue
        text = _sentence(own.place, other, tie, is_same)
        conflicts.append(
            (trait_of(other), Evidence(Ground.WORKPLACE, text, not question, question))
        )
    return conflicts


def _is_denied(facts: Facts, own: Place, other: Place) -> bool:
    """Returns whether the chair has said that people who give this one name are not colleagues."""
    is_one_name = own.kind != DOMAIN and own.exact == other.exact
    return is_one_name and ("",) in facts.find(f"name answer {own.exact}")


def _sentence(own: Place, other: Place, tie: Tie, is_same: bool) -> str:
    if tie == "listed":
        return f"lists {own.label} as a collaborator, and an author is at {other.label}"
    start = f"has an address at {own.label}" if tie == "address" else f"is at {own.label}"
    if not is_same:
        return f"{start}, which may be the same as an author's {other.label}"
    if own.kind == other.kind == DOMAIN and own.label == other.label:
        shared = f"shares the domain {own.label} with an author"
        return f"{start}, an author's domain" if tie == "address" else shared
    if DOMAIN in (own.kind, other.kind):
        return f"{start}, which is the same as an author's {other.label}"
    return f"shares the institution {other.label} with an author"


def _workplaces_of(facts: Facts, person: Person) -> list[Reading]:
    posted = sorted(facts.find(f"workplace {person.trait}"))
    names = names_in(facts, [text for kind, text in posted if kind == NAME])
    return names + domains_in(facts, [text for kind, text in posted if kind == DOMAIN])
