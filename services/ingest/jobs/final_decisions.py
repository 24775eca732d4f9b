"""Selects the decisions to export to a platform, and reports why the others are held back."""

import json
from collections.abc import Sequence

from peerage.services.ingest.jobs import outdated_decisions
from peerage.shared.api.decisions import PaperDecision, contested
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import ExportRequest
from peerage.shared.domain.ids import natural_key
from peerage.shared.domain.statuses import EARLY_REJECTED, is_turned_down, why_held_back
from peerage.shared.errors import ValidationReport
from peerage.shared.notices import ExportNotice
from peerage.shared.records import outbox, queries
from peerage.shared.records.participants import participants_of
from peerage.shared.results import runs
from peerage.shared.results.runs import StoredDecisions
from peerage.shared.runtime.jobs import missed
from peerage.shared.runtime.jobs.work import Work
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx


def to_send(
    tx: Tx,
    work: Work,
    request: ExportRequest,
    run: StoredDecisions | None,
    rows: Sequence[PaperDecision],
    report: ValidationReport,
) -> list[PaperDecision]:
    """Returns the run's decisions that are final and not out of date."""
    if run is None:
        return []
    scope, taking_part = work.scope, participants_of(tx, work.scope).papers
    in_play = contested(rows, run.summary)
    report.note(*(ExportNotice.PAPERS_GONE(r.paper) for r in rows if r.paper not in taking_part))
    columns = schema.papers.c["id", "status", "decided_as"]
    papers = tx.execute(queries.papers(scope).with_only_columns(*columns)).all()
    on_platform = {paper.id: paper.decided_as for paper in papers}
    early = {paper.id for paper in papers if paper.status == EARLY_REJECTED}
    in_play -= early
    rows = [row for row in rows if row.paper in taking_part]
    rejected_there = {paper for paper in early if is_turned_down(on_platform[paper])}
    rows = [row for row in rows if row.decision == "accept" or row.paper not in rejected_there]
    if request.only_early_rejections:
        rows = [row for row in rows if row.paper in early and row.decision != "accept"]

    if rows and (failed := missed.import_since(tx, work.id, run.id, Kind.DECISIONS)):
        report.note(ExportNotice.IMPORT_FAILED(what="decision", job=failed, step="decide again"))
        return []
    outdated = outdated_decisions.among(tx, scope, work.blobs, run, rows)
    told, left_out = outbox.told_decisions(tx, scope), set()
    for row in sorted(rows, key=lambda row: (row.paper not in outdated, natural_key(row.paper))):
        notice = why_held_back(
            row.paper,
            row.decision,
            row.next_step,
            on_platform[row.paper],
            is_override=bool(row.override),
            is_contested=row.paper in in_play,
        )
        opposite = "reject" if row.decision == "accept" else "accept"
        if not (notice or row.override) and told.get(row.paper, "").startswith(opposite):
            notice = ExportNotice.DECISIONS_OVERTURN_LETTERS(row.paper)
        if row.paper in outdated and not row.next_step:
            notice = ExportNotice.DECISIONS_OUT_OF_DATE(row.paper)
        if notice:
            report.note(notice)
            left_out.add(row.paper)
    return [row for row in rows if row.paper not in left_out]


def after_earlier_exports(
    tx: Tx,
    work: Work,
    platform: str,
    rows: Sequence[PaperDecision],
    leaving: Sequence[PaperDecision],
    report: ValidationReport,
) -> dict[str, str]:
    """Returns each paper's latest exported decision, counting this export's.

    Warns of each paper whose decision has changed since an earlier export to the platform.
    """
    exports = runs.EXPORT.all(tx, work.scope.conference)
    own = (each.blobs for each in exports if each.summary.platform == platform)
    digest = next((blobs[runs.DECIDED] for blobs in own if runs.DECIDED in blobs), None)
    earlier: dict[str, str] = json.loads(work.blobs.get(digest)) if digest else {}
    for row in rows:
        if (old := earlier.get(row.paper, row.decision)) != row.decision:
            report.note(ExportNotice.DECISIONS_CHANGED(row.paper, old=old, new=row.decision))
    return earlier | {row.paper: row.decision for row in leaving}
