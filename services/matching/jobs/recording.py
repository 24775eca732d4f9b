"""From filled panels to a run: its summary, its pairs and its files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from peerage.services.matching.formulation import breaches
from peerage.services.matching.formulation.panels import AssignmentRequest, Panels
from peerage.services.matching.jobs import alternates
from peerage.services.matching.solvers import check
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.candidates import best_sums
from peerage.shared.api.assignments import AssignmentSummary, Breach, OpenSeats
from peerage.shared.api.jobs import Kind
from peerage.shared.api.settings import MatchingSettings
from peerage.shared.domain.sources import BIDS
from peerage.shared.errors import ValidationReport, counted, listed
from peerage.shared.files.spreadsheets import csv_chunks
from peerage.shared.results import assignments, runs
from peerage.shared.runtime.jobs.work import Done, Work
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row, Tx, insert_many

_NO_FIGURES: dict[str, Any] = {"status": "infeasible", "loads": {}}


def record(
    work: Work,
    filled: Sequence[Panels],
    settings: MatchingSettings,
    brief: AssignmentRequest,
    budget: Budget,
    report: ValidationReport,
) -> Done:
    reviewers, found = filled[0], filled[0].side.inputs
    shortage = next((panels.shortage for panels in filled if panels.shortage), None)
    usable = shortage is None or settings.allow_shortfall
    pairs = reviewers.pairs if usable else reviewers.pairs[:0]
    rows = [row for panels in filled for row in _rows(panels)] if usable else []
    rows.sort(key=lambda row: reviewers.side.row_of[row["paper"]])
    mutual = _mutual(reviewers, report) if usable else []
    if unwilling := [row for row in rows if row["parts"].get(BIDS) == 0 and not row["kept"]]:
        named = listed(f"{row['reviewer']} on paper {row['paper']}" for row in unwilling)
        report.warn(f"Assigned although their bid counts as 0: {named}")
    summary = AssignmentSummary(
        **(_figures(filled, settings, report) if usable else _NO_FIGURES),
        solve_seconds=sum(panels.solved.seconds for panels in filled if panels.solved),
        time_limit_hit=budget.ran_out,
        shortage=shortage,
        open_seats=[seats for panels in filled for seats in _open_seats(panels)],
        settings=settings,
        inputs=work.blobs.put(found.manifest(swapped_out=sorted(brief.barred))),
        weights=reviewers.weights,
        papers=len(found.papers),
        reviewers=len(reviewers.side.members),
        pairs=len(pairs),
        conflicts=len(found.conflicts),
        scores=runs.histogram(reviewers.problem.scores_of(pairs)),
        bids=_bids(reviewers, rows),
        mutual_reviewing=mutual,
        warnings=report.warnings + ["The search hit matching.time_limit"] * budget.ran_out,
    )
    blobs = {runs.INPUTS: summary.inputs} | (_files(work, filled, settings) if usable else {})

    def save(tx: Tx) -> None:
        if brief.base is not None:
            _relate(tx, summary, brief.base, rows if usable else None)
        runs.save(tx, work, Kind.ASSIGNMENT, summary, blobs)
        placed = [row | {"run_id": work.id, "position": at} for at, row in enumerate(rows)]
        insert_many(tx, schema.assignment_pairs, placed)
        if usable:
            assignments.make_current(tx, work.scope.conference, work.id)

    return Done(save)


def _rows(panels: Panels) -> Iterator[dict[str, Any]]:
    """From the highest score."""
    scores, named = panels.problem.scores_of(panels.pairs), panels.side.named(panels.pairs)
    kept = np.isin(panels.pairs, panels.problem.kept).tolist()
    for at in np.argsort(-scores, kind="stable").tolist():
        yield {
            "paper": named[at][0],
            "reviewer": named[at][1],
            "score": float(scores[at]),
            "role": panels.side.role,
            "kept": kept[at],
            "parts": panels.parts[at],
        }


def _figures(
    filled: Sequence[Panels], settings: MatchingSettings, report: ValidationReport
) -> dict[str, Any]:
    reviewers, *chairs = filled
    problem, solved = reviewers.problem, reviewers.solved
    sums = problem.sums(reviewers.pairs)
    figures: dict[str, Any] = {
        "status": "feasible",
        "total": sums.sum(),
        "worst_paper": sums[problem.demand > 0].min() if problem.demand.any() else None,
        "loads": _loads(reviewers),
        "area_chair_loads": _loads(chairs[0]) if chairs else {},
    }
    if solved:
        optimal = solved.optimal and not any(panels.shortage for panels in filled)
        figures |= {
            "status": "optimal" if optimal else "feasible",
            "bound": max(solved.bound, sums.sum()),
            "gap": solved.verdict.gap,
            "expected_total": solved.verdict.value if solved.solution.lottery else None,
            "costs": solved.costs,
        }
        _warn_of_floors(reviewers, settings, report)
    return figures


def _warn_of_floors(panels: Panels, settings: MatchingSettings, report: ValidationReport) -> None:
    problem, papers = panels.problem, panels.side.papers
    sums = np.where(problem.demand > 0, problem.sums(panels.pairs), np.inf)
    if settings.min_paper_score is not None:
        under = [papers[at].id for at in np.flatnonzero(sums < settings.min_paper_score - 1e-7)]
        if under:
            report.warn(f"Papers that stay under min_paper_score: {listed(under, 100)}")
    elif settings.objective == "fair":
        pinned = (sums <= sums.min() + 1e-9) & (sums >= best_sums(problem) - 1e-9)
        if pinned.any() and np.isfinite(sums.min()):
            names = listed(papers[at].id for at in np.flatnonzero(pinned))
            report.warn(
                f"Papers that already have their best reviewers pin the floor: {names}. "
                "To lift the others further, use the objective concave, or min_paper_score"
            )


def _loads(panels: Panels) -> dict[int, int]:
    return dict(sorted(Counter(panels.problem.counts(panels.pairs)[1].tolist()).items()))


def _open_seats(panels: Panels) -> Iterator[OpenSeats]:
    unfilled, side = panels.problem.remaining(panels.pairs)[0], panels.side
    for row in np.flatnonzero(unfilled > 0).tolist():
        yield OpenSeats(paper=side.papers[row].id, role=side.role, seats=unfilled[row])


def _mutual(panels: Panels, report: ValidationReport) -> list[Breach]:
    """Also warns of the quotas that pairs which had to stay break."""
    side, problem = panels.side, panels.problem.with_only(*(q.name for q in panels.problem.quotas))
    for breach in check.breaches(problem, panels.pairs):
        report.warn(f"Among pairs that had to stay, {breaches.described(side, breach).message}")
    found = list(check.mutual_reviewing(side.authors, panels.pairs, len(side.members)))
    if found:
        report.warn(f"Two reviewers review each other's papers in {counted(len(found), 'case')}")
    return [breaches.described(side, breach) for breach in found]


def _bids(panels: Panels, rows: Sequence[dict[str, Any]]) -> dict[str, tuple[int, int]]:
    side = panels.side
    bids = {
        pair: bid if isinstance(bid, str) else f"{bid:.2g}"
        for pair, bid in side.inputs.bids.items()
        if pair[1] in side.column_of
    }
    met = Counter(bids.get((row["paper"], row["reviewer"])) for row in rows)
    return {bid: (met[bid], made) for bid, made in sorted(Counter(bids.values()).items())}


def _files(work: Work, filled: Sequence[Panels], settings: MatchingSettings) -> dict[str, str]:
    reviewers, files = filled[0], {}
    if settings.alternates:
        files["alternates.csv"] = csv_chunks(
            alternates.COLUMNS, alternates.table(filled, settings.alternates)
        )
    if reviewers.solved and (lottery := reviewers.solved.solution.lottery):
        order = np.argsort(lottery.pairs)
        chances = zip(
            reviewers.side.named(lottery.pairs[order]),
            lottery.probabilities[order].tolist(),
            strict=True,
        )
        files["probabilities.csv"] = csv_chunks(
            ("paper", "reviewer", "probability"), ((*pair, p) for pair, p in chances)
        )
    return {name: work.blobs.put_chunks(chunks) for name, chunks in files.items()}


def _relate(
    tx: Tx, summary: AssignmentSummary, base: Row, rows: Sequence[dict[str, Any]] | None
) -> None:
    summary.base = base.id
    if rows is not None:
        seats = {(row["paper"], row["reviewer"], row["role"]) for row in rows}
        summary.changes = assignments.changes(assignments.seats(tx, base.id), seats)
