"""The export job."""

import sqlalchemy as sa

from peerage.services.ingest.platforms import PLATFORMS
from peerage.services.ingest.platforms.outcome import Outcome, table
from peerage.shared import assignments, runs, schema
from peerage.shared.api.assignments import AssignedPair
from peerage.shared.api.decisions import PaperDecision
from peerage.shared.api.resources import ExportRequest
from peerage.shared.api.results import ExportSummary
from peerage.shared.catalogue import views
from peerage.shared.catalogue.roll import roll_of
from peerage.shared.database import Tx
from peerage.shared.errors import BadInputError, Findings
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.work import Done, Work


def run_export(work: Work) -> Done:
    request = ExportRequest.model_validate(work.request)
    with work.database.read() as tx:
        pairs = _rows(tx, work, Kind.ASSIGNMENT, request.assignment)
        decisions = _rows(tx, work, Kind.DECISIONS, request.decisions)
        committee = roll_of(tx, work.scope).committee
        before = _earlier(tx, work, request.changes_since) if pairs else set()
        papers = views.papers(work.scope).with_only_columns(*schema.papers.c["id", "number"])
        numbers = {paper.id: paper.number for paper in tx.execute(papers)}
    if not pairs and not decisions:
        raise BadInputError("There is nothing to export: make an assignment or decisions first.")
    outcome = Outcome(
        pairs=[
            AssignedPair.model_validate(r)
            for r in pairs
            if (r["paper"], r["reviewer"]) not in before
        ],
        removed=sorted(before - {(row["paper"], row["reviewer"]) for row in pairs}),
        numbers=numbers,
        decisions=[PaperDecision.model_validate(row) for row in decisions],
        addresses={name: own[0] for name, m in committee.items() if (own := m.addresses)},
        findings=Findings(),
    )
    written = PLATFORMS[request.platform].write(outcome)
    if outcome.removed and request.platform != "hotcrp":
        written["removals.csv"] = table(("paper", "reviewer"), outcome.removed)
        outcome.findings.warn("The platform has no known upload for removals: see removals.csv")
    files = {name: work.blobs.put(data) for name, data in written.items()}
    summary = ExportSummary(platform=request.platform, warnings=outcome.findings.warnings)
    return Done(lambda tx: runs.save(tx, work, Kind.EXPORT, summary, files))


def _rows(tx: Tx, work: Work, kind: Kind, chosen: str | None) -> list[sa.RowMapping]:
    conference = work.scope.conference
    run = runs.find(tx, conference, kind, chosen) if chosen else runs.current(tx, conference, kind)
    return [] if run is None else list(tx.execute(runs.rows(kind, run.id)).mappings())


def _earlier(tx: Tx, work: Work, since: str | None) -> set[tuple[str, str]]:
    if since is None:
        return set()
    if since == "proposed":
        rows = tx.execute(views.pairs(work.scope, schema.proposed))
        return {(row.paper, row.reviewer) for row in rows}
    earlier = assignments.find(tx, work.scope.conference, since)
    return {seat[:2] for seat in assignments.seats(tx, earlier.id)}
