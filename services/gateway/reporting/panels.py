"""An assignment paper by paper: who is on each panel, what is wrong with it, and who is late."""

from collections import Counter, defaultdict
from typing import NamedTuple

from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.assignments import PROBLEMS
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.scope import Scope
from peerage.shared.records.participants import PARTICIPANT_KINDS, participants_of
from peerage.shared.records.versions import cached_until_changed
from peerage.shared.results import runs, seating
from peerage.shared.results.flaws import Flaw
from peerage.shared.results.freshness import matching
from peerage.shared.results.runs import StoredAssignment
from peerage.shared.storage.database import Tx


class Panel(NamedTuple):
    paper: str
    title: str
    reviewers: list[str]
    fit: float  # the sum of its reviewers' scores
    flaws: tuple[Flaw, ...] = ()

    @property
    def attention(self) -> tuple[bool, bool, float]:
        """A sort key: panels with a lost seat first, then with any fault, then by lowest fit."""
        has_lost_seat = any(each.kind in PROBLEMS for each in self.flaws)
        return not has_lost_seat, not self.flaws, self.fit


def flaws(tx: Tx, viewer: Viewer, run: StoredAssignment) -> list[Flaw]:
    """Returns all that is wrong with the panels of the papers that take part."""
    shown = participants_of(tx, viewer.scope).papers.keys() - viewer.screen.hidden
    return [each for each in matching.of_all_seats(tx, viewer.scope, run) if each.paper in shown]


def of_run(tx: Tx, viewer: Viewer, run: StoredAssignment) -> list[Panel]:
    by_paper = defaultdict(list)
    for flaw in sorted(flaws(tx, viewer, run)):
        by_paper[flaw.paper].append(flaw)
    return [
        panel._replace(flaws=tuple(by_paper[panel.paper])) if panel.paper in by_paper else panel
        for panel in _seated(tx, viewer.scope, run.id)
        if panel.paper not in viewer.screen.hidden
    ]


def loads(tx: Tx, viewer: Viewer) -> Counter[str]:
    """Counts each member's papers in the current assignment."""
    if (run := runs.ASSIGNMENT.current(tx, viewer.scope.conference)) is None:
        return Counter()
    shown = participants_of(tx, viewer.scope).papers.keys() - viewer.screen.hidden
    return Counter(
        name for paper, name in seating.seats_of(tx, viewer.scope, run.id) if paper in shown
    )


def owed(tx: Tx, viewer: Viewer) -> set[PairIds]:
    """Returns the reviewers' seats that still hold, and whose review has not come."""
    return {pair for pair in seating.owed(tx, viewer.scope) if pair[0] not in viewer.screen.hidden}


@cached_until_changed(*PARTICIPANT_KINDS)
def _seated(tx: Tx, scope: Scope, run: str) -> list[Panel]:
    reviewers, fit = defaultdict(list), defaultdict[str, float](float)
    for (paper, name), seat in seating.seats_of(tx, scope, run).items():
        if seat.role == "reviewer":
            reviewers[paper].append(name)
            fit[paper] += seat.score
    papers = participants_of(tx, scope).papers.values()
    return [Panel(p.id, p.title, reviewers[p.id], fit[p.id]) for p in papers]
