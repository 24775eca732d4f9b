"""The shortest chain of moves that fills a seat which nobody with room may take.

Somebody whose load is full comes over from another paper, whose seat is then filled in the same
way, until one is taken by somebody with room. A breadth-first search finds the fewest such moves.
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
    leaves: int | None  # a paper, or None for one who has room


def shortest(problem: Problem, pairs: Ints, movable: Ints, paper: int) -> list[Move]:
    """Returns the fewest moves that give a paper one more reviewer, or none if there are none.

    Only the `movable` among `pairs` are taken apart. Higher scores are tried first.
    """
    room = problem.remaining(pairs)[2]
    if not (room > 0).any():
        return []
    search = _Search(problem, pairs)
    papers_of = defaultdict(list)
    for row, column in zip(*(side.tolist() for side in problem.split(movable)), strict=True):
        papers_of[column].append(row)
    untried = room >= 0
    queue: deque[tuple[int, list[Move]]] = deque([(paper, [])])
    while queue:
        row, moves = queue.popleft()
        allowed = search.may_join(row, moves[-1].reviewer if moves else None)
        columns = np.flatnonzero(allowed & untried)
        columns = columns[np.argsort(-problem.scores[row, columns], kind="stable")]
        for column in columns[room[columns] > 0].tolist():
            if search.keeps_the_rules(chain := [*moves, Move(column, row, None)]):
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
    width = len(problem.max_load)
    left = [move.leaves * width + move.reviewer for move in moves if move.leaves is not None]
    joined = [move.to * width + move.reviewer for move in moves]
    return merged(np.setdiff1d(pairs, left), np.array(joined, np.int64))


class _Search:
    def __init__(self, problem: Problem, pairs: Ints) -> None:
        self._problem, self._pairs = problem.with_only(*problem.hard_rules), pairs

    def may_join(self, paper: int, leaving: int | None) -> Bools:
        """Returns who could join a paper's panel, once `leaving` has left it."""
        problem = self._problem
        panel = self._on(paper, self._pairs)
        allowed: Bools = np.isfinite(problem.scores[paper])
        others = self._pairs
        if leaving is not None:
            others = others[others != paper * problem.width + leaving]
        allowed[panel] = allowed[problem.barred(others, np.array([paper])) % problem.width] = False
        for quota in problem.quotas:
            classes, sizes = np.unique(quota.classes[panel[panel != leaving]], return_counts=True)
            is_full = np.isin(quota.classes, classes[sizes >= quota.most[paper]])
            allowed &= (quota.classes < 0) | ~(is_full | (quota.most[paper] == 0))
        return allowed

    def keeps_the_rules(self, moves: list[Move]) -> bool:
        """Asks the checker, as two of the new pairs could clash with each other."""
        after, before = applied(self._problem, self._pairs, moves), set(self._pairs.tolist())
        return all(before.issuperset(each.pairs) for each in check.breaches(self._problem, after))

    def _on(self, paper: int, pairs: Ints) -> Ints:
        width = len(self._problem.max_load)
        start, stop = np.searchsorted(pairs, [paper * width, (paper + 1) * width])
        return pairs[start:stop] - paper * width
