"""What a platform has to add and remove, to have exactly an assignment."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace

from peerage.services.ingest.jobs import platform_seats
from peerage.services.ingest.jobs.platform_seats import PlatformSeat
from peerage.services.ingest.platforms import goes_by_address, takes_removals, takes_seniors
from peerage.services.ingest.platforms.outcome import Outcome
from peerage.shared.api.resources import ExportRequest
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.ids import natural_key
from peerage.shared.domain.people import PairIds, Participants
from peerage.shared.errors import ValidationReport, counted, listed
from peerage.shared.records.participants import participants_of
from peerage.shared.records.screens import Screen
from peerage.shared.runtime.jobs.work import Work
from peerage.shared.storage.database import Tx

MOST_NAMED = 1000


def to_send(
    tx: Tx, work: Work, request: ExportRequest, whole: Outcome, screen: Screen
) -> tuple[Outcome, set[PlatformSeat]]:
    """Returns what to send for the platform to have the outcome, and the seats it then has.

    Without `changes_since` that is every pair, and the removal of the platform's own other ones.
    """
    address_of = whole.addresses if goes_by_address(request.platform) else {}
    wanted = {
        PlatformSeat(pair.paper, pair.reviewer, pair.role, address_of.get(pair.reviewer, "")): pair
        for pair in whole.pairs
    }
    since = request.changes_since or platform_seats.PROPOSED
    held = platform_seats.held(tx, work.scope, work.blobs, since, request.platform, address_of)
    if not takes_seniors(request.platform):
        held = {seat for seat in held if seat.role != SENIOR}
    unwanted = {seat for seat in held - wanted.keys() if seat.paper not in screen.hidden}
    if request.changes_since is None:
        unwanted = _of_what_was_assigned(unwanted, wanted, participants_of(tx, work.scope))
    reviewed = platform_seats.written(tx, work.scope)
    written = {seat for seat in unwanted if seat[:2] in reviewed}
    doubled = _doubled(wanted.keys() - held, written, whole.findings)
    _warn_of_large_panels(written - set(doubled.values()), wanted, whole.findings)
    removed, added = unwanted - written, wanted.keys() - held - doubled.keys()
    sent = set(added) if request.changes_since else wanted.keys() - doubled.keys()
    if request.changes_since is None and takes_removals(request.platform):
        sent -= _finished(sent, reviewed, participants_of(tx, work.scope), whole.findings)
    _warn_of_shared_addresses(wanted, participants_of(tx, work.scope), whole.findings)
    changes = replace(
        whole,
        pairs=[pair for seat, pair in wanted.items() if seat in sent],
        removed=sorted({seat[:2] for seat in removed}),
        removed_seniors=sorted(seat[:2] for seat in removed if seat.role == SENIOR),
        former_addresses={seat.reviewer: seat.address for seat in removed if seat.address},
    )
    return changes, (held - removed) | added


def named(pairs: Collection[PairIds]) -> str:
    return listed((f"{reviewer} on paper {paper}" for paper, reviewer in pairs), MOST_NAMED)


def _of_what_was_assigned(
    seats: set[PlatformSeat], wanted: Collection[PlatformSeat], participants: Participants
) -> set[PlatformSeat]:
    """Leaves alone the roles that were not assigned, and the papers that get no reviewers."""
    roles = {seat.role for seat in wanted}
    papers = {name for name, paper in participants.papers.items() if not paper.is_closed}
    return {seat for seat in seats if seat.role in roles and seat.paper in papers}


def _finished(
    seats: set[PlatformSeat],
    reviewed: Collection[PairIds],
    participants: Participants,
    report: ValidationReport,
) -> set[PlatformSeat]:
    """Returns the written reviews of outsiders, and those of papers that were rejected early.

    A platform whose upload only adds has them already, and takes no outsider as a member.
    """
    outsiders = {name for name, member in participants.committee.items() if member.max_load == 0}
    closed = {name for name, paper in participants.papers.items() if paper.is_closed}
    finished = {
        s for s in seats if s[:2] in reviewed and (s.reviewer in outsiders or s.paper in closed)
    }
    if finished:
        report.warn(
            f"Not sent again, as the platform has the review: {counted(len(finished), 'seat')} on "
            "papers that were rejected early, or of people who take no papers"
        )
    return finished


def _warn_of_shared_addresses(
    seats: Collection[PlatformSeat], participants: Participants, report: ValidationReport
) -> None:
    holders: defaultdict[str, set[str]] = defaultdict(set)
    for seat in seats:
        holders[seat.address.casefold()].add(seat.reviewer)
    for address, own in sorted(holders.items()):
        if address and len({participants.committee[name].person_id for name in own}) > 1:
            report.warn(
                f"Reviewers {listed(sorted(own))} have the address {address}, so the platform "
                "will give all their papers to one account. Correct an address, or merge them"
            )


def _doubled(
    new: Collection[PlatformSeat], written: set[PlatformSeat], report: ValidationReport
) -> dict[PlatformSeat, PlatformSeat]:
    """Returns the seats that would seat somebody on a paper twice, under a new address."""
    seated = {seat[:2]: seat for seat in written}
    doubled = {
        seat: seated[seat[:2]]
        for seat in new
        if seat[:2] in seated and seat.address != seated[seat[:2]].address
    }
    for seat, old in sorted(doubled.items()):
        report.warn(
            f"{seat.reviewer} keeps paper {seat.paper} as {old.address}, as the review is written, "
            f"and is not added again as {seat.address}. Merge the two accounts on the platform"
        )
    return doubled


def _warn_of_large_panels(
    staying: set[PlatformSeat], wanted: Collection[PlatformSeat], report: ValidationReport
) -> None:
    if not staying:
        return
    sizes = Counter(seat.paper for seat in (*staying, *wanted) if seat.role == "reviewer")
    papers = sorted({s.paper for s in staying if s.role == "reviewer"}, key=natural_key)
    large = listed((f"paper {paper} with {sizes[paper]}" for paper in papers), MOST_NAMED)
    report.warn(
        "Not removed, as that would delete a written review. If it must go, remove it on the "
        f"platform: {named(sorted(seat[:2] for seat in staying))}"
    )
    if large:
        report.warn(
            f"So these panels are larger than assigned: {large}. To count the platform's seats "
            "in the assignment, set matching.keep_proposed"
        )
