"""The export job, which writes an assignment and decisions in a platform's own formats."""

from collections import defaultdict

import sqlalchemy as sa

from peerage.services.ingest.platforms import PLATFORMS, takes_removals
from peerage.services.ingest.platforms.outcome import Outcome, table
from peerage.shared.api.assignments import AssignedPair
from peerage.shared.api.decisions import PaperDecision
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import ExportRequest
from peerage.shared.api.results import ExportSummary
from peerage.shared.domain.people import Participants
from peerage.shared.errors import BadInputError, ValidationReport, listed
from peerage.shared.identity import keys
from peerage.shared.records import queries
from peerage.shared.records.conflicts import conflicts_of
from peerage.shared.records.participants import participants_of
from peerage.shared.records.screens import Screen, screen_of
from peerage.shared.results import assignments, runs
from peerage.shared.runtime.jobs import missed
from peerage.shared.runtime.jobs.work import Done, Work
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx


class _StoredSummary(ExportSummary):
    left_out: list[str]  # Whoever is in conflict with no other paper may download it.


def run_export(work: Work, request: ExportRequest) -> Done:
    report = ValidationReport()
    with work.database.read() as tx:
        screen = screen_of(tx, work.scope, keys.person_behind(tx, work.id))
        assigned_rows = _result_rows(tx, work, screen, Kind.ASSIGNMENT, request.assignment)
        decision_rows = _result_rows(tx, work, screen, Kind.DECISIONS, request.decisions)
        if not assigned_rows and not decision_rows:
            raise BadInputError(
                "There is nothing to export: make an assignment or decisions first."
            )
        _warn_of_what_it_lacks(tx, work, request, screen, report)
        participants = participants_of(tx, work.scope)
        pairs = _valid_pairs(
            tx, work, [AssignedPair(**row) for row in assigned_rows], participants, report
        )
        earlier_pairs = _earlier_pairs(tx, work, request.changes_since) if assigned_rows else set()
        earlier_pairs = {pair for pair in earlier_pairs if pair[0] not in screen.hidden}
        papers = queries.papers(work.scope).with_only_columns(*schema.papers.c["id", "number"])
        numbers = {paper.id: paper.number for paper in tx.execute(papers)}
    outcome = Outcome(
        pairs=[pair for pair in pairs if (pair.paper, pair.reviewer) not in earlier_pairs],
        removed=sorted(earlier_pairs - {(pair.paper, pair.reviewer) for pair in pairs}),
        numbers=numbers,
        decisions=_valid_decisions(
            [PaperDecision(**row) for row in decision_rows], participants, report
        ),
        addresses={
            name: addresses[0]
            for name, member in participants.committee.items()
            if (addresses := member.addresses)
        },
        findings=report,
    )
    written = PLATFORMS[request.platform].write(outcome)
    if outcome.removed and not takes_removals(request.platform):
        written["removals.csv"] = table(("paper", "reviewer"), outcome.removed)
        report.warn("The platform has no known upload for removals: see removals.csv")
    files = {name: work.blobs.put(data) for name, data in written.items()}
    summary = _StoredSummary(
        platform=request.platform, warnings=report.warnings, left_out=sorted(screen.hidden)
    )
    return Done(lambda tx: runs.save(tx, work, Kind.EXPORT, summary, files))


def _warn_of_what_it_lacks(
    tx: Tx, work: Work, request: ExportRequest, screen: Screen, report: ValidationReport
) -> None:
    for warning in missed.warnings(tx, work.id):
        report.warn(warning)
    latest = runs.latest(tx, work.scope.conference, Kind.ASSIGNMENT)
    if latest and latest.summary["status"] == "infeasible" and not request.assignment:
        report.warn(f"The assignment {latest.id} is infeasible, so this export is without it")
    if screen:
        report.warn(
            "This export is incomplete: it leaves out the papers that its maker is in conflict "
            "with. Have another organizer make the whole of it"
        )


def _valid_pairs(
    tx: Tx,
    work: Work,
    pairs: list[AssignedPair],
    participants: Participants,
    report: ValidationReport,
) -> list[AssignedPair]:
    """Leaves out, with a warning, the pairs that have become wrong since the run.

    Records may have changed since then, and a platform must never be sent a conflict.
    """
    if not pairs:
        return []
    conflicts = conflicts_of(tx, work.scope).barred
    reviewed = queries.reviewed_pairs(tx, work.scope)
    declines = queries.pair_set(tx, work.scope, schema.declines) - reviewed

    def why_outdated(paper: str, reviewer: str) -> str | None:
        if paper not in participants.papers:
            return "the paper no longer takes part"
        if reviewer not in participants.committee:
            return "the reviewer has left the committee"
        if (paper, reviewer) in conflicts:
            return "they are in conflict now"
        if (paper, reviewer) in declines:
            return "they were declined"
        return None

    valid = []
    outdated = defaultdict(list)
    for pair in pairs:
        if reason := why_outdated(pair.paper, pair.reviewer):
            outdated[reason].append(f"{pair.reviewer} on paper {pair.paper}")
        else:
            valid.append(pair)
    for reason, named in outdated.items():
        report.warn(f"Left out, as {reason}: {listed(named)}. A refill updates the assignment")
    return valid


def _valid_decisions(
    decisions: list[PaperDecision], participants: Participants, report: ValidationReport
) -> list[PaperDecision]:
    """Leaves out, with a warning, the decisions on papers that no longer take part."""
    valid = [row for row in decisions if row.paper in participants.papers]
    if gone := [row.paper for row in decisions if row.paper not in participants.papers]:
        report.warn(f"No decision is written for papers that no longer take part: {listed(gone)}")
    if unreviewed := [row.paper for row in valid if not row.reviews and row.override is None]:
        report.warn(f"Papers that are rejected only for want of reviews: {listed(unreviewed)}")
    return valid


def _result_rows(
    tx: Tx, work: Work, screen: Screen, kind: Kind, chosen: str | None
) -> list[sa.RowMapping]:
    """Returns the rows of the chosen run, or else of the current one, if there is any."""
    conference = work.scope.conference
    run = runs.find(tx, conference, kind, chosen) if chosen else runs.current(tx, conference, kind)
    return [] if run is None else list(tx.execute(screen.rows(runs.rows(kind, run.id))).mappings())


def _earlier_pairs(tx: Tx, work: Work, since: str | None) -> set[tuple[str, str]]:
    """Returns the pairs that the platform already has: an earlier run's, or the proposed ones."""
    if since is None:
        return set()
    if since == "proposed":
        rows = tx.execute(queries.pairs(work.scope, schema.proposed))
        return {(row.paper, row.reviewer) for row in rows}
    earlier = assignments.find(tx, work.scope.conference, since)
    return {seat[:2] for seat in assignments.seats(tx, earlier.id)}
