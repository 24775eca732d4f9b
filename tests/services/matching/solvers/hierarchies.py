"""Seeded hierarchy problems, and their optimum by one MILP over both choices."""

import itertools

import numpy as np
from scipy.optimize import LinearConstraint, milp

from peerage.services.matching.solvers.hierarchy import HierarchyProblem
from peerage.services.matching.solvers.pairs import no_pairs
from peerage.services.matching.solvers.problem import FORBIDDEN, Problem


def instance(seed, papers=12, chairs=4, seniors=2, conflicts=0.15, spare=1):
    rng = np.random.default_rng(seed)
    topics = [rng.dirichlet(np.full(4, 0.4), n) for n in (papers, chairs, seniors)]
    scores = []
    for members in topics[1:]:
        own = topics[0] @ members.T + 0.15 * rng.random((papers, len(members)))
        scores.append(np.where(rng.random(own.shape) < conflicts, FORBIDDEN, own))

    def problem(scores):
        rows, columns = scores.shape
        load = np.full(columns, -(-rows // columns) + spare)
        return Problem(scores, np.ones(rows, int), np.zeros(columns, int), load)

    links = problem(np.zeros((chairs, seniors)))
    return HierarchyProblem(problem(scores[0]), no_pairs(), scores[1], links)


def optimum(problem):
    """The best sum of area chairs' and seniors' scores, or None if no hierarchy fills all seats.

    Its variables are each (paper, chair, senior), and then each (chair, senior).
    """
    papers, chairs, seniors = *problem.chairs.scores.shape, problem.links.width
    worth = problem.chairs.scores[:, :, None] + problem.scores[:, None, :]
    seat = np.arange(worth.size).reshape(worth.shape)
    link = worth.size + np.arange(chairs * seniors).reshape(chairs, seniors)
    rows = []

    def require(low, ones, high, minus=()):
        row = np.zeros(worth.size + link.size)
        row[np.ravel(ones)], row[list(minus)] = 1, -1
        rows.append((row, low, high))

    for paper in range(papers):
        require(1, seat[paper], 1)
    for chair in range(chairs):
        require(0, seat[:, chair], problem.chairs.max_load[chair])
        require(1, link[chair], 1)
    for senior in range(seniors):
        require(0, link[:, senior], problem.links.max_load[senior])
    for paper, chair, senior in itertools.product(*map(range, worth.shape)):
        require(-1, seat[paper, chair, senior], 0, [link[chair, senior]])
    is_open = np.concatenate([np.isfinite(worth).ravel(), np.ones(link.size, bool)])
    gains = np.where(is_open, np.concatenate([worth.ravel(), np.zeros(link.size)]), 0)
    best = milp(
        -gains,
        integrality=1,
        bounds=(0, is_open),
        constraints=LinearConstraint(*map(np.array, zip(*rows, strict=True))),
        options={"mip_rel_gap": 0},
    )
    return -best.fun if best.success else None
