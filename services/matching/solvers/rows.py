"""The rules as linear constraints (rows) on the unkept pairs, for the LP and the MILP."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from scipy import sparse

from peerage.services.matching.solvers.clashes import NOBODY, ClashRule
from peerage.services.matching.solvers.pairs import merged
from peerage.services.matching.solvers.problem import COVERAGE, Prices, Problem, Quota, SparsePrices
from peerage.shared.numerics.arrays import Floats, Ints

PAPERS, REVIEWERS, FLOORS = "papers", "reviewers", "floors"


@dataclass(frozen=True)
class Slack:
    """A slack variable for each of some rows."""

    rows: Ints
    upper: Floats | Ints
    cost: float  # infinite for a shortfall, which is used only where it is unavoidable
    sign: int = 1  # -1 for a slack that is subtracted


@dataclass(frozen=True)
class Rows:
    """A family of constraints. Its matrix is built on demand, for whichever pairs a model has."""

    family: str  # PAPERS, REVIEWERS, FLOORS, or the name of a rule
    keys: Ints  # the paper, reviewer, cell, need or clash of each row
    on: Callable[[Ints], sparse.csr_array]  # builds the matrix for some pairs: (rows, pairs)
    lower: Floats | Ints
    upper: Floats | Ints
    slacks: list[Slack] = field(default_factory=list)

    def only(self, at: Ints) -> "Rows":
        """Returns the rows at these positions. Any slack must be one that every row has."""
        slacks = [replace(s, rows=s.rows[: len(at)], upper=s.upper[at]) for s in self.slacks]
        keys, lower, upper = self.keys[at], self.lower[at], self.upper[at]
        return Rows(self.family, keys, lambda pairs: self.on(pairs)[at], lower, upper, slacks)


def basic(problem: Problem) -> list[Rows]:
    """Returns the demands and the loads, as equations."""
    seats, least, most = problem.remaining(problem.kept)
    papers, reviewers = np.arange(len(seats)), np.arange(len(most))
    open_seats = Slack(papers[seats > 0], seats[seats > 0], np.inf)
    spare = Slack(reviewers[most > least], (most - least)[most > least], 0)
    underload = Slack(reviewers[least > 0], least[least > 0], np.inf)

    def on(axis: int, keys: Ints, pairs: Ints) -> sparse.csr_array:
        return _indicator(keys, problem.split(pairs)[axis])

    return [
        Rows(PAPERS, papers, partial(on, 0, papers), seats, seats, [open_seats]),
        Rows(REVIEWERS, reviewers, partial(on, 1, reviewers), most, most, [spare, underload]),
    ]


def needs(problem: Problem) -> list[Rows]:
    """Returns the coverage rows, if any: each need is met, or its reward is lost."""
    if (coverage := problem.coverage) is None:
        return []
    unmet = coverage.unmet(problem.kept)
    ones = np.ones(len(unmet))

    def on(pairs: Ints) -> sparse.csr_array:
        at, met = coverage.meeting(pairs)
        return sparse.csr_array(_indicator(unmet, met) @ _indicator(np.arange(len(pairs)), at).T)

    lost = Slack(np.arange(len(unmet)), ones, coverage.reward)
    return [Rows(COVERAGE, unmet, on, ones, np.inf * ones, [lost])]


def crowded(problem: Problem, pairs: Ints, known: Sequence[Rows] = ()) -> Iterator[Rows]:
    """Yields the quota and two-pair clash rows that these pairs could violate, except `known`."""

    def keys_of(name: str, none: Ints) -> Ints:
        return np.concatenate([none, *(rows.keys for rows in known if rows.family == name)])

    for quota in problem.quotas:
        cells, sizes = np.unique(quota.cells(pairs), return_counts=True)
        room = quota.room(cells, problem.kept)
        new = (cells >= 0) & (sizes > room) & ~np.isin(cells, keys_of(quota.name, cells[:0]))
        if new.any():
            yield _limits(quota, cells[new], partial(_on_cells, quota, cells[new]), room[new])
    for rule in problem.clash_rules:
        couples = rule.couples(merged(pairs, problem.kept), problem.width)
        old = set(map(tuple, keys_of(rule.name, couples[:0]).tolist()))
        new = np.array([tuple(couple) not in old for couple in couples.tolist()], bool)
        new &= ~np.isin(couples, problem.kept).all(axis=1)
        if new.any():
            yield of_clashes(problem, rule, couples[new])


def of_clashes(problem: Problem, rule: ClashRule, clashes: Ints) -> Rows:
    """Returns the rows that leave out at least one pair of each of these clashes."""
    free = ~np.isin(clashes, [NOBODY, *problem.kept])
    return _limits(rule, clashes, partial(_on_clashes, clashes), free.sum(axis=1) - 1)


def _limits(
    rule: Quota | ClashRule, keys: Ints, on: Callable[[Ints], sparse.csr_array], room: Ints
) -> Rows:
    endless = np.full(len(keys), np.inf)
    excess = Slack(np.arange(len(keys)), endless, rule.price, sign=-1)
    return Rows(rule.name, keys, on, -endless, room, [excess] if rule.price < np.inf else [])


def prices_of(problem: Problem, families: Sequence[Rows], duals: Floats) -> Prices:
    """Converts the duals of these families' rows, given in order, to `Prices`."""
    ends = np.cumsum([len(family.keys) for family in families])
    parts: dict[str, list[tuple[Ints, Floats]]] = {}
    for family, values in zip(families, np.split(duals, ends[:-1]), strict=True):
        parts.setdefault(family.family, []).append((family.keys, values))
    by_family = {
        name: SparsePrices(*map(np.concatenate, zip(*pieces, strict=True)))
        for name, pieces in parts.items()
    }

    def of_rules(rules: Sequence[Quota | ClashRule]) -> dict[str, SparsePrices]:
        present = (rule for rule in rules if rule.name in by_family)
        return {rule.name: by_family[rule.name].up_to(rule.price) for rule in present}

    lift = bonuses = None
    if floored := by_family.get(FLOORS):
        lift = np.zeros(len(problem.demand))
        lift[floored.keys] = np.maximum(-floored.values, 0)
    if problem.coverage:
        needed = by_family[COVERAGE]
        bonuses = SparsePrices(needed.keys, -needed.values).up_to(problem.coverage.reward)
    return Prices(
        by_family[PAPERS].values,
        by_family[REVIEWERS].values,
        quotas=of_rules(problem.quotas),
        lift=lift,
        clashes=of_rules(problem.clash_rules),
        bonuses=bonuses,
    )


def floors(problem: Problem, papers: Ints) -> Rows:
    """Returns the rows by which these papers' sums, with their slacks, reach the highest level.

    Each floor has a slack for the interval below it, and lower intervals cost more.
    """
    assert problem.floors
    levels = problem.floors.levels[:, papers]
    costs = problem.floors.weights.cumsum()
    widths = -np.diff(levels, axis=0, append=-np.inf)
    slacks = [Slack(np.arange(len(papers)), w, cost) for w, cost in zip(widths, costs, strict=True)]

    def on(pairs: Ints) -> sparse.csr_array:
        return _indicator(papers, problem.split(pairs)[0], problem.scores_of(pairs))

    lower = levels[0] - problem.sums(problem.kept)[papers]
    return Rows(FLOORS, papers, on, lower, np.full(len(papers), np.inf), slacks)


def _on_cells(quota: Quota, cells: Ints, pairs: Ints) -> sparse.csr_array:
    return _indicator(cells, quota.cells(pairs))


def _on_clashes(clashes: Ints, pairs: Ints) -> sparse.csr_array:
    members, at = np.unique(clashes.ravel(), return_inverse=True)
    places = np.arange(len(at)) // clashes.shape[1], at
    joining = sparse.csr_array((np.ones(len(at)), places), shape=(len(clashes), len(members)))
    return sparse.csr_array(joining @ _indicator(members, pairs))


def _indicator(keys: Ints, wanted: Ints, values: Floats | None = None) -> sparse.csr_array:
    """Returns (keys, wanted), with the value, or 1, where the two are equal. `keys` is sorted."""
    at = np.searchsorted(keys, wanted)
    matched = np.flatnonzero(np.append(keys, -2)[at] == wanted)
    entries = np.ones(len(matched)) if values is None else values[matched]
    return sparse.csr_array((entries, (at[matched], matched)), shape=(len(keys), len(wanted)))
