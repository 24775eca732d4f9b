"""The seats that a match or a refill keeps, before it fills the open ones."""

from collections import Counter
from collections.abc import Collection, Iterator
from math import inf

import numpy as np

from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.formulation.snapshot import MatchingSnapshot
from peerage.services.matching.solvers.problem import Problem
from peerage.shared.api.records import ROLES
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.people import Member, PairIds, by_paper
from peerage.shared.domain.seats import Seat, SeatHistory, Seats
from peerage.shared.errors import Place, ValidationReport, counted

_PINS = Place("assigned")


def seats_to_keep(
    snapshot: MatchingSnapshot, settings: MatchingSettings, earlier: Seats, history: SeatHistory
) -> set[PairIds]:
    """Returns the valid `earlier` seats, plus pins, written reviews and the platform's seats."""
    committee = snapshot.participants.committee
    arriving = snapshot.platform_seats(history) - earlier.keys()
    written = {p for p in snapshot.written if p in snapshot.proposed or _is_known(committee[p[1]])}
    joining = {
        pair
        for pair in snapshot.pins
        | {p for p in written | arriving if not snapshot.is_of_another_role(p)}
        if pair not in earlier or earlier[pair].role != committee[pair[1]].role
    }
    seats = {**earlier, **{pair: Seat(committee[pair[1]].role, -inf) for pair in joining}}
    kept = seats.keys() - snapshot.problems(seats).keys()
    # A new senior has no area chair yet, so `problems` would count the seat as lost.
    kept |= {pair for pair in joining if seats[pair].role == SENIOR}
    displaced = _displaced(snapshot, settings, {p: seats[p] for p in kept}, arriving, history)
    return kept - set(displaced)


def _is_known(writer: Member) -> bool:
    """Returns whether a review's writer is a known person, not just an anonymous signature."""
    return writer.max_load != 0 or bool(writer.name or writer.addresses)


def _displaced(
    snapshot: MatchingSnapshot,
    settings: MatchingSettings,
    seats: Seats,
    arriving: Collection[PairIds],
    history: SeatHistory,
) -> Iterator[PairIds]:
    """Yields the seats that peerage chose and the platform has given away, lowest score first."""
    newcomers = Counter((pair[0], seats[pair].role) for pair in arriving if pair in seats)
    panels = by_paper(seats if newcomers else ())
    for (paper, role), count in newcomers.items():
        panel = [(paper, name) for name in panels[paper] if seats[paper, name].role == role]
        own = snapshot.participants.papers[paper].reviewers_needed
        needed = {
            "reviewer": settings.reviewers_per_paper if own is None else own,
            "area_chair": settings.area_chairs_per_paper,
        }.get(role, len(panel))
        chosen = [
            pair
            for pair in panel
            if snapshot.origin(pair, history) == "chosen" and pair not in snapshot.reviewed
        ]
        excess = min(count, max(len(panel) - needed, 0))
        yield from sorted(chosen, key=lambda pair: (seats[pair].score, pair))[:excess]


def require_room_for_pins(snapshot: MatchingSnapshot, settings: MatchingSettings) -> None:
    """Refuses pins that alone exceed a paper's number of seats or a member's maximum load."""
    report, pins = ValidationReport(), snapshot.pins - snapshot.reviewed
    for formulation in (Formulation(snapshot, role) for role in ROLES if pins):
        if len(formulation.pair_numbers(pins)):
            _check_counts(formulation, formulation.problem(settings, kept=pins), report)
    report.raise_faults()


def _check_counts(formulation: Formulation, problem: Problem, report: ValidationReport) -> None:
    panel, load = problem.counts(problem.kept)
    demand = (
        "its `reviewers_needed`" if formulation.role == "reviewer" else "`area_chairs_per_paper`"
    )
    for row in np.flatnonzero(panel > problem.demand).tolist():
        paper = formulation.papers[row].id
        report.fault(
            _PINS,
            "paper",
            f"paper {paper} must keep {counted(panel[row], formulation.noun)} but needs only "
            f"{problem.demand[row]}; raise {demand}",
            papers=[paper],
        )
    for column in np.flatnonzero(load > problem.max_load).tolist():
        member = formulation.members[column].label
        report.fault(
            _PINS,
            "reviewer",
            f"{member} must keep {counted(load[column], 'paper')} but may have only "
            f"{problem.max_load[column]}; raise their `max_load`, or record a decline",
        )
