"""An assignment paper by paper: who is on each panel, what is wrong with it, and who is late."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.domain.concerns import SEVERITY, Concern, FitScale
from peerage.shared.domain.conflicts.detection import collector_paused
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.scope import Scope
from peerage.shared.domain.seats import Seat
from peerage.shared.records import outbox
from peerage.shared.records.participants import PARTICIPANT_KINDS, participants_of
from peerage.shared.records.versions import cached_until_changed
from peerage.shared.results import concerns, runs, seating
from peerage.shared.results.flaws import Flaw
from peerage.shared.results.freshness import matching
from peerage.shared.results.runs import StoredAssignment
from peerage.shared.storage.database import Tx

_LAST = 1e300  # in place of the fit of a paper that needs no reviewers; JSON has no infinity


class PanelRow(NamedTuple):
    paper: str
    title: str
    seats: dict[str, Seat]  # by member
    fit: float | None  # the mean of its reviewers' scores
    concerns: Sequence[Concern] = ()

    @property
    def attention(self) -> tuple[int, int, float, str]:
        """A sort key: by the worst concern, then by the number of concerns, then by lowest fit."""
        worst = SEVERITY[self.concerns[0].kind] if self.concerns else len(SEVERITY)
        return worst, -len(self.concerns), _LAST if self.fit is None else self.fit, self.paper


@dataclass(frozen=True)
class PanelList:
    """The panels of a run that the viewer may see, the worst first."""

    run: StoredAssignment
    rows: list[PanelRow]

    @cached_property
    def scale(self) -> FitScale:
        return FitScale.of(row.fit for row in self.rows)

    @property
    def concern_counts(self) -> dict[str, int]:
        """How many panels have each kind of concern, from the worst kind."""
        counts = Counter[str](kind for row in self.rows for kind in {c.kind for c in row.concerns})
        return {kind: counts[kind] for kind in SEVERITY if kind in counts}

    @property
    def troubled(self) -> int:
        return sum(bool(row.concerns) for row in self.rows)


def flaws(tx: Tx, viewer: Viewer, run: StoredAssignment) -> list[Flaw]:
    """Returns all that is wrong with the panels of the papers that take part."""
    shown = participants_of(tx, viewer.scope).papers.keys() - viewer.screen.hidden
    return [each for each in matching.of_all_seats(tx, viewer.scope, run) if each.paper in shown]


@collector_paused()
def of_run(tx: Tx, viewer: Viewer, run: StoredAssignment) -> PanelList:
    hidden = viewer.screen.hidden
    found = concerns.of_run(tx, viewer.scope, run, hidden)
    rows = [
        row._replace(concerns=found[row.paper]) if row.paper in found else row
        for row in _seated(tx, viewer.scope, run.id)
        if row.paper not in hidden
    ]
    return PanelList(run, sorted(rows, key=attrgetter("attention")))


def loads(tx: Tx, viewer: Viewer) -> Counter[str]:
    """Counts each member's papers in the current assignment."""
    run = runs.ASSIGNMENT.current(tx, viewer.scope.conference)
    return _loads(tx, viewer, run) if run else Counter()


def loads_in(tx: Tx, viewer: Viewer, run: StoredAssignment, role: str) -> dict[str, int]:
    """Counts the papers of each member of a role who takes papers, or still has some in a run."""
    counts, committee = _loads(tx, viewer, run), participants_of(tx, viewer.scope).committee
    members = (member for member in committee.values() if member.role == role)
    return {m.id: counts[m.id] for m in members if m.limit != 0 or counts[m.id]}


def _loads(tx: Tx, viewer: Viewer, run: StoredAssignment) -> Counter[str]:
    shown = participants_of(tx, viewer.scope).papers.keys() - viewer.screen.hidden
    return Counter(
        name for paper, name in seating.seats_of(tx, viewer.scope, run.id) if paper in shown
    )


def owed(tx: Tx, viewer: Viewer, role: str = "reviewer") -> set[PairIds]:
    """Returns a role's seats that still hold, and whose review or meta-review is awaited."""
    left_out = {*viewer.screen.hidden, *outbox.finished_papers(tx, viewer.scope)}
    return {pair for pair in seating.owed(tx, viewer.scope, role) if pair[0] not in left_out}


@cached_until_changed(*PARTICIPANT_KINDS)
def _seated(tx: Tx, scope: Scope, run: str) -> list[PanelRow]:
    seats, scores = defaultdict[str, dict[str, Seat]](dict), defaultdict(list)
    for (paper, name), seat in seating.seats_of(tx, scope, run).items():
        seats[paper][name] = seat
        if seat.role == "reviewer":
            scores[paper].append(seat.score)
    fits = {paper: sum(own) / len(own) for paper, own in scores.items()}
    papers = participants_of(tx, scope).papers.values()
    return [PanelRow(p.id, p.title, seats[p.id], fits.get(p.id)) for p in papers]
