"""What a site held at one moment, as far as a push depends on it."""

from collections.abc import Iterator
from typing import NamedTuple

from pydantic import BaseModel

from peerage.services.ingest.platforms.decisions import is_early
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.people import PairIds


class Seat(NamedTuple):
    paper: str  # or the area chair, where a platform gives its seniors those
    person: str
    role: str

    def __str__(self) -> str:
        role = "" if self.role == "reviewer" else f" as {self.role.replace('_', ' ')}"
        return f"{self.person}{role} on {self.paper}"


class SiteState(BaseModel):
    papers: dict[str, str] = {}  # those that take part, with a digest of who wrote them
    committee: set[str] = set()
    conflicts: set[PairIds] = set()
    seats: set[Seat] = set()
    begun: set[PairIds] = set()  # the reviews that are written, if only as a draft
    reviews: set[tuple[str, str, str]] = set()  # the submitted ones: paper, writer and version
    decisions: dict[str, str] = {}
    rejected: set[str] = set()  # the papers whose decision is a rejection

    def changes_for_assignment(self, now: "SiteState", wanted: set[Seat]) -> Iterator[str]:
        """Yields what has changed since, but not the steps toward the `wanted` seats."""
        yield from self._changes_of_papers(now)
        yield from (f"{name} has left the committee" for name in self.committee - now.committee)
        yield from (f"{name} has joined the committee" for name in now.committee - self.committee)
        for paper, person in now.conflicts - self.conflicts:
            yield f"{person} is now in conflict with {paper}"
        yield from (f"{seat} was taken off" for seat in (self.seats - now.seats) & wanted)
        yield from (f"{seat} was put on" for seat in now.seats - self.seats - wanted)

    def changes_for_decisions(self, now: "SiteState", wanted: dict[str, str]) -> Iterator[str]:
        """Yields what has changed since, but not the steps toward the `wanted` decisions."""
        yield from self._changes_of_papers(now)
        for paper, writer in {review[:2] for review in self.reviews ^ now.reviews}:
            yield f"the review of {paper} by {writer} is new, changed or gone"
        for paper in now.papers:
            if (name := now.decisions.get(paper)) not in (
                self.decisions.get(paper),
                wanted.get(paper, ""),
            ):
                yield f"{paper} is now {name or 'undecided'}"

    def _changes_of_papers(self, now: "SiteState") -> Iterator[str]:
        for paper in self.papers.keys() | now.papers.keys():
            if paper not in now.papers:
                yield f"paper {paper} no longer takes part"
            elif paper not in self.papers:
                yield f"paper {paper} is new"
            elif self.papers[paper] != now.papers[paper]:
                yield f"paper {paper} has other authors"


class Origin(BaseModel, frozen=True):
    platform: str
    url: str
    venue: str = ""

    def __str__(self) -> str:
        return f"{self.venue} at {self.url}" if self.venue else self.url


class PullState(BaseModel):
    """What a folder remembers of its site. It holds no token."""

    origin: Origin
    snapshot: SiteState = SiteState()
    files: dict[str, str] = {}  # those that a pull wrote: a table's digest, or else a version
    declined: set[PairIds] = set()  # the seats that left the site without a push
    taken_off: set[Seat] = set()  # by a push, since the last pull
    early: set[str] = set()  # the papers that were rejected before the others were decided
    decided_here: set[str] = set()  # by a push of final decisions

    def early_rejections(self, now: SiteState) -> set[str]:
        """Returns the papers that count as rejected early, which lasts while they are rejected."""
        rejected = now.rejected & now.papers.keys()
        accepted = now.papers.keys() & now.decisions.keys() - rejected
        if is_early(len(now.papers.keys() - now.decisions.keys()), len(accepted)):
            return rejected - self.decided_here
        return rejected & self.early

    def declines(self, now: SiteState) -> set[PairIds]:
        """Returns the pairs that count as declined, now that the site is as it is."""
        gone = {
            seat[:2]
            for seat in self.snapshot.seats - now.seats - self.taken_off
            if seat.role != SENIOR
        }
        seated = {seat[:2] for seat in now.seats}
        # Withdrawing a paper takes its reviewers off, which says nothing of them.
        lost = {(paper, person) for paper, person in gone if paper in now.papers}
        return (self.declined | lost) - seated
