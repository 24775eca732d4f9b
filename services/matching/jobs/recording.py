"""From filled panels to a run: its summary, its pairs and its files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from peerage.services.matching.formulation import breaches, suspicions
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
    request: AssignmentRequest,
    budget: Budget,
    report: ValidationReport,
) -> Done:
    """Summarises the panels, and returns what saves them as a run.

    The run becomes the current one, unless it falls short and the settings do not allow that.
    """
    reviewers = filled[0]
    snapshot = reviewers.formulation.snapshot
    shortage = next((panels.shortage for panels in filled if panels.shortage), None)
    usable = shortage is None or settings.allow_shortfall
    pairs = reviewers.pairs if usable else reviewers.pairs[:0]
    rows = [row for panels in filled for row in _rows(panels)] if usable else []
    rows.sort(key=lambda row: reviewers.formulation.row_of[row["paper"]])
    mutual = _mutual(reviewers, report) if usable else []
    if unwilling := [row for row in rows if row["parts"].get(BIDS) == 0 and not row["kept"]]:
        named = listed(f"{row['reviewer']} on paper {row['paper']}" for row in unwilling)
        report.warn(f"Assigned although their bid counts as 0: {named}")
    figures = _figures(filled, settings, report) if usable else _NO_FIGURES
    suspicions.warn(snapshot, [(row["paper"], row["reviewer"]) for row in rows], report)
    warnings = report.warnings
    if budget.ran_out:
        warnings.append("The search hit matching.time_limit")
    summary = AssignmentSummary(
        **figures,
        solve_seconds=sum(panels.solved.seconds for panels in filled if panels.solved),
        time_limit_hit=budget.ran_out,
        shortage=shortage,
        open_seats=[seats for panels in filled for seats in _open_seats(panels)],
        settings=settings,
        inputs=work.blobs.put(snapshot.manifest(swapped_out=sorted(request.barred))),
        weights=reviewers.weights,
        papers=len(snapshot.papers),
        reviewers=len(reviewers.formulation.members),
        pairs=len(pairs),
        conflicts=len(snapshot.conflicts.barred),
        scores=runs.histogram(reviewers.problem.scores_of(pairs)),
        bids=_bids(reviewers, rows),
        mutual_reviewing=mutual,
        warnings=warnings,
    )
    blobs = {runs.INPUTS: summary.inputs} | (_files(work, filled, settings) if usable else {})

    def save(tx: Tx) -> None:
        if request.base is not None:
            _compare_with_base(tx, summary, request.base, rows if usable else None)
        runs.save(tx, work, Kind.ASSIGNMENT, summary, blobs)
        placed = [row | {"run_id": work.id, "position": at} for at, row in enumerate(rows)]
        insert_many(tx, schema.assignment_pairs, placed)
        if usable:
            assignments.make_current(tx, work.scope.conference, work.id)

    return Done(save)


def _rows(panels: Panels) -> Iterator[dict[str, Any]]:
    """Yields a row for each pair, from the highest score."""
    scores = panels.problem.scores_of(panels.pairs)
    named = panels.formulation.named(panels.pairs)
    kept = np.isin(panels.pairs, panels.problem.kept).tolist()
    for at in np.argsort(-scores, kind="stable").tolist():
        yield {
            "paper": named[at][0],
            "reviewer": named[at][1],
            "score": float(scores[at]),
            "role": panels.formulation.role,
            "kept": kept[at],
            "parts": panels.parts[at],
        }


def _figures(
    filled: Sequence[Panels], settings: MatchingSettings, report: ValidationReport
) -> dict[str, Any]:
    """Returns the fields of the summary that only a run with pairs has."""
    reviewers, *chairs = filled
    problem = reviewers.problem
    solved = reviewers.solved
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
    problem = panels.problem
    papers = panels.formulation.papers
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
    """Returns how many members have each load."""
    return dict(sorted(Counter(panels.problem.counts(panels.pairs)[1].tolist()).items()))


def _open_seats(panels: Panels) -> Iterator[OpenSeats]:
    formulation = panels.formulation
    unfilled = panels.problem.remaining(panels.pairs)[0]
    for row in np.flatnonzero(unfilled > 0).tolist():
        yield OpenSeats(
            paper=formulation.papers[row].id, role=formulation.role, seats=unfilled[row]
        )


def _mutual(panels: Panels, report: ValidationReport) -> list[Breach]:
    """Returns the cases of mutual reviewing and warns of them.

    It also warns of the quotas that pairs which had to stay break.
    """
    formulation = panels.formulation
    problem = panels.problem.with_only(*(quota.name for quota in panels.problem.quotas))
    for breach in check.breaches(problem, panels.pairs):
        report.warn(
            f"Among pairs that had to stay, {breaches.described(formulation, breach).message}"
        )
    cases = list(
        check.mutual_reviewing(formulation.authors, panels.pairs, len(formulation.members))
    )
    if cases:
        report.warn(f"Two reviewers review each other's papers in {counted(len(cases), 'case')}")
    return [breaches.described(formulation, breach) for breach in cases]


def _bids(panels: Panels, rows: Sequence[dict[str, Any]]) -> dict[str, tuple[int, int]]:
    """Returns for each kind of bid how many were assigned, and how many were made."""
    formulation = panels.formulation
    bids = {
        pair: bid if isinstance(bid, str) else f"{bid:.2g}"
        for pair, bid in formulation.snapshot.bids.items()
        if pair[1] in formulation.column_of
    }
    met = Counter(bids.get((row["paper"], row["reviewer"])) for row in rows)
    return {bid: (met[bid], made) for bid, made in sorted(Counter(bids.values()).items())}


def _files(work: Work, filled: Sequence[Panels], settings: MatchingSettings) -> dict[str, str]:
    """Stores the run's CSV files, and returns their blobs by name."""
    reviewers = filled[0]
    files = {}
    if settings.alternates:
        files["alternates.csv"] = csv_chunks(
            alternates.COLUMNS, alternates.table(filled, settings.alternates)
        )
    if reviewers.solved and (lottery := reviewers.solved.solution.lottery):
        order = np.argsort(lottery.pairs)
        chances = zip(
            reviewers.formulation.named(lottery.pairs[order]),
            lottery.probabilities[order].tolist(),
            strict=True,
        )
        files["probabilities.csv"] = csv_chunks(
            ("paper", "reviewer", "probability"), ((*pair, p) for pair, p in chances)
        )
    return {name: work.blobs.put_chunks(chunks) for name, chunks in files.items()}


def _compare_with_base(
    tx: Tx, summary: AssignmentSummary, base: Row, rows: Sequence[dict[str, Any]] | None
) -> None:
    """Adds to a revision's summary its base run, and how it differs from that."""
    summary.base = base.id
    if rows is not None:
        seats = {(row["paper"], row["reviewer"], row["role"]) for row in rows}
        summary.changes = assignments.changes(assignments.seats(tx, base.id), seats)
