"""Finds members in DBLP's dump: by their link, or by a name that nobody else there has."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from peerage.services.ingest.readers import dblp_dump
from peerage.services.ingest.readers.dblp_dump import Author, Progress, plain_name
from peerage.shared.domain.duplicates import place_keys
from peerage.shared.domain.names import spelling_of
from peerage.shared.domain.people import Member

_MOST_NAMESAKES = 10  # that are offered for one member


@dataclass
class Found:
    authors: dict[str, Author] = field(default_factory=dict)  # by pid
    publications: dict[str, list[dict[str, Any]]] = field(default_factory=dict)  # by pid
    # These two are by member: the one person of that name, or those whom the member may be.
    sure: dict[str, str] = field(default_factory=dict)
    namesakes: dict[str, list[str]] = field(default_factory=dict)


def search(
    dump: Path, pids: Collection[str], members: Collection[Member], progress: Progress
) -> Found:
    """Looks up some pages by their ids and some members by name, reading the dump twice."""
    found, bearers = Found(), defaultdict(list)
    persons = Counter(key for key, _ in {(_key(each.name), each.person_id) for each in members})
    for author in dblp_dump.authors(dump, lambda share: progress(share / 2)):
        if author.pid in pids:
            found.authors[author.pid] = author
        for key in {_key(plain_name(name)) for name in author.names} if members else ():
            if key and key in persons:
                bearers[key].append(author)
    for member in members:
        own = bearers.get(key := _key(member.name), [])
        if len(own) == persons[key] == 1 and _may_be_taken_for(own[0], member):
            found.sure[member.id] = own[0].pid
        elif own:
            own = _likeliest(own, member)
            found.namesakes[member.id] = [author.pid for author in own]
        found.authors |= {author.pid: author for author in own}
    found.publications = _publications_of(
        found.authors, dump, lambda share: progress(0.5 + share / 2)
    )
    return found


def _key(name: str) -> str:
    return spelling_of(name).exact


def _likeliest(namesakes: Iterable[Author], member: Member) -> list[Author]:
    """Returns the first few of a member's namesakes, those at the member's institution first."""
    people = (author for author in namesakes if not author.is_mixed)
    in_order = sorted(people, key=lambda author: (not _is_colleague(author, member), author.pid))
    return in_order[:_MOST_NAMESAKES]


def _may_be_taken_for(author: Author, member: Member) -> bool:
    """Returns whether nothing speaks against the only bearer of a member's name."""
    is_elsewhere = author.affiliations and member.institution and not _is_colleague(author, member)
    return not (author.is_mixed or is_elsewhere)


def _is_colleague(author: Author, member: Member) -> bool:
    places = place_keys(member.institution)
    return any(not places.isdisjoint(place_keys(each)) for each in author.affiliations)


def _publications_of(
    authors: Mapping[str, Author], dump: Path, progress: Progress
) -> dict[str, list[dict[str, Any]]]:
    pid_of = {name: pid for pid, author in authors.items() for name in author.names}
    found: dict[str, list[dict[str, Any]]] = {pid: [] for pid in authors}
    for name, publication in dblp_dump.publications(dump, pid_of, progress) if pid_of else ():
        found[pid_of[name]].append(publication)
    return found
