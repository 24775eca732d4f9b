"""Changing the seats of a draw that break a rule, without making any pair likelier than the cap.

A pair that was not drawn is open to the mending by a throw of its own, at such odds that it is
drawn or open with just the cap's probability. No more likely, then, is it to be chosen.
"""

from dataclasses import replace

import numpy as np

from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.candidates import extremes
from peerage.services.matching.solvers.pairs import merged, no_pairs, of_papers
from peerage.services.matching.solvers.problem import FORBIDDEN, Lottery, Problem
from peerage.services.matching.solvers.total import Totals
from peerage.shared.numerics.arrays import Bools, Ints, row_blocks

_SIDES = 2**16  # of the die that opens a pair


def mended(
    problem: Problem, lottery: Lottery, drawn: Ints, rng: np.random.Generator, budget: Budget
) -> Ints:
    """Returns a draw that keeps the hard rules. It is as full as `drawn`, if the open pairs allow.

    The lottery's pairs must be sorted.
    """
    papers = _in_breach(problem, drawn)
    if not len(papers):
        return drawn
    throws = _Throws(problem, lottery, drawn, rng)
    panel, load = problem.counts(drawn)
    certain = problem.with_only(*problem.rules)
    certain = replace(certain, demand=panel, min_load=np.minimum(problem.min_load, load))
    for free in (papers, np.arange(len(panel))):
        others = drawn[~np.isin(drawn // problem.width, free)]
        part = certain.part(free, others)
        throws.close(part, free)
        part = _loyal(part, of_papers(drawn, free, problem.width))
        rows, columns = part.split(Totals(part, budget).best().pairs)
        pairs = merged(others, free[rows] * problem.width + columns)
        if not certain.missing(pairs):
            break
    return pairs


def _in_breach(problem: Problem, drawn: Ints) -> Ints:
    """Returns the papers whose panel breaks a rule, hard or soft, or leaves a need unmet."""
    papers = [problem.clashes(rule, drawn)[:, 0] // problem.width for rule in problem.clash_rules]
    for quota in problem.quotas:
        cells = quota.cells(np.setdiff1d(drawn, problem.kept))
        cells, sizes = np.unique(cells[cells >= 0], return_counts=True)
        papers.append(cells[sizes > quota.room(cells, problem.kept)] // quota.width)
    if coverage := problem.coverage:
        papers.append(coverage.unmet(drawn) // coverage.subjects)
    return merged(no_pairs(), *papers)


def _loyal(problem: Problem, drawn: Ints) -> Problem:
    """Returns the problem in which a seat changes only to end a breach. Its scores are changed.

    Drawn pairs get a bonus, and each breach costs as much more.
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
    """A throw for every pair: the sum of its paper's and its reviewer's, round the die."""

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
        """Forbids, in the problem of these papers, each pair that is neither drawn nor open."""
        scores = problem.scores
        drawn = of_papers(self._drawn, papers, problem.width)
        held = scores.flat[drawn]  # Some are forbidden, as they clash with another paper's.
        for rows in row_blocks(scores.shape):
            throws = self._papers[papers[rows], None] + self._reviewers
            is_closed: Bools = throws > int(self._cap * _SIDES) - 1
            np.putmask(scores[rows], is_closed, FORBIDDEN)
        scores.flat[of_papers(self._closed, papers, problem.width)] = FORBIDDEN
        scores.flat[drawn] = held
