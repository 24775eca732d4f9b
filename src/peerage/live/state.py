"""The state of a site at a pull, and what a pulled folder remembers between pulls."""

from collections.abc import Iterator
from typing import NamedTuple

from pydantic import BaseModel, Field

from peerage.services.ingest.platforms.decisions import is_early
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.people import PairIds


class Seat(NamedTuple):
    paper: str  # or an area chair, where a platform assigns senior area chairs to area chairs
    person: str
    role: str

    def __str__(self) -> str:
        role = "" if self.role == "reviewer" else f" as {self.role.replace('_', ' ')}"
        return f"{self.person}{role} on {self.paper}"


class SiteState(BaseModel):
    papers: dict[str, str] = {}  # active papers, each with a digest of its authors
    committee: set[str] = set()
    conflicts: set[PairIds] = set()
    seats: set[Seat] = set()
    deployed: set[Seat] = set()  # the seats of the proposal in force, even if removed since
    # The seats that the site lists but gives no access for, or the other way round.
    half_made: set[Seat] = Field(set(), exclude=True)
    begun: set[PairIds] = set()  # reviews that are submitted or in draft
    reviews: set[tuple[str, str, str]] = set()  # submitted reviews: paper, reviewer, version
    decisions: dict[str, str] = {}
    rejected: set[str] = set()  # the papers whose decision is a rejection

    def lost_seats(self, now: "SiteState") -> set[Seat]:
        """Returns the seats taken off one by one up to `now`, and not by undeploying a proposal."""
        newly_deployed, undeployed = now.deployed - self.deployed, self.deployed - now.deployed
        return (self.seats | newly_deployed) - undeployed - now.seats

    def changes_for_assignment(self, now: "SiteState", wanted: set[Seat]) -> Iterator[str]:
        """Describes the changes up to `now`, except those that lead toward the `wanted` seats."""
        yield from self._changes_of_papers(now)
        yield from (f"{name} has left the committee" for name in self.committee - now.committee)
        yield from (f"{name} has joined the committee" for name in now.committee - self.committee)
        for paper, person in now.conflicts - self.conflicts:
            yield f"{person} is now in conflict with paper {paper}"
        yield from (f"{seat} was taken off" for seat in self.lost_seats(now) & wanted)
        yield from (f"{seat} was added" for seat in now.seats - self.seats - wanted)

    def changes_for_decisions(self, now: "SiteState", wanted: dict[str, str]) -> Iterator[str]:
        """Describes the changes up to `now`, except those that make the `wanted` decisions."""
        yield from self._changes_of_papers(now)
        for paper, writer in {review[:2] for review in self.reviews ^ now.reviews}:
            yield f"the review of paper {paper} by {writer} was added, changed or deleted"
        for paper in now.papers:
            name = now.decisions.get(paper)
            if name not in (self.decisions.get(paper), wanted.get(paper, "")):
                yield f"paper {paper} is now {name or 'undecided'}"

    def _changes_of_papers(self, now: "SiteState") -> Iterator[str]:
        for paper in self.papers.keys() | now.papers.keys():
            if paper not in now.papers:
                yield f"paper {paper} no longer takes part"
            elif paper not in self.papers:
                yield f"paper {paper} is new"
            elif self.papers[paper] != now.papers[paper]:
                yield f"paper {paper} has different authors"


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
    files: dict[str, str] = {}  # pulled files: a table's digest, or a PDF's or archive's version
    declined: set[PairIds] = set()  # seats removed on the site, not by a push
    taken_off: set[Seat] = set()  # seats that a push has removed since the last pull
    early: set[str] = set()  # the papers that were rejected before the others were decided
    decided_here: set[str] = set()  # papers that a push gave a final decision
    sent: dict[str, set[str]] = {}  # by paper: the decisions of pushes that the site may have

    def made_on_site(self, now: SiteState) -> dict[str, str]:
        """Returns the site's decisions that no push has made."""
        return {p: name for p, name in now.decisions.items() if not self.was_sent(p, name)}

    def was_sent(self, paper: str, decision: str) -> bool:
        return decision in self.sent.get(paper, ())

    def early_rejections(self, now: SiteState) -> set[str]:
        """Returns the papers rejected early. A paper counts until its rejection is undone."""
        rejected = now.rejected & now.papers.keys()
        accepted = now.papers.keys() & now.decisions.keys() - rejected
        if is_early(len(now.papers.keys() - now.decisions.keys()), len(accepted)):
            return rejected - self.decided_here
        return rejected & self.early

    def declines(self, now: SiteState) -> set[PairIds]:
        """Returns the pairs that count as declined: seats removed on the site and not restored."""
        gone = {
            seat[:2]
            for seat in self.snapshot.lost_seats(now) - self.taken_off
            if seat.role != SENIOR
        }
        seated = {seat[:2] for seat in now.seats}
        # Withdrawing a paper removes its reviewers, which does not mean that they declined.
        lost = {(paper, person) for paper, person in gone if paper in now.papers}
        return (self.declined | lost) - seated
