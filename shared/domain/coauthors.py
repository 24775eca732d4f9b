"""Conflicts that follow from having published together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from peerage.shared.domain.names import name_key
from peerage.shared.domain.people import Member, PairIds, Paper


class Authorship(NamedTuple):
    """A publication in a reviewer's archive."""

    reviewer: str
    person_id: str
    key: str  # equal in all the archives that have the publication
    coauthors: str  # as `names.searchable` writes them
    year: int


def find(
    papers: Iterable[Paper],
    on_committee: Mapping[str, Sequence[Member]],
    authorships: Sequence[Authorship],
) -> Iterator[tuple[PairIds, str]]:
    """Yields the pairs where a reviewer's publication names an author, or is in their archive.

    `on_committee` has each paper's authors who are members. The latest year comes last.
    """
    if not authorships:
        return
    papers_by_name, papers_by_person = defaultdict(set), defaultdict(set)
    for paper in papers:
        members = on_committee[paper.id]
        known = (name for m in members for name in (m.name, m.email, *m.aliases))
        names = (*paper.authors, *paper.author_names, *known)
        for key in filter(None, map(name_key, names)):
            papers_by_name[key].add(paper.id)
        for member in members:
            papers_by_person[member.person_id].add(paper.id)

    papers_by_publication: defaultdict[str, set[str]] = defaultdict(set)
    for authorship in authorships:
        papers_by_publication[authorship.key].update(papers_by_person.get(authorship.person_id, ()))
    for reviewer, _, key, coauthors, year in sorted(authorships, key=attrgetter("year")):
        named = (papers_by_name.get(name, ()) for name in coauthors.split("|"))
        for paper_id in papers_by_publication[key].union(*named):
            yield (paper_id, reviewer), f"published with an author in {year}"
