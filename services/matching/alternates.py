"""Who else could review a paper."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from peerage.services.matching import inputs
from peerage.services.matching.formulation import Formulation
from peerage.services.matching.panels import Panels
from peerage.services.matching.solvers.candidates import Scan
from peerage.services.matching.solvers.problem import Prices, Problem
from peerage.services.matching.sources import open_blend
from peerage.shared import assignments
from peerage.shared.api.assignments import Candidate, Candidates, WhoElse
from peerage.shared.api.settings import MatchingSettings
from peerage.shared.catalogue import conflicts
from peerage.shared.errors import BadInputError, Findings, NotFoundError
from peerage.shared.matrix import Bools, Ints
from peerage.shared.questions import Desk

COLUMNS = ("paper", "area_chair", "rank", "reviewer", "score", "has_room")


def table(filled: Sequence[Panels], count: int) -> Iterator[tuple[object, ...]]:
    """For each paper the best who are eligible and not on it, those with room for it first."""
    side, problem = filled[0].side, filled[0].problem
    chairs, others = defaultdict(list), conflicts.other_ids(side.inputs.committee)
    for paper, chair in filled[1].side.named(filled[1].pairs) if filled[1:] else ():
        chairs[paper].append(chair)
    seated = side.named(filled[0].pairs) + [(p, c) for p, own in chairs.items() for c in own]
    taken = side.numbered((p, same) for p, r in seated for same in (r, *others.get(r, ())))
    has_room = problem.remaining(filled[0].pairs)[2] > 0
    open_problem = Problem(problem.scores, problem.demand, problem.min_load, problem.max_load)
    scan = Scan(open_problem, np.random.default_rng(0))
    busy = np.where(problem.max_load > 0, 2 * scan.reach * ~has_room, np.inf)
    # Some to spare, as the scan is not exact among scores that are nearly equal.
    pairs = scan.best_for_papers(
        Prices(np.zeros(len(side.papers)), busy), count + 3, -np.inf, taken
    )
    rows, columns = problem.split(pairs)
    scores = problem.scores_of(pairs)
    order = np.lexsort((-scores, ~has_room[columns], rows))
    ranks = np.arange(1, len(order) + 1) - np.searchsorted(rows[order], rows[order])
    order, ranks = order[ranks <= count], ranks[ranks <= count].tolist()
    details = scores[order].round(7).tolist(), has_room[columns[order]].tolist()
    for (paper, reviewer), rank, score, room in zip(
        side.named(pairs[order]), ranks, *details, strict=True
    ):
        yield paper, chairs[paper], rank, reviewer, score, room


def candidates(desk: Desk, question: WhoElse) -> Candidates:
    run = assignments.usable(desk.tx, desk.scope.conference, question.run)
    settings, paper = MatchingSettings(**run.summary["settings"]), question.paper
    found = inputs.load(desk.tx, desk.scope)
    seats = {(p, reviewer): role for p, reviewer, role in assignments.seats(desk.tx, run.id)}
    role: Any = seats.pop((paper, question.replacing), None) if question.replacing else "reviewer"
    if role is None:
        raise BadInputError(f"{question.replacing!r} is not assigned to paper {paper!r}.")
    side, others = Formulation(found, role), conflicts.other_ids(found.committee)
    if (row := side.row_of.get(paper)) is None:
        raise NotFoundError(f"No paper {paper!r} takes part in the conference.")

    seated = [r for p, r in seats if p == paper] + [question.replacing or ""]
    same = [(paper, other) for member in seated for other in (member, *others.get(member, ()))]
    eligible = np.ones(len(side.members), bool)
    barred = side.numbered([*found.conflicts, *found.declines, *same])
    eligible[barred[barred // len(eligible) == row] % len(eligible)] = False
    for papers, outsiders in side.tracks:
        eligible &= ~(papers[row] & outsiders)
    problem, pairs = side.problem(settings), side.numbered(seats)
    breaks, load = _would_break(problem, pairs, row), problem.counts(pairs)[1]
    with open_blend(side, settings, desk.blobs, Findings()) as blend:
        scores = blend.rows(slice(row, row + 1))[0]
        ranked = np.lexsort((-scores, np.any([*breaks.values()], axis=0)))
        ranked = ranked[eligible[ranked]][: question.limit]
        parts = dict(
            zip(np.sort(ranked), blend.parts(row * len(scores) + np.sort(ranked)), strict=True)
        )
    return Candidates(
        items=[
            Candidate(
                reviewer=side.members[column].id,
                score=scores[column],
                parts=parts[column],
                load=load[column],
                max_load=problem.max_load[column],
                breaks=[rule for rule, members in breaks.items() if members[column]],
            )
            for column in ranked.tolist()
        ]
    )


def _would_break(problem: Problem, pairs: Ints, row: int) -> dict[str, Bools]:
    """For each rule, the members who would break it by joining this paper."""
    joining = row * len(problem.max_load) + np.arange(len(problem.max_load))
    breaks = {
        "max_load": problem.remaining(pairs)[2] <= 0,
        "no_mutual_reviewing": np.isin(joining, problem.mirrors(pairs)[1]),
    }
    for quota in problem.quotas:
        breaks[quota.name] = (quota.classes >= 0) & (quota.room(quota.cells(joining), pairs) == 0)
    return breaks
