"""Papers and committee members as the services hold them in memory.

Unlike database rows they are typed, and their fields are ten times as quick to read.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from peerage.shared.domain.statuses import ACTIVE, EARLY_REJECTED
from peerage.shared.errors import NotFoundError

CoupleIds = tuple[str, str]  # two reviewers, the lower id first
PairIds = tuple[str, str]  # a paper and a reviewer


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
    status: str = ACTIVE
    keywords: str = ""
    hidden_text: str | None = None  # the start of any invisible text in its PDF

    @property
    def is_closed(self) -> bool:
        """Whether the paper was rejected early, and so gets no new reviewers."""
        return self.status == EARLY_REJECTED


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
    collaborators: list[str]
    min_load: int | None
    max_load: int | None
    is_distinct: bool = False  # A chair has confirmed that this entry duplicates no other.
    senior_area_chair: str = ""  # an area chair's senior, as it was typed
    dropped_out: bool = False
    due: str = ""  # their extension, in ISO 8601

    @property
    def addresses(self) -> list[str]:
        return addresses_of(self.id, self.email, self.aliases)

    @property
    def label(self) -> str:
        """The member's name and id, for messages."""
        return self.id if self.id.startswith(self.name) else f"{self.name} ({self.id})"

    @property
    def limit(self) -> int | None:
        """Their own max_load, or 0 once they have dropped out."""
        return 0 if self.dropped_out else self.max_load


@dataclass(frozen=True)
class Participants:
    """A conference's active papers and its committee, each in the order of their ids."""

    papers: dict[str, Paper]
    committee: dict[str, Member]

    @cached_property
    def roles(self) -> dict[str, str]:
        return {member.id: member.role for member in self.committee.values()}

    def paper(self, name: str) -> Paper:
        if name not in self.papers:
            raise NotFoundError(f"No paper {name!r} takes part in the conference.")
        return self.papers[name]

    def member(self, name: str) -> Member:
        if name not in self.committee:
            raise NotFoundError(f"No reviewer {name!r} takes part in the conference.")
        return self.committee[name]


def by_paper(pairs: Iterable[PairIds]) -> dict[str, list[str]]:
    """Groups pairs by paper, with each paper's reviewers sorted."""
    reviewers = defaultdict(list)
    for paper, reviewer in pairs:
        reviewers[paper].append(reviewer)
    return {paper: sorted(own) for paper, own in reviewers.items()}


def load_contradiction(min_load: int | None, max_load: int | None) -> str | None:
    """Returns an error message if a reviewer's `min_load` is above their `max_load`."""
    if min_load is not None and max_load is not None and min_load > max_load:
        return f"`min_load` ({min_load}) is above `max_load` ({max_load})"
    return None


def addresses_of(reviewer: str, email: str, aliases: Iterable[str]) -> list[str]:
    """Returns a reviewer's e-mail addresses, the main address first.

    The reviewer's id is included if it is an address, as it often is on a platform.
    """
    return list(dict.fromkeys(name for name in (email, reviewer.lower(), *aliases) if "@" in name))
