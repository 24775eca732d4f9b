"""The shortest augmenting path for a seat that no reviewer with spare capacity may take.

A reviewer at their maximum load moves over from another paper, whose seat is filled in the same
way, until a reviewer with spare capacity takes the last seat. A breadth-first search finds the
fewest such moves.
"""

from collections import defaultdict, deque
from typing import NamedTuple

import numpy as np

from peerage.services.matching.solvers import check
from peerage.services.matching.solvers.pairs import merged
from peerage.services.matching.solvers.problem import Problem
from peerage.shared.numerics.arrays import Bools, Ints


class Move(NamedTuple):
    reviewer: int
    to: int  # a paper
    leaves: int | None  # a paper, or None for a reviewer with spare capacity


def shortest(problem: Problem, pairs: Ints, movable: Ints, paper: int) -> list[Move]:
    """Returns the fewest moves that give a paper one more reviewer, or [] if none can.

    Of `pairs`, only the `movable` may be given up. Higher scores are tried first.
    """
    room = problem.remaining(pairs)[2]
    if not (room > 0).any():
        return []
    problem = problem.with_hard_rules()
    papers_of = defaultdict(list)
    for row, column in zip(*(side.tolist() for side in problem.split(movable)), strict=True):
        papers_of[column].append(row)
    untried = room >= 0
    queue: deque[tuple[int, list[Move]]] = deque([(paper, [])])
    while queue:
        row, moves = queue.popleft()
        allowed = _may_join(problem, pairs, row, moves[-1].reviewer if moves else None)
        columns = np.flatnonzero(allowed & untried)
        columns = columns[np.argsort(-problem.scores[row, columns], kind="stable")]
        for column in columns[room[columns] > 0].tolist():
            if _keeps_the_rules(problem, pairs, chain := [*moves, Move(column, row, None)]):
                return chain
        full = columns[room[columns] == 0]
        untried[full] = False
        on_the_way = {row, *(move.to for move in moves)}
        for column in full.tolist():
            others = (other for other in papers_of[column] if other not in on_the_way)
            queue.extend((other, [*moves, Move(column, row, other)]) for other in others)
    return []


def applied(problem: Problem, pairs: Ints, moves: list[Move]) -> Ints:
    """Returns the pairs after the moves."""
    width = problem.width
    left = [move.leaves * width + move.reviewer for move in moves if move.leaves is not None]
    joined = [move.to * width + move.reviewer for move in moves]
    return merged(np.setdiff1d(pairs, left), np.array(joined, np.int64))


def _may_join(problem: Problem, pairs: Ints, paper: int, leaving: int | None) -> Bools:
    """Returns which reviewers could join a paper's panel once `leaving` has left it."""
    first = paper * problem.width
    panel = pairs[slice(*np.searchsorted(pairs, [first, first + problem.width]))] - first
    others = pairs if leaving is None else pairs[pairs != first + leaving]
    allowed: Bools = np.isfinite(problem.scores[paper])
    allowed[panel] = allowed[problem.barred(others, np.array([paper])) % problem.width] = False
    for quota in problem.quotas:
        classes, sizes = np.unique(quota.classes[panel[panel != leaving]], return_counts=True)
        is_full = np.isin(quota.classes, classes[sizes >= quota.most[paper]])
        allowed &= (quota.classes < 0) | ~(is_full | (quota.most[paper] == 0))
    return allowed


def _keeps_the_rules(problem: Problem, pairs: Ints, moves: list[Move]) -> bool:
    """Returns whether the moves break no rule. Two new pairs could clash with each other."""
    after, before = applied(problem, pairs, moves), set(pairs.tolist())
    return all(before.issuperset(each.pairs) for each in check.breaches(problem, after))
