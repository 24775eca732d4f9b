"""Papers and committee members as the services hold them.

Unlike database rows they are typed, and their fields are ten times as quick to read.
"""

from collections.abc import Iterable
from typing import NamedTuple


class Paper(NamedTuple):
    id: str
    title: str
    abstract: str
    authors: list[str]
    author_names: list[str]
    institutions: list[str]
    domains: list[str]
    subjects: list[str]
    track: str
    reviewers_needed: int | None
    pdf: str | None


class Member(NamedTuple):
    id: str
    person_id: str
    name: str
    email: str
    aliases: list[str]
    role: str
    groups: list[str]
    subjects: list[str]
    tracks: list[str]
    institution: str
    domains: list[str]
    region: str
    links: list[str]
    min_load: int | None
    max_load: int | None

    @property
    def addresses(self) -> list[str]:
        return addresses_of(self.id, self.email, self.aliases)


def addresses_of(reviewer: str, email: str, aliases: Iterable[str]) -> list[str]:
    """The main one first. Platforms often use an address as the id."""
    return list(dict.fromkeys(name for name in (email, reviewer.lower(), *aliases) if "@" in name))
