"""Conflicts between people: a paper's authors, their co-authors, and listed collaborators."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from peerage.shared.domain.conflicts.authors import all_authors, identifier_key, identifiers_of
from peerage.shared.domain.conflicts.evidence import Clearances, Evidence, EvidenceTable, is_cleared
from peerage.shared.domain.conflicts.name_lists import split_names
from peerage.shared.domain.conflicts.people_index import Matches, PeopleIndex
from peerage.shared.domain.names import name_in_identifier
from peerage.shared.domain.people import Member, Paper
from peerage.shared.errors import shown

COMMON_NAMES = "names that too many committee members share"

_AROUND_AN_ADDRESS = re.compile(r"[\s<>(),;]+")
# What people write around a collaborator's name: "my PhD student Ada Quill 2019-2023".
_RELATION_OR_YEARS = re.compile(
    r"^(?:[\w.'-]+ ){0,3}?(?:students?|advis[eo]r|supervisor|colleague|co-?author|postdoc) +"
    r"|(?:\b(?:since|until|from|in) )?\b(?:19|20)\d\d\b(?: ?[-–] ?(?:\d+|now|present)?)?",
    re.IGNORECASE,
)
_IS_AUTHOR = Evidence(True, "is an author")


class Authorship(NamedTuple):
    """A recent publication in a reviewer's archive."""

    reviewer: str
    key: str  # equal in all the archives that have the publication
    title: str
    year: int
    authors: list[str]


class Collaborations:
    """Finds the conflicts that follow from who wrote with whom. Call `find_authors` first."""

    def __init__(
        self,
        papers: Collection[Paper],
        committee: Mapping[str, Member],
        on_committee: Mapping[str, Sequence[Member]],
        persons: Mapping[str, str],
        table: EvidenceTable,
    ) -> None:
        """`persons` labels each member. Members who are likely one person share a label."""
        self._table, self._committee, self._on_committee = table, committee, on_committee
        self._authors = {paper.id: all_authors(paper, on_committee[paper.id]) for paper in papers}
        common_names = table.set_aside[COMMON_NAMES]
        self._people = PeopleIndex(self._authors, committee.values(), persons, common_names)
        # By member: the papers that have one of their addresses, and the papers with only their
        # name.
        self._own_papers: defaultdict[str, list[str]] = defaultdict(list)
        self._likely_papers: defaultdict[str, list[str]] = defaultdict(list)

    def find_authors(self, cleared: Clearances) -> None:
        """Finds the members who wrote a paper, or may have written it."""
        for paper, members in self._on_committee.items():
            for member in members:
                self._own_papers[member.id].append(paper)
                self._table.add(paper, [member.id], _IS_AUTHOR)
            for name in self._names_of_others(paper):
                for reviewer, is_certain in _members_among(self._people.find(name)):
                    text = f"may be its author {name}, though no address of theirs is on the paper"
                    evidence = Evidence(False, text, is_of_authorship=True)
                    self._table.add(paper, [reviewer], evidence)
                    if is_certain and not is_cleared(cleared, (paper, reviewer), evidence):
                        self._likely_papers[reviewer].append(paper)

    def find_listed(self) -> None:
        """Finds the conflicts that members' lists of collaborators imply, in both directions."""
        for member in self._committee.values():
            for entry in member.collaborators:
                for text in people_in(entry):
                    self._add_listed(member.id, text)

    def find_co_submitters(self) -> None:
        """Puts members who wrote a submission in conflict with their co-authors' submissions."""
        for reviewer, papers in self._own_papers.items():
            for paper in papers:
                for text in self._texts_of(paper):
                    matches = self._people.find(text)
                    self._add_coauthor(reviewer, text, matches, f"submission {paper} together")
        for reviewer, papers in self._likely_papers.items():
            for paper in papers:
                for text in self._texts_of(paper):
                    self._add_likely_co_submitter(reviewer, text, paper)

    def find_coauthors(self, authorships: Sequence[Authorship]) -> None:
        """Finds the members who published with an author, from either person's archive."""
        owners = defaultdict(list)
        for authorship in authorships:
            owners[authorship.key].append(authorship.reviewer)
        # Of several publications with the same co-author, the latest is enough evidence.
        seen = {reviewer: {member.name} for reviewer, member in self._committee.items()}
        for reviewer, key, title, year, authors in authorships:
            work = f"{shown(title) if title else 'a publication'} together in {year}"
            names = seen.setdefault(reviewer, set())
            for name in split_names(authors):
                if name not in names and (matches := self._people.find(name)):
                    names.add(name)
                    self._add_coauthor(reviewer, name, matches, work)
                    if reviewer in self._own_papers:
                        self._add_authors_coauthors(reviewer, _members_among(matches), name, work)
            if len(owners[key]) > 1 and reviewer in self._own_papers:
                members = [(owner, True) for owner in owners[key]]
                self._add_authors_coauthors(reviewer, members, "", work)

    def _add_listed(self, reviewer: str, collaborator: str) -> None:
        matches = self._people.find(collaborator)
        for author, is_certain in matches:
            if is_certain:
                text = f"lists its author {author.name} as a collaborator"
            else:
                text = f"lists the collaborator {collaborator}, who may be its author {author.name}"
            self._table.add_papers(author.papers, reviewer, Evidence(is_certain, text))
        listing = f"whom its author {self._name_of(reviewer)} lists as a collaborator"
        for other, is_certain in _members_among(matches):
            text = f"is somebody {listing}" if is_certain else f"may be {collaborator}, {listing}"
            papers = self._own_papers.get(reviewer, ())
            self._table.add_papers(papers, other, Evidence(is_certain, text))

    def _add_coauthor(self, reviewer: str, coauthor: str, matches: Matches, work: str) -> None:
        """Puts a member in conflict with the papers of a co-author with whom they wrote `work`."""
        for author, is_certain in _unless_own(matches, reviewer):
            if not author.papers or self._table.is_settled(author.papers, reviewer):
                continue
            if is_certain:
                text = f"and {author.name} wrote {work}"
            elif author.name == coauthor:
                text = f"and {coauthor} wrote {work}, and one of its authors has that name"
            else:
                text = f"and {coauthor}, who may be its author {author.name}, wrote {work}"
            self._table.add_papers(author.papers, reviewer, Evidence(is_certain, text))

    def _add_likely_co_submitter(self, reviewer: str, coauthor: str, submission: str) -> None:
        for author, is_certain in _unless_own(self._people.find(coauthor), reviewer):
            if is_certain:
                text = f"may have written submission {submission} with its author {author.name}"
                self._table.add_papers(author.papers, reviewer, Evidence(False, text))

    def _add_authors_coauthors(
        self, author: str, members: Iterable[tuple[str, bool]], name: str, work: str
    ) -> None:
        """Puts the members who co-wrote `work` as `name` in conflict with an author's papers."""
        for member, is_certain in members:
            if self._table.is_settled(self._own_papers[author], member):
                continue
            if is_certain:
                text = f"and {self._name_of(author)} wrote {work}"
            else:
                text = f"may be {name}; they and its author {self._name_of(author)} wrote {work}"
            self._table.add_papers(self._own_papers[author], member, Evidence(is_certain, text))

    def _name_of(self, member: str) -> str:
        return self._committee[member].name or member

    def _texts_of(self, paper: str) -> list[str]:
        """Returns the identifiers and the names of a paper's authors."""
        authors = self._authors[paper]
        return [text for author in authors for text in (*author.identifiers, author.name) if text]

    def _names_of_others(self, paper: str) -> list[str]:
        """Returns the names of the authors who are not known to be members."""
        members = self._on_committee[paper]
        known = {identifier_key(text) for m in members for text in (m.name, *identifiers_of(m))}
        known.discard("")
        names: list[str] = []
        for identifiers, name in self._authors[paper]:
            if not known or known.isdisjoint(map(identifier_key, (name, *identifiers))):
                names += [name] if name else map(name_in_identifier, identifiers)
        return names


def _unless_own(matches: Matches, reviewer: str) -> Matches:
    """Returns no matches if the name is the reviewer's own, which is on everything they wrote."""
    for entry, _ in matches:
        if reviewer in entry.members:
            return ()
    return matches


def _members_among(matches: Matches) -> list[tuple[str, bool]]:
    return [(member, is_certain) for entry, is_certain in matches for member in entry.members]


def people_in(entry: str) -> list[str]:
    """Returns the addresses and the names in an entry of a list of collaborators."""
    entry = entry.rpartition(": ")[2]  # as in "Advisor: Ada Quill"
    addresses = [word for word in _AROUND_AN_ADDRESS.split(entry) if "@" in word[1:]]
    names = " ".join(word for word in entry.split(" ") if "@" not in word)
    return addresses + split_names([_RELATION_OR_YEARS.sub("", names).strip()])
