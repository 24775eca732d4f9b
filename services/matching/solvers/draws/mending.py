"""Changes the seats of a draw that break a rule, without raising any pair over the cap.

A pair that was not drawn may be used only if a random throw opens it. The odds are set so that each
pair is drawn or open with exactly the cap's probability, which therefore bounds its chance of being
chosen.
"""

from dataclasses import replace

import numpy as np

from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.pairs import merged, no_pairs, of_papers
from peerage.services.matching.solvers.pricing import extremes
from peerage.services.matching.solvers.problem import FORBIDDEN, Lottery, Problem
from peerage.services.matching.solvers.total import TotalSolver
from peerage.shared.numerics.arrays import Bools, Ints, row_blocks

_SIDES = 2**16  # the sides of the die that is thrown to open a pair


def mended(
    problem: Problem, lottery: Lottery, drawn: Ints, rng: np.random.Generator, budget: Budget
) -> Ints:
    """Returns the draw, changed to keep the hard rules. It stays as full if open pairs allow.

    The lottery's pairs must be sorted.
    """
    papers = _in_breach(problem, drawn)
    if not len(papers):
        return drawn
    throws = _Throws(problem, lottery, drawn, rng)
    certain = problem.unrandomised().filled_by(drawn)
    for free in (papers, np.arange(len(problem.demand))):
        others = drawn[~np.isin(drawn // problem.width, free)]
        part = certain.part(free, others)
        throws.close(part, free)
        part = _with_bonus_for_drawn(part, of_papers(drawn, free, problem.width))
        rows, columns = part.split(TotalSolver(part, budget).best().pairs)
        pairs = merged(others, free[rows] * problem.width + columns)
        if not certain.missing(pairs):
            break
    return pairs


def _in_breach(problem: Problem, drawn: Ints) -> Ints:
    """Returns the papers whose panel breaks a hard or soft rule, or leaves a subject uncovered."""
    papers = [problem.clashes(rule, drawn)[:, 0] // problem.width for rule in problem.clash_rules]
    for quota in problem.quotas:
        cells = quota.cells(np.setdiff1d(drawn, problem.kept))
        cells, sizes = np.unique(cells[cells >= 0], return_counts=True)
        papers.append(cells[sizes > quota.room(cells, problem.kept)] // quota.width)
    if coverage := problem.coverage:
        papers.append(coverage.unmet(drawn) // coverage.subjects)
    return merged(no_pairs(), *papers)


def _with_bonus_for_drawn(problem: Problem, drawn: Ints) -> Problem:
    """Returns the problem in which a seat changes only to end a breach. Modifies the scores.

    Drawn pairs get a bonus, and every penalty and reward rises by the same amount.
    """
    sample = problem.scores[:: len(problem.demand) // 256 + 1]
    low, high = extremes(sample)
    bonus = high - low or 1
    problem.scores.flat[drawn] += bonus
    coverage = problem.coverage
    return replace(
        problem,
        quotas=tuple(replace(quota, price=quota.price + bonus) for quota in problem.quotas),
        clash_rules=tuple(replace(rule, price=rule.price + bonus) for rule in problem.clash_rules),
        coverage=coverage and replace(coverage, reward=coverage.reward + bonus),
    )


class _Throws:
    """A uniform throw for every pair: its paper's throw plus its reviewer's, modulo _SIDES."""

    def __init__(
        self, problem: Problem, lottery: Lottery, drawn: Ints, rng: np.random.Generator
    ) -> None:
        self._cap = float(problem.cap)
        self._papers = rng.integers(_SIDES, size=len(problem.demand), dtype=np.uint16)
        self._reviewers = rng.integers(_SIDES, size=problem.width, dtype=np.uint16)
        papers, reviewers = problem.split(lottery.pairs)
        chances = lottery.probabilities
        throws = (self._papers[papers] + self._reviewers[reviewers] + 1.0) / _SIDES
        is_open = throws * (1 - chances) <= self._cap - chances
        self._closed = lottery.pairs[~is_open & ~np.isin(lottery.pairs, drawn)]
        self._drawn = drawn

    def close(self, problem: Problem, papers: Ints) -> None:
        """Forbids each pair that is neither drawn nor open, in the subproblem of these papers."""
        scores = problem.scores
        drawn = of_papers(self._drawn, papers, problem.width)
        # Some are forbidden already, as they clash with a pair of another paper.
        held = scores.flat[drawn]
        for rows in row_blocks(scores.shape):
            throws = self._papers[papers[rows], None] + self._reviewers
            is_closed: Bools = throws > int(self._cap * _SIDES) - 1
            np.putmask(scores[rows], is_closed, FORBIDDEN)
        scores.flat[of_papers(self._closed, papers, problem.width)] = FORBIDDEN
        scores.flat[drawn] = held
