"""The export job, which writes an assignment and decisions in a platform's own formats."""

import json
import re
from collections.abc import Mapping

from peerage.services.ingest.jobs import final_decisions, platform_seats, seat_changes
from peerage.services.ingest.jobs.platform_seats import PlatformSeat
from peerage.services.ingest.platforms import (
    PLATFORMS,
    takes_removals,
    takes_seniors,
)
from peerage.services.ingest.platforms.outgoing import OutgoingResults
from peerage.shared.api.assignments import CURRENT, PROBLEMS, AssignedPair
from peerage.shared.api.decisions import PaperDecision
from peerage.shared.api.findings import Finding, open_findings
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import ExportRequest
from peerage.shared.domain.hierarchy import SENIOR, lasting_seniors
from peerage.shared.errors import BadInputError, ValidationReport
from peerage.shared.files.spreadsheets import csv_chunks
from peerage.shared.identity import keys
from peerage.shared.notices import ExportNotice
from peerage.shared.records import findings, queries, versions
from peerage.shared.records.participants import participants_of
from peerage.shared.records.screens import Screen, screen_of
from peerage.shared.results import freshness, runs
from peerage.shared.results.flaws import Flaw, as_notices
from peerage.shared.results.freshness.exports import of_source, old_addresses
from peerage.shared.results.runs import AnyRun, Basis
from peerage.shared.runtime.jobs import missed
from peerage.shared.runtime.jobs.work import Done, Work
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx

_WHY_LEFT_OUT = {
    "conflict": "the reviewer is now in conflict with the paper",
    "declined": "the reviewer has declined",
    "dropped_out": "the reviewer has dropped out, or is over their own max_load",
    "removed": "the reviewer or the paper has left the conference, or the role has changed",
    "withdrawn": "the paper no longer takes part",
}
_ESCAPED_FORMULA = re.compile(r"""(?:^|[,\t])"?'([-+=@][^,\t\r\n"]*)""", re.MULTILINE)


def run_export(work: Work, request: ExportRequest) -> Done:
    report, scope = ValidationReport(), work.scope
    chosen = {Kind.ASSIGNMENT: request.assignment, Kind.DECISIONS: request.decisions}
    with work.database.read() as tx:
        screen = screen_of(tx, scope, keys.person_behind(tx, work.id))
        sources = {kind: _source(tx, work, kind, run) for kind, run in chosen.items()}
        rows = {
            kind: tx.execute(screen.rows(runs.rows(kind, run.id))).mappings().all() if run else []
            for kind, run in sources.items()
        }
        if not any(rows.values()):
            raise BadInputError(
                "There is nothing to export: make an assignment or decisions first."
            )
        _warn_of_missing_data(tx, work, request, screen, report)
        strong = findings.having(
            findings.select(scope, screen.hidden), state="open", strength="strong"
        )
        report.note(*open_findings(Finding(**row) for row in tx.execute(strong).mappings()))
        faults = [
            f for run in sources.values() if run for f in _faults(tx, work, run, screen, report)
        ]
        lost = {(fault.paper, fault.reviewer) for fault in faults if fault.kind in PROBLEMS}
        assigned = [AssignedPair(**row) for row in rows[Kind.ASSIGNMENT]]
        if not takes_seniors(request.platform) and any(p.role == SENIOR for p in assigned):
            assigned = [pair for pair in assigned if pair.role != SENIOR]
            report.note(ExportNotice.SENIORS_NOT_TAKEN())
        decided = [PaperDecision(**row) for row in rows[Kind.DECISIONS]]
        columns = schema.papers.c["id", "number", "decided_as"]
        papers = tx.execute(queries.papers(scope).with_only_columns(*columns)).all()
        names = queries.settings(tx, scope, {}).export.decision_names
        whole = OutgoingResults(
            pairs=[pair for pair in assigned if (pair.paper, pair.reviewer) not in lost],
            removed=[],
            numbers={paper.id: paper.number for paper in papers},
            decisions=final_decisions.to_send(
                tx, work, request, sources[Kind.DECISIONS], decided, report
            ),
            addresses=platform_seats.addresses(tx, scope),
            report=report,
            decision_names=names,
            decided_as={
                p.id: p.decided_as for p in papers if p.decided_as and p.id not in screen.hidden
            },
            senior_of=_seniors(tx, work, sources[Kind.ASSIGNMENT]),
        )
        results, sent = whole, set[PlatformSeat]()
        if assigned and (run := sources[Kind.ASSIGNMENT]):
            results, sent = seat_changes.to_send(tx, work, request, run, whole, screen)
        told = final_decisions.after_earlier_exports(
            tx, work, request.platform, decided, whole.decisions, report
        )
        basis = Basis(
            versions=versions.current(tx, scope),
            known=[*faults, *old_addresses(tx, scope, sent)],
            configured={"decision_names": names},
            sources={kind: run.id if run else None for kind, run in sources.items()},
            pinned=[kind for kind, run in chosen.items() if run not in (None, CURRENT)],
        )
    written = PLATFORMS[request.platform].write(results)
    if results.removed and not takes_removals(request.platform):
        written["removals.csv"] = _removals(results)
        report.note(ExportNotice.REMOVALS_NOT_TAKEN())
    _warn_of_escaped_formulas(written, report)
    written[runs.SENT] = json.dumps(sorted(sent)).encode()
    written[runs.DECIDED] = json.dumps(told).encode()
    blobs = {name: work.blobs.put(data) for name, data in written.items()}
    summary = runs.StoredExportSummary(platform=request.platform, left_out=sorted(screen.hidden))
    return Done(lambda tx: runs.EXPORT.save(tx, work, summary, report.notices, blobs, basis))


def _source(tx: Tx, work: Work, kind: Kind, chosen: str | None) -> AnyRun | None:
    """Returns the run that the request names, or else the current run, or None."""
    conference = work.scope.conference
    return (
        runs.SPECS[kind].find(tx, conference, chosen)
        if chosen
        else runs.SPECS[kind].current(tx, conference)
    )


def _seniors(tx: Tx, work: Work, run: AnyRun | None) -> dict[str, str]:
    committee = participants_of(tx, work.scope).committee
    return lasting_seniors(committee, run.summary.seniors if run else {})


def _warn_of_missing_data(
    tx: Tx, work: Work, request: ExportRequest, screen: Screen, report: ValidationReport
) -> None:
    report.note(*missed.notices(tx, work.id))
    latest = runs.ASSIGNMENT.latest(tx, work.scope.conference)
    if latest and not (latest.summary.has_seats or request.assignment):
        shortage = latest.summary.shortage
        assert shortage  # Only a shortage leaves a run without seats.
        why = "" if screen else f". {shortage.explanation.rstrip('.')}"
        papers = () if screen else shortage.papers
        report.note(ExportNotice.ASSIGNMENT_INFEASIBLE(job=latest.id, why=why, papers=papers))
    if screen:
        report.note(ExportNotice.EXPORT_SCREENED())


def _faults(
    tx: Tx, work: Work, run: AnyRun, screen: Screen, report: ValidationReport
) -> list[Flaw]:
    """Returns a run's problems under today's records. Warns of these, and of any staleness."""
    faults = of_source(tx, work.scope, work.blobs, run)
    stale = freshness.flaws(tx, work.scope, work.blobs, run.id)
    shown = [each for each in {*faults, *stale} if each.paper not in screen.hidden]
    for problem, why in _WHY_LEFT_OUT.items():
        for pair in sorted((each.paper, each.reviewer) for each in shown if each.kind == problem):
            report.note(ExportNotice.SEATS_LEFT_OUT(*pair, reason=why))
    others = [each for each in shown if each.kind not in PROBLEMS]
    for notices in as_notices(others, run.kind).values():
        report.note(*notices)
    return faults


def _warn_of_escaped_formulas(files: Mapping[str, bytes], report: ValidationReport) -> None:
    for name, data in files.items():
        escaped = _ESCAPED_FORMULA.findall(data.decode()) if name.endswith((".csv", ".txt")) else []
        if name != "removals.csv":
            report.note(*(ExportNotice.FORMULAS_GUARDED(file=name, value=each) for each in escaped))


def _removals(results: OutgoingResults) -> bytes:
    addresses: Mapping[str, str] = {**results.addresses, **results.former_addresses}
    rows = ((paper, reviewer, addresses.get(reviewer, "")) for paper, reviewer in results.removed)
    return b"".join(csv_chunks(("paper", "reviewer", "email"), rows))
