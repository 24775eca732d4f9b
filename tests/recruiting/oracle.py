"""Greedy choice by brute force, with a linear program for each total. It shares no code."""

import numpy as np
from scipy import optimize, sparse


def best_total(scores, demand, loads):
    """An open seat counts as 0."""
    papers, people = np.nonzero(np.isfinite(scores))
    if not len(papers):
        return 0
    cells = np.concatenate([papers, len(demand) + people]), np.tile(np.arange(len(papers)), 2)
    limits = sparse.csr_array((np.ones(2 * len(papers)), cells), (sum(scores.shape), len(papers)))
    most = np.concatenate([demand, loads])
    return -optimize.linprog(-scores[papers, people], limits, most, bounds=(0, 1)).fun


def gain(scores, demand, loads, members, chosen):
    """The first `members` columns are the committee's, and `chosen` counts from the next."""
    before = list(range(members))
    after = [*before, *(members + each for each in chosen)]
    totals = [best_total(scores[:, own], demand, loads[own]) for own in (before, after)]
    return totals[1] - totals[0]


def greedy(scores, demand, loads, members, count):
    chosen = []
    for _ in range(count):
        left = [each for each in range(len(loads) - members) if each not in chosen]
        own = {each: [*range(members), *(members + n for n in (*chosen, each))] for each in left}
        chosen.append(max(left, key=lambda n: best_total(scores[:, own[n]], demand, loads[own[n]])))
    return chosen


def instance(seed, papers=24, members=8, prospects=12):
    """Returns topical scores with conflicts, the demand and the loads, which may be too low."""
    rng = np.random.default_rng(seed)
    of_papers, of_people = (rng.dirichlet([0.3] * 5, n) for n in (papers, members + prospects))
    scores = (of_papers @ of_people.T + rng.uniform(0.01, 0.2, (papers, len(of_people)))) / 1.2
    scores[rng.random(scores.shape) < 0.05] = -np.inf
    usual = max(round(2.5 * papers / members * rng.uniform(0.5, 1.4)), 2)
    return (
        scores,
        rng.integers(2, 4, papers),
        rng.integers(usual // 2, usual * 3 // 2 + 1, len(of_people)),
    )
