"""Works out which seats an export adds and removes, so that the platform has our assignment."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from peerage.services.ingest.jobs import platform_seats
from peerage.services.ingest.jobs.platform_seats import PROPOSED, PlatformSeat
from peerage.services.ingest.platforms import goes_by_address, takes_removals, takes_seniors
from peerage.services.ingest.platforms.outgoing import OutgoingResults
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import ExportRequest
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.ids import natural_key
from peerage.shared.domain.people import Member, PairIds, Participants
from peerage.shared.errors import ValidationReport
from peerage.shared.notices import ExportNotice
from peerage.shared.records.participants import participants_of
from peerage.shared.records.screens import Screen
from peerage.shared.results import assignments, seating
from peerage.shared.results.runs import StoredAssignment
from peerage.shared.runtime.jobs import missed
from peerage.shared.runtime.jobs.work import Work
from peerage.shared.storage.database import Tx


def to_send(
    tx: Tx,
    work: Work,
    request: ExportRequest,
    run: StoredAssignment,
    results: OutgoingResults,
    screen: Screen,
) -> tuple[OutgoingResults, set[PlatformSeat]]:
    """Returns the additions and removals to export, and the seats that the platform then has.

    Without `changes_since`, the export has every assigned pair, and removes any other seat that the
    platform may have.
    """
    report, scope, since = results.report, work.scope, request.changes_since
    settings = assignments.revised_settings(run, {})
    today, history = seating.checker(tx, scope, settings), assignments.history(tx, run.id)
    address_of = results.addresses if goes_by_address(request.platform) else {}
    wanted = {
        PlatformSeat(pair.paper, pair.reviewer, pair.role, address_of.get(pair.reviewer, "")): pair
        for pair in results.pairs
    }
    source = since or PROPOSED
    held = platform_seats.held(tx, scope, work.blobs, source, request.platform, address_of)
    removable = _removable(tx, work, request, held, wanted, address_of)
    if failed := missed.import_since(
        tx, work.id, run.id, Kind.ASSIGNMENT, Kind.REFILL, Kind.ADOPTION
    ):
        report.note(ExportNotice.IMPORT_FAILED(what="seat", job=failed, step="refill"))
        return replace(results, pairs=[]), held | removable
    # A seat added on the platform since the run is not removed: the next refill adopts it.
    gained = today.platform_seats(history) - seating.seats_of(tx, scope, run.id).keys()
    unwanted = {
        seat
        for seat in removable - wanted.keys()
        if seat.paper not in screen.hidden
        and seat[:2] not in gained
        and (seat.role != SENIOR or takes_seniors(request.platform))
    }
    reviewed = platform_seats.written(tx, scope)
    written = {seat for seat in unwanted if seat[:2] in reviewed}
    doubled = _duplicates_under_new_address(wanted.keys() - held, written, report)
    _warn_of_large_panels(written - set(doubled.values()), wanted, report)

    unsettled = today.held_back(seating.seats_of(tx, scope, run.id), settings, history)
    unsettled = {paper: why for paper, why in unsettled.items() if paper not in screen.hidden}
    report.note(*seating.held_back_notices(unsettled))
    sendable = {seat for seat in wanted.keys() - doubled.keys() if seat.paper not in unsettled}
    sendable -= _under_shared_addresses(sendable, today.participants, report)
    removed, added = unwanted - written, sendable - held
    sent = added if since else sendable
    if since is None and takes_removals(request.platform):
        sent = sent - _completed_reviews(sent, reviewed, today.participants)
    changes = replace(
        results,
        pairs=[pair for seat, pair in wanted.items() if seat in sent],
        removed=sorted({seat[:2] for seat in removed}),
        removed_seniors=sorted(seat[:2] for seat in removed if seat.role == SENIOR),
        former_addresses={seat.reviewer: seat.address for seat in removed if seat.address},
    )
    return changes, ((held | removable) - removed) | added


def _removable(
    tx: Tx,
    work: Work,
    request: ExportRequest,
    held: set[PlatformSeat],
    wanted: Collection[PlatformSeat],
    address_of: Mapping[str, str],
) -> set[PlatformSeat]:
    """Returns the seats that the platform may have and that an export is allowed to remove.

    A seat made on the platform is left alone if the run assigned nobody in its role, or if its
    paper gets no more reviewers.
    """
    scope, platform, since = work.scope, request.platform, request.changes_since
    if since and not platform_seats.listed_since(tx, scope, since):
        return held
    ours = held if since else platform_seats.possibly_held(tx, scope, work.blobs, platform)
    ours = ours | {
        PlatformSeat(s.paper, s.reviewer, s.role, s.address if goes_by_address(platform) else "")
        for s in request.exported_before
    }
    its_own = platform_seats.held(tx, scope, work.blobs, PROPOSED, platform, address_of)
    roles = {seat.role for seat in wanted}
    papers = {p.id for p in participants_of(tx, scope).papers.values() if not p.is_closed}
    return ours | {seat for seat in its_own if seat.role in roles and seat.paper in papers}


def _completed_reviews(
    seats: set[PlatformSeat], reviewed: Collection[PairIds], participants: Participants
) -> set[PlatformSeat]:
    """Returns the reviewed seats of external reviewers and of papers that were rejected early.

    A platform whose upload only adds seats has these already, and would refuse an external
    reviewer, who is not on its committee.
    """
    outsiders = {name for name, member in participants.committee.items() if member.limit == 0}
    closed = {name for name, paper in participants.papers.items() if paper.is_closed}
    return {
        s for s in seats if s[:2] in reviewed and (s.reviewer in outsiders or s.paper in closed)
    }


def _under_shared_addresses(
    seats: Collection[PlatformSeat], participants: Participants, report: ValidationReport
) -> set[PlatformSeat]:
    """Returns the seats at a shared email address, which would show a paper to someone else."""
    holders: defaultdict[str, list[Member]] = defaultdict(list)
    for member in participants.committee.values():
        if member.addresses:
            holders[member.addresses[0].casefold()].append(member)
    shared = {a for a, own in holders.items() if len({member.person_id for member in own}) > 1}
    left_out = {seat for seat in seats if seat.address.casefold() in shared}
    for address in sorted({seat.address.casefold() for seat in left_out}):
        people = [member.id for member in holders[address]]
        report.note(ExportNotice.SEATS_UNDER_SHARED_ADDRESS(people=people, address=address))
    return left_out


def _duplicates_under_new_address(
    new: Collection[PlatformSeat], written: set[PlatformSeat], report: ValidationReport
) -> dict[PlatformSeat, PlatformSeat]:
    """Maps each new seat to the same reviewer's reviewed seat on the paper under an old address."""
    seated = {seat[:2]: seat for seat in written}
    doubled = {
        seat: seated[seat[:2]]
        for seat in new
        if seat[:2] in seated and seat.address != seated[seat[:2]].address
    }
    for seat, old in sorted(doubled.items()):
        report.note(
            ExportNotice.SEATS_UNDER_OLD_ADDRESS(*seat[:2], old=old.address, new=seat.address)
        )
    return doubled


def _warn_of_large_panels(
    staying: set[PlatformSeat], wanted: Collection[PlatformSeat], report: ValidationReport
) -> None:
    if not staying:
        return
    sizes = Counter(seat.paper for seat in (*staying, *wanted) if seat.role == "reviewer")
    assigned = {seat.paper for seat in wanted}
    papers = sorted({s.paper for s in staying if s.role == "reviewer"} & assigned, key=natural_key)
    report.note(*(ExportNotice.WRITTEN_SEATS_STAY(*seat[:2]) for seat in sorted(staying)))
    report.note(*(ExportNotice.PANELS_LARGER(paper, size=sizes[paper]) for paper in papers))
