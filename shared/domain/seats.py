"""The model of seats. A seat is one member's place on one paper, with an origin and a state.

Pages, matches, refills, exports, progress and decisions all use this model.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from peerage.shared.domain import hierarchy
from peerage.shared.domain.conflicts.pairs import Conflicts
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.people import PairIds, Participants

Origin = Literal["chosen", "swapped", "pinned", "platform"]
State = Literal["owed", "written", "declined", "lost"]
# Why a seat is declined or lost.
PairProblem = Literal["conflict", "declined", "dropped_out", "removed", "withdrawn"]


class Seat(NamedTuple):
    role: str
    score: float
    position: int = 0
    senior: str = ""  # for an area chair's seat, their senior area chair


Seats = Mapping[PairIds, Seat]


@dataclass(frozen=True)
class SeatHistory:
    """The edits that led to an assignment, which its seats alone do not show."""

    swapped_in: set[PairIds] = field(default_factory=set)
    taken_off: set[PairIds] = field(default_factory=set)  # removed by hand
    freed: set[PairIds] = field(default_factory=set)  # the platform's seats that a run gave up


@dataclass(frozen=True)
class SeatRecords:
    """The current records that determine who may review which paper."""

    participants: Participants
    withdrawn: frozenset[str]
    conflicts: Conflicts
    declines: set[PairIds]
    assigned: set[PairIds]  # every row of assigned.csv; `pins` has the rows that still apply
    proposed: set[PairIds]  # the platform's seats, unless the chair has asked to replace them
    reviewed: set[PairIds]  # with a review or a meta-review
    meta_reviewed: set[PairIds]

    def origin(self, pair: PairIds, history: SeatHistory) -> Origin:
        if pair in self.pins:
            return "pinned"
        if pair in self.proposed:
            return "platform"
        return "swapped" if pair in history.swapped_in else "chosen"

    def states(self, seats: Seats) -> dict[PairIds, State]:
        problems = self.problems(seats)

        def state(pair: PairIds) -> State:
            if problem := problems.get(pair):
                return "declined" if problem == "declined" else "lost"
            return "written" if pair in self.reviewed else "owed"

        return {pair: state(pair) for pair in seats}

    def owed(self, seats: Seats, lost: Collection[PairIds]) -> dict[PairIds, str]:
        """Returns the seats that owe a review or a meta-review, each with its role.

        `lost` has the seats with `problems`. Early-rejected papers are owed nothing.
        """
        closed = {paper.id for paper in self.participants.papers.values() if paper.is_closed}
        return {
            pair: seat.role
            for pair, seat in seats.items()
            if not (pair in self.reviewed or pair in lost or pair[0] in closed)
        }

    def problems(self, seats: Seats) -> dict[PairIds, PairProblem]:
        """Returns the seats that are declined or lost, each with the reason.

        Once its review is written, a seat survives a decline or a load limit, but not a conflict. A
        pinned seat also survives a load limit.
        """
        papers, roles = self.participants.papers, self.participants.roles
        declined = (seats.keys() & self.declines) - self.reviewed
        # Each reason overwrites the ones before it.
        lost: dict[PairIds, PairProblem] = dict.fromkeys(sorted(declined), "declined")
        lost |= dict.fromkeys(sorted(self.conflicts.barred.among(seats)), "conflict")
        for (paper, reviewer), seat in seats.items():
            if paper not in papers:
                lost[paper, reviewer] = "withdrawn" if paper in self.withdrawn else "removed"
            elif roles.get(reviewer) != seat.role:
                lost[paper, reviewer] = "removed"
        lost |= dict.fromkeys(self._over_own_limits(seats, lost), "dropped_out")
        return self._lost_through_seniors(seats) | lost if self.has_seniors else lost

    def _over_own_limits(self, seats: Seats, lost: Collection[PairIds]) -> list[PairIds]:
        """Returns the seats that members give up to keep their own limit, the weakest first.

        The conference's limit frees no seat, as it moves with the number of papers.
        """
        committee = self.participants.committee.values()
        limits = {m.id: m.limit for m in committee if m.limit is not None and m.role != SENIOR}
        held, over = defaultdict(list), []
        for pair in seats if limits else ():
            if pair[1] in limits and pair not in lost:
                held[pair[1]].append(pair)
        for reviewer, own in held.items():
            if (excess := len(own) - limits[reviewer]) > 0:
                free = [pair for pair in own if not self.is_firm(pair)]
                free.sort(key=lambda pair: (pair in self.proposed, seats[pair].score, pair))
                over += free[:excess]
        return over

    def is_firm(self, pair: PairIds) -> bool:
        """Returns whether a seat is pinned or has its review written, so that no swap frees it."""
        return pair in self.reviewed or pair in self.pins

    def is_settled(self, pair: PairIds) -> bool:
        """Returns whether a seat is firm or came from the platform, so other seats yield to it."""
        return self.is_firm(pair) or pair in self.proposed

    @cached_property
    def pins(self) -> set[PairIds]:
        """The pinned pairs, except any that a later conflict, decline or dropout has freed."""
        return {pair for pair in self.assigned if self.may_sit(pair)}

    @cached_property
    def written(self) -> set[PairIds]:
        """The pairs whose review is written, and which therefore stay in every assignment."""
        papers, barred = self.participants.papers, self.conflicts.barred
        return {pair for pair in self.reviewed - barred.among(self.reviewed) if pair[0] in papers}

    def is_of_another_role(self, pair: PairIds) -> bool:
        """Returns whether an area chair has written a review, or a reviewer a meta-review."""
        is_reviewer = self.participants.committee[pair[1]].role == "reviewer"
        return pair in self.reviewed and is_reviewer == (pair in self.meta_reviewed)

    def platform_seats(self, history: SeatHistory) -> set[PairIds]:
        """Returns the platform's seats that nothing has freed."""
        kept = self.proposed - history.freed - history.taken_off
        committee, barred = self.participants.committee, self.conflicts.barred
        outgoing = hierarchy.outgoing_seniors(committee, kept, barred) if self.has_seniors else ()
        left = kept.difference(outgoing)
        return {pair for pair in left if self.may_sit(pair) and not self._yields_to_senior(pair)}

    def _yields_to_senior(self, pair: PairIds) -> bool:
        """Returns whether an area chair must leave a paper for a conflict of their fixed senior."""
        senior = self.fixed_seniors.get(pair[1])
        is_barred = senior is not None and (pair[0], senior) in self.conflicts.barred
        return is_barred and not self.is_firm(pair)

    def may_sit(self, pair: PairIds) -> bool:
        return (
            pair[0] in self.participants.papers
            and pair[1] in self.participants.committee
            and self.participants.committee[pair[1]].limit != 0
            and pair not in self.declines
            and pair not in self.conflicts.barred
        )

    @cached_property
    def has_seniors(self) -> bool:
        return SENIOR in self.participants.roles.values()

    @cached_property
    def fixed_seniors(self) -> dict[str, str]:
        return hierarchy.fixed_seniors(self.participants.committee.values())

    def _lost_through_seniors(self, seats: Seats) -> dict[PairIds, PairProblem]:
        """Returns the seats that are lost because of the link between area chairs and seniors.

        A senior loses a paper on which no area chair is under them. An area chair loses a paper
        that their senior is in conflict with.
        """
        leading = {pair: seat for pair, seat in seats.items() if seat.role != "reviewer"}
        senior_of = {chair: seat.senior for (_, chair), seat in leading.items() if seat.senior}
        broken = hierarchy.broken_links(self.participants.committee, senior_of)
        lost: dict[PairIds, PairProblem] = {
            pair: "removed" for pair, seat in leading.items() if seat.role == SENIOR
        }
        barred = self.conflicts.barred
        for pair in (pair for pair, seat in leading.items() if seat.role == "area_chair"):
            paper, chair = pair
            above = paper, senior_of.get(chair, "")
            if chair not in broken:
                lost.pop(above, None)
            elif above in lost:
                lost[above] = broken[chair]
            is_chosen = chair not in broken and chair not in self.fixed_seniors
            is_barred = is_chosen and above in barred and not self.is_settled(pair)
            if is_barred or self._yields_to_senior(pair):
                lost[pair] = "conflict"
        return lost


def without(seats: Seats, gone: Collection[PairIds]) -> dict[PairIds, Seat]:
    """Returns the other seats, in their order."""
    left = dict(seats)
    for pair in gone:
        del left[pair]
    return left
