"""The export job."""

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
from peerage.shared.records import queries
from peerage.shared.records.participants import conflicts_of, participants_of
from peerage.shared.results import assignments, runs
from peerage.shared.runtime.jobs import lifecycle
from peerage.shared.runtime.jobs.work import Done, Work
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx


def run_export(work: Work, request: ExportRequest) -> Done:
    report = ValidationReport()
    with work.database.read() as tx:
        seated = _rows(tx, work, Kind.ASSIGNMENT, request.assignment)
        decided = _rows(tx, work, Kind.DECISIONS, request.decisions)
        if not seated and not decided:
            raise BadInputError(
                "There is nothing to export: make an assignment or decisions first."
            )
        for job in lifecycle.failed_ahead_of(tx, work.id, Kind.SWAP, Kind.OVERRIDE):
            report.warn(f"The {job.kind} {job.id} failed, so this export is without it")
        participants = participants_of(tx, work.scope)
        pairs = _still_valid(
            tx, work, [AssignedPair(**row) for row in seated], participants, report
        )
        before = _earlier(tx, work, request.changes_since) if seated else set()
        papers = queries.papers(work.scope).with_only_columns(*schema.papers.c["id", "number"])
        numbers = {paper.id: paper.number for paper in tx.execute(papers)}
    outcome = Outcome(
        pairs=[pair for pair in pairs if (pair.paper, pair.reviewer) not in before],
        removed=sorted(before - {(pair.paper, pair.reviewer) for pair in pairs}),
        numbers=numbers,
        decisions=_still_due([PaperDecision(**row) for row in decided], participants, report),
        addresses={
            name: own[0] for name, m in participants.committee.items() if (own := m.addresses)
        },
        findings=report,
    )
    written = PLATFORMS[request.platform].write(outcome)
    if outcome.removed and not takes_removals(request.platform):
        written["removals.csv"] = table(("paper", "reviewer"), outcome.removed)
        report.warn("The platform has no known upload for removals: see removals.csv")
    files = {name: work.blobs.put(data) for name, data in written.items()}
    summary = ExportSummary(platform=request.platform, warnings=report.warnings)
    return Done(lambda tx: runs.save(tx, work, Kind.EXPORT, summary, files))


def _still_valid(
    tx: Tx,
    work: Work,
    pairs: list[AssignedPair],
    participants: Participants,
    report: ValidationReport,
) -> list[AssignedPair]:
    """Records may have changed since the run, and a platform must never be sent a conflict."""
    if not pairs:
        return []
    conflicts = conflicts_of(tx, work.scope)
    declines = queries.pair_set(tx, work.scope, schema.declines) - queries.reviewed_pairs(
        tx, work.scope
    )
    valid, outdated = [], defaultdict(list)
    for pair in pairs:
        both = pair.paper, pair.reviewer
        reasons = {
            "the paper no longer takes part": pair.paper not in participants.papers,
            "the reviewer has left the committee": pair.reviewer not in participants.committee,
            "they are in conflict now": both in conflicts,
            "they were declined": both in declines,
        }
        if reason := next((reason for reason, holds in reasons.items() if holds), None):
            outdated[reason].append(f"{pair.reviewer} on paper {pair.paper}")
        else:
            valid.append(pair)
    for reason, named in outdated.items():
        report.warn(f"Left out, as {reason}: {listed(named)}. A refill updates the assignment")
    return valid


def _still_due(
    decisions: list[PaperDecision], participants: Participants, report: ValidationReport
) -> list[PaperDecision]:
    due = [row for row in decisions if row.paper in participants.papers]
    if gone := [row.paper for row in decisions if row.paper not in participants.papers]:
        report.warn(f"No decision is written for papers that no longer take part: {listed(gone)}")
    if unread := [row.paper for row in due if not row.reviews and row.override is None]:
        report.warn(f"Papers that are rejected only for want of reviews: {listed(unread)}")
    return due


def _rows(tx: Tx, work: Work, kind: Kind, chosen: str | None) -> list[sa.RowMapping]:
    conference = work.scope.conference
    run = runs.find(tx, conference, kind, chosen) if chosen else runs.current(tx, conference, kind)
    return [] if run is None else list(tx.execute(runs.rows(kind, run.id)).mappings())


def _earlier(tx: Tx, work: Work, since: str | None) -> set[tuple[str, str]]:
    if since is None:
        return set()
    if since == "proposed":
        rows = tx.execute(queries.pairs(work.scope, schema.proposed))
        return {(row.paper, row.reviewer) for row in rows}
    earlier = assignments.find(tx, work.scope.conference, since)
    return {seat[:2] for seat in assignments.seats(tx, earlier.id)}
