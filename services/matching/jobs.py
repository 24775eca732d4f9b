"""The assignment job."""

import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from peerage.services.matching import blend, check, flow, shortage
from peerage.services.matching.formulation import formulate
from peerage.services.matching.inputs import load
from peerage.services.matching.sources import open_sources
from peerage.shared import runs, schema
from peerage.shared.api.results import AssignmentSummary, Shortage
from peerage.shared.catalogue import views
from peerage.shared.database import Tx, insert_many
from peerage.shared.errors import BadInputError, Findings, counted
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.lifecycle import Order
from peerage.shared.jobs.work import Done, Handlers, Wait, Work


def run_assignment(work: Work) -> Done | Wait:
    with work.database.read() as tx:
        settings = views.settings(tx, work.scope, {"matching": work.request}).matching
        inputs = load(tx, work.scope, settings)
    if isinstance(inputs, Order):
        return Wait([inputs], "Scoring", until=0.6)
    papers, findings = inputs.papers, Findings()
    reviewers = [reviewer for reviewer in inputs.reviewers if reviewer.role == "reviewer"]
    if not papers or not reviewers:
        raise BadInputError(f"There are no {'reviewers' if papers else 'papers'} to match.")

    work.progress(0.1, "Blending scores")
    with open_sources(inputs, reviewers, work.blobs) as sources:
        weights = blend.shares(list(sources), settings.weights, findings)
        scores = blend.blend(sources, weights, (len(papers), len(reviewers)))
    problem = formulate(inputs, reviewers, scores, findings)

    work.progress(0.3, "Solving")
    started = time.perf_counter()
    solution = flow.solve(problem, settings.seed)
    verdict = check.verify(problem, solution)
    cut = shortage.explain(problem, solution.pairs) if verdict.short else None
    seconds = time.perf_counter() - started

    usable = cut is None or settings.allow_shortfall
    pairs = solution.pairs if usable else solution.pairs[:0]
    rows, columns = problem.split(pairs)
    values = problem.scores_of(pairs)
    sums = np.bincount(rows, values, len(papers))[problem.demand > 0]
    summary = AssignmentSummary(
        status=("optimal" if verdict.optimal and not cut else "feasible")
        if usable
        else "infeasible",
        total=verdict.total if usable else None,
        bound=verdict.bound if usable else None,
        worst_paper=sums.min() if usable and len(sums) else None,
        solve_seconds=seconds,
        shortage=cut and _shortage(cut, papers, reviewers),
        settings=settings,
        inputs=work.blobs.put(inputs.manifest()),
        weights=weights,
        papers=len(papers),
        reviewers=len(reviewers),
        pairs=len(pairs),
        conflicts=len(inputs.conflicts),
        scores=runs.histogram(values),
        loads=dict(sorted(Counter(problem.counts(pairs)[1].tolist()).items())) if usable else {},
        warnings=findings.warnings,
    )
    kept = np.isin(pairs, problem.kept)
    table = [
        {
            "run_id": work.id,
            "position": position,
            "paper": papers[rows[at]].id,
            "reviewer": reviewers[columns[at]].id,
            "score": float(values[at]),
            "role": "reviewer",
            "kept": bool(kept[at]),
        }
        for position, at in enumerate(np.lexsort((-values, rows)))
    ]

    def save(tx: Tx) -> None:
        runs.save(tx, work, Kind.ASSIGNMENT, summary, {runs.INPUTS: summary.inputs})
        insert_many(tx, schema.assignment_pairs, table)

    return Done(save)


def _shortage(cut: shortage.Cut, papers: Sequence[Any], reviewers: Sequence[Any]) -> Shortage:
    some_papers = counted(len(cut.papers), "paper")
    some_reviewers = counted(len(cut.reviewers), "reviewer")
    needed, offered = counted(cut.needed, "review"), cut.needed - cut.missing
    if cut.rule == "demand":
        explanation = (
            f"{some_papers} must get {needed}, and the {some_reviewers} who may review there "
            f"can give {offered:,}"
        )
    else:
        explanation = (
            f"{some_reviewers} must give at least {needed}, and the {some_papers} open to them "
            f"can take {offered:,}"
        )
    return Shortage(
        rule=cut.rule,
        papers=[papers[row].id for row in cut.papers],
        reviewers=[reviewers[column].id for column in cut.reviewers],
        missing=cut.missing,
        explanation=f"{explanation}: {cut.missing:,} missing.",
    )


HANDLERS: Handlers = {Kind.ASSIGNMENT: run_assignment}
