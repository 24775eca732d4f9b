"""What a revision changed, and why."""

from peerage.services.matching.formulation.base_run import BaseRun
from peerage.services.matching.formulation.panels import AssignmentRequest
from peerage.shared.api.assignments import Change
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.people import PairIds
from peerage.shared.results import assignments
from peerage.shared.results.seating import Seats


def since(base: BaseRun, seats: Seats, request: AssignmentRequest) -> list[Change]:
    def lacking_in(other: Seats, own: Seats) -> list[assignments.Seat]:
        return [
            (*pair, seat.role)
            for pair, seat in own.items()
            if pair not in other or other[pair].role != seat.role
        ]

    changes = assignments.changes(lacking_in(seats, base.seats), lacking_in(base.seats, seats))
    for change in changes:
        pair = change.paper, change.reviewer
        if change.change == "removed":
            is_lost = request.fill or pair in base.lost or change.role == SENIOR
            change.reason = reason_for(base, pair) if is_lost else "swapped out"
        elif change.role == SENIOR:
            change.reason = "the senior of its area chair"
        elif request.fill:
            change.reason = "must stay" if pair in request.kept else "fills an open seat"
        else:
            change.reason = "swapped in"
    return changes


def reason_for(base: BaseRun, pair: PairIds) -> str:
    """Says why a revision took a seat away."""
    participants, problem = base.snapshot.participants, base.lost.get(pair)
    member, role = participants.committee.get(pair[1]), base.seats[pair].role
    if pair[0] not in participants.papers:
        is_withdrawn = problem == "withdrawn"
        return "the paper is withdrawn" if is_withdrawn else "the conference has no such paper"
    if member is None or member.role != role:
        return "their role has changed" if member else "the committee has no such reviewer"
    if evidence := base.snapshot.conflicts.barred.get(pair):
        return f"conflict: {evidence.text}"
    match problem:
        case "conflict":
            return "conflict: their senior area chair is in conflict with the paper"
        case "declined":
            return "declined"
        case "dropped_out":
            return f"over their max_load of {member.max_load}" if member.max_load else "dropped out"
    if role == SENIOR:
        return "not the senior of its area chair"
    return "their senior area chair cannot take the paper"
