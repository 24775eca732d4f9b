"""Each paper's next best reviewers: for alternates.csv, and among its suspected conflicts."""

from collections.abc import Collection, Iterator

import numpy as np

from peerage.services.matching.formulation.blend import Blend
from peerage.services.matching.formulation.panels import Panels
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.solvers.pairs import merged
from peerage.services.matching.solvers.pricing import Pricer
from peerage.services.matching.solvers.problem import Prices, Problem
from peerage.shared.domain import duplicates
from peerage.shared.domain.people import PairIds, by_paper
from peerage.shared.files.spreadsheets import SCORE_DECIMALS

COLUMNS = [
    "paper",
    "area_chair",
    "rank",
    "reviewer",
    "score",
    "has_room",
    "title",
    "name",
    "conflict",
]


def wanted_suspects(panels: Panels, blend: Blend) -> list[PairIds]:
    """Returns the pairs that a suspicion held back, and that beat their paper's weakest seat."""
    formulation, problem = panels.formulation, panels.problem
    conflicts = formulation.snapshot.conflicts
    if conflicts.policy == "warn" or not conflicts.suspected:
        return []
    rows, _ = problem.split(panels.pairs)
    weakest = np.full(len(formulation.papers), np.inf)
    np.minimum.at(weakest, rows, panels.scores)
    weakest[np.bincount(rows, minlength=len(weakest)) < problem.demand] = -np.inf
    suspected = formulation.numbers_of(conflicts.suspected)
    scores, _ = blend.table_at(suspected)
    return formulation.pair_ids(suspected[scores > weakest[problem.split(suspected)[0]] + 1e-6])


def table(
    formulation: Formulation, problem: Problem, seated: Collection[PairIds], count: int
) -> Iterator[tuple[object, ...]]:
    """Yields each paper's best eligible reviewers who are not assigned to it.

    Reviewers with spare capacity come first.
    """
    snapshot = formulation.snapshot
    others = duplicates.other_ids(snapshot.committee)
    committee = snapshot.participants.committee
    chairs = by_paper(pair for pair in seated if committee[pair[1]].role == "area_chair")
    twice = [(paper, other) for paper, own in seated for other in others.get(own, ())]
    taken = merged(formulation.pair_numbers([*seated, *twice]), formulation.suspected_pairs())
    has_room = problem.remaining(formulation.pair_numbers(seated))[2] > 0
    open_problem = Problem(problem.scores, problem.demand, problem.min_load, problem.max_load)
    scan = Pricer(open_problem, np.random.default_rng(0))
    # These prices rank fully loaded reviewers last, and exclude those who take no papers.
    busy = np.where(has_room, 0.0, 2 * scan.score_range)
    busy[problem.max_load <= 0] = np.inf
    # Ask for three extra, as the scan is not exact among scores that are nearly equal.
    pairs = scan.best_for_papers(
        Prices(np.zeros(len(formulation.papers)), busy), count + 3, -np.inf, taken
    )
    rows, columns = problem.split(pairs)
    scores = problem.scores_of(pairs)
    order = np.lexsort((-scores, ~has_room[columns], rows))
    ranks = np.arange(1, len(order) + 1) - np.searchsorted(rows[order], rows[order])
    order, ranks = order[ranks <= count], ranks[ranks <= count].tolist()
    details = (
        scores[order].astype(float).round(SCORE_DECIMALS).tolist(),
        has_room[columns[order]].tolist(),
    )
    entries = zip(formulation.pair_ids(pairs[order]), ranks, *details, strict=True)
    for (paper, reviewer), rank, score, room in entries:
        title, name = snapshot.participants.papers[paper].title, committee[reviewer].name
        conflict = "suspected" if (paper, reviewer) in snapshot.conflicts.suspected else ""
        yield paper, chairs.get(paper, []), rank, reviewer, score, room, title, name, conflict
