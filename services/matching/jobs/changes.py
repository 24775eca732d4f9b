"""The seats that a swap or a refill added and removed, each with its reason."""

from peerage.services.matching.formulation.base_run import BaseRun
from peerage.services.matching.formulation.panels import AssignmentRequest
from peerage.shared.api.assignments import Change
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.seats import Seats
from peerage.shared.results import assignments


def since_base(base: BaseRun, seats: Seats, request: AssignmentRequest) -> list[Change]:
    def lacking_in(other: Seats, own: Seats) -> set[assignments.Seat]:
        return {
            (*pair, seat.role)
            for pair, seat in own.items()
            if pair not in other or other[pair].role != seat.role
        }

    changes = assignments.changes(lacking_in(seats, base.seats), lacking_in(base.seats, seats))
    for change in changes:
        pair = change.paper, change.reviewer
        if change.change == "removed":
            is_lost = request.fill or pair in base.lost or change.role == SENIOR
            change.reason = removal_reason(base, pair) if is_lost else "swapped out"
        elif change.role == SENIOR:
            change.reason = "the senior of its area chair"
        elif request.fill:
            change.reason = _why_kept(base, pair) if pair in request.kept else "fills an open seat"
        else:
            change.reason = "swapped in"
    return changes


def _why_kept(base: BaseRun, pair: PairIds) -> str:
    if pair in base.snapshot.pins:
        return "must stay"
    return "has reviewed it" if pair in base.snapshot.reviewed else "the platform has this seat"


def removal_reason(base: BaseRun, pair: PairIds) -> str:
    """Returns the reason, in words, why a revision removed a seat."""
    participants, problem = base.snapshot.participants, base.lost.get(pair)
    member, role = participants.committee.get(pair[1]), base.seats[pair].role
    if pair[0] not in participants.papers:
        is_withdrawn = problem == "withdrawn"
        return "the paper is withdrawn" if is_withdrawn else "the conference has no such paper"
    if member is None or member.role != role:
        return (
            f"their role is {member.role.replace('_', ' ')}"
            if member
            else "the committee has no such reviewer"
        )
    if evidence := base.snapshot.conflicts.barred.get(pair):
        return f"conflict: {evidence.text}"
    match problem:
        case "conflict":
            return "conflict: their senior area chair is in conflict with the paper"
        case "declined":
            return "declined"
        case "dropped_out":
            return f"over their max_load of {member.limit}" if member.limit else "dropped out"
    if role == SENIOR:
        return "not the senior of its area chair"
    if any(paper == pair[0] for paper, _ in base.snapshot.proposed - base.seats.keys()):
        return "the platform has somebody else in this seat"
    return "their senior area chair cannot take the paper"
