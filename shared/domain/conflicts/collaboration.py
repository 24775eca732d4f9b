"""Conflicts between people: a paper's authors, their co-authors, and listed collaborators."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from peerage.shared.domain.conflicts import identities
from peerage.shared.domain.conflicts.evidence import Cause, Evidence, Ground, Question
from peerage.shared.domain.conflicts.facts import Facts
from peerage.shared.domain.conflicts.identities import Matches, Person
from peerage.shared.domain.conflicts.name_lists import split_names
from peerage.shared.errors import shown

_AROUND_AN_ADDRESS = re.compile(r"[\s<>(),;]+")
# What people write around a collaborator's name: "my PhD student Ada Quill 2019-2023".
_RELATION_OR_YEARS = re.compile(
    r"^(?:[\w.'-]+ ){0,3}?(?:students?|advis[eo]r|supervisor|colleague|co-?author|postdoc) +"
    r"|(?:\b(?:since|until|from|in) )?\b(?:19|20)\d\d\b(?: ?[-–] ?(?:\d+|now|present)?)?",
    re.IGNORECASE,
)
_IS_AUTHOR = Evidence(Ground.AUTHOR, "is an author", is_certain=True)
_MOST_WORDS_OF_A_STOCK_TITLE = 3  # Many people have written a "Guest Editorial".
_MOST_AUTHORS_OF_A_RARE_NAME = 2

# One member's clearances, by paper.
Cleared = Mapping[str, Collection[str] | None]


class Authorship(NamedTuple):
    """A recent publication in a reviewer's archive."""

    reviewer: str
    key: str  # equal in all the archives that have the publication
    title: str
    year: int
    authors: list[str]


def as_author(facts: Facts, me: Person) -> Iterator[Cause]:
    """Yields a member's conflicts with the papers that they wrote, or may have written."""
    if identities.papers_of(facts, me):
        yield Cause(me.member, me.trait, _IS_AUTHOR)
    for author, question in facts.shared(identities.who_may_be, me):
        if not author.member:
            yield Cause(me.member, author.trait, _of_authorship(author, question))


def confirmed_selves(facts: Facts, me: Person) -> list[Person]:
    """Returns the authors who surely are a member, although the committee's entry differs."""
    matches = facts.shared(identities.who_may_be, me)
    return [person for person, doubt in matches if not (doubt or person.member)]


def likely_selves(facts: Facts, me: Person, cleared: Cleared) -> Iterator[tuple[Person, Question]]:
    """Yields the authors who are so likely to be a member that their own conflicts are suspected.

    They have the member's full name, which is rare here, and the chair has not cleared it.
    """
    bearers = identities.namesakes(facts, me.name)
    authors = {person for person in bearers if not person.member}
    members = {person.identifier for person in bearers - authors}
    if len(members) > 1 or len(authors) > _MOST_AUTHORS_OF_A_RARE_NAME:
        return
    for author, question in facts.shared(identities.who_may_be, me):
        if question and author in authors:
            evidence, papers = _of_authorship(author, question), identities.papers_of(facts, author)
            if not all(evidence.is_among(cleared.get(paper, ())) for paper in papers):
                yield author, question


def with_co_submitters(facts: Facts, me: Person, cleared: Cleared) -> Iterator[Cause]:
    """Yields a member's conflicts with the other submissions of their own submissions' authors."""
    selves = confirmed_selves(facts, me)
    for paper in sorted(
        {p for person in (me, *selves) for p in identities.papers_of(facts, person)}
    ):
        work = f"submission {paper} together"
        for coauthor, matches in _co_submitters(facts, paper, me):
            yield from _with_coauthor(facts, me, coauthor.label, matches, work, Ground.CO_SUBMITTER)
    for author, question in likely_selves(facts, me, cleared):
        for paper in identities.papers_of(facts, author):
            for coauthor, matches in _co_submitters(facts, paper, author):
                text = f"may have written submission {paper} with its author {coauthor.label}"
                evidence = Evidence(Ground.CO_SUBMITTER, text, False, question)
                for person, doubt in matches:
                    if not doubt or person.name == coauthor.name:
                        yield Cause(me.member, person.trait, evidence)


def with_collaborators(facts: Facts, me: Person, entries: Iterable[str]) -> Iterator[Cause]:
    """Yields the conflicts that a member's list of collaborators implies, in both directions."""
    listing = f"whom its author {me.label} lists as a collaborator"
    for name in (text for entry in entries for text in people_in(entry)):
        for person, question in facts.shared(identities.who_is_mentioned, name):
            if question:
                mine = f"lists the collaborator {name}, who may be its author {person.label}"
                theirs = f"may be {name}, {listing}"
            else:
                mine = f"lists its author {person.label} as a collaborator"
                theirs = f"is somebody {listing}"
            yield from _against(facts, me, person, Ground.COLLABORATOR, mine, question)
            yield from _against(facts, person, me, Ground.COLLABORATOR, theirs, question)


def with_coauthors(facts: Facts, me: Person, archive: Sequence[Authorship]) -> Iterator[Cause]:
    """Yields the conflicts that a member's recent publications imply, in both directions."""
    seen = {me.name}  # Of several publications with one co-author, the latest is evidence enough.
    for _, key, title, year, authors in sorted(archive, key=lambda each: (-each.year, each.key)):
        names = split_names(authors)
        new = [name for name in names if name not in seen]
        found = {name: facts.shared(identities.who_is_mentioned, name) for name in new}
        mentions = {name: matches for name, matches in found.items() if matches}
        seen.update(names)
        holders = facts.find(f"publication {key}")
        if len(holders) < 2 and not mentions:
            continue
        work = f"{shown(title) if title else 'a publication'} together in {year}"
        for name, matches in mentions.items():
            yield from _with_coauthor(facts, me, name, matches, work, Ground.COAUTHOR)
        others = {Person._make(holder) for holder in holders} - {me}
        for holder in _co_owners(facts, others, title, names) if others else ():
            yield from _with_coauthor(facts, me, "", [(holder, None)], work, Ground.COAUTHOR)


def people_in(entry: str) -> list[str]:
    """Returns the addresses and the names in an entry of a list of collaborators."""
    entry = entry.rpartition(": ")[2]  # as in "Advisor: Ada Quill"
    addresses = [word for word in _AROUND_AN_ADDRESS.split(entry) if "@" in word[1:]]
    names = " ".join(word for word in entry.split(" ") if "@" not in word)
    return addresses + split_names([_RELATION_OR_YEARS.sub("", names).strip()])


def _of_authorship(author: Person, question: Question | None) -> Evidence:
    text = f"may be its author {author.label}, though no address of theirs is on the paper"
    return Evidence(Ground.AUTHOR, text, False, question) if question else _IS_AUTHOR


def _co_submitters(facts: Facts, paper: str, me: Person) -> Iterator[tuple[Person, Matches]]:
    """Yields each of a paper's other authors, with the people whom that author may be."""
    for author in identities.authors_of(facts, paper):
        if author != me:
            matches = facts.shared(identities.who_may_be, author)
            if author.member:  # Their namesakes on the committee are known to be other people.
                matches = [(author, None), *(each for each in matches if not each[0].member)]
            yield author, matches


def _co_owners(
    facts: Facts, holders: Iterable[Person], title: str, names: list[str]
) -> list[Person]:
    """Returns the members whose archives have this very publication, and not just its title."""
    if not names or len(title.split()) > _MOST_WORDS_OF_A_STOCK_TITLE:
        return sorted(holders)
    named = {p for name in names for p, _ in facts.shared(identities.who_is_mentioned, name)}
    return sorted(named.intersection(holders))


def _with_coauthor(
    facts: Facts, me: Person, name: str, matches: Matches, work: str, ground: Ground
) -> Iterator[Cause]:
    """Yields the conflicts between a member and whoever wrote `work` with them as `name`."""
    if any(person.member == me.member for person, _ in matches):
        return  # The member's own name is on everything that they wrote.
    for person, question in matches:
        if not question:
            mine = f"and {person.label} wrote {work}"
            theirs = f"and {me.label} wrote {work}"
        else:
            mine = f"and {name}, who may be its author {person.label}, wrote {work}"
            theirs = f"may be {name}; they and its author {me.label} wrote {work}"
        if question and person.name == name:
            mine = f"and {name} wrote {work}, and one of its authors has that name"
        yield from _against(facts, me, person, ground, mine, question)
        if ground == Ground.COAUTHOR:
            yield from _against(facts, person, me, ground, theirs, question)


def _against(
    facts: Facts,
    reviewer: Person,
    author: Person,
    ground: Ground,
    text: str,
    question: Question | None,
) -> list[Cause]:
    """Returns the conflict of a reviewer with an author's papers, if there are such papers."""
    if not reviewer.member or (author.member and not identities.papers_of(facts, author)):
        return []
    return [Cause(reviewer.member, author.trait, Evidence(ground, text, not question, question))]
