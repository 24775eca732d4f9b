"""The rules as linear constraints on the pairs that are not kept, for the LP and the MILP alike."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from scipy import sparse

from peerage.services.matching.solvers.problem import MUTUAL, Problem, Quota, merged
from peerage.shared.numerics.arrays import Floats, Ints

PAPERS, REVIEWERS, FLOORS = "papers", "reviewers", "floors"


@dataclass(frozen=True)
class Slack:
    """A variable that is added to each of some rows."""

    rows: Ints
    upper: Floats | Ints
    cost: float  # infinite for one that is used only if it cannot be helped


@dataclass(frozen=True)
class Rows:
    """Constraints of one family, on whichever pairs a model comes to have."""

    family: str  # one of the three above, or the name of a rule
    keys: Ints  # the paper, reviewer, cell or couple of each
    on: Callable[[Ints], sparse.csr_array]  # (rows, pairs)
    lower: Floats | Ints
    upper: Floats | Ints
    slacks: list[Slack] = field(default_factory=list)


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


def crowded(problem: Problem, pairs: Ints, known: Sequence[Rows] = ()) -> Iterator[Rows]:
    """Yields the quotas and couples that these pairs could break, unless they are `known`."""

    def keys_of(name: str, none: Ints) -> Ints:
        return np.concatenate([none, *(rows.keys for rows in known if rows.family == name)])

    for quota in problem.quotas:
        cells, sizes = np.unique(quota.cells(pairs), return_counts=True)
        room = quota.room(cells, problem.kept)
        new = (cells >= 0) & (sizes > room) & ~np.isin(cells, keys_of(quota.name, cells[:0]))
        if new.any():
            on = partial(_on_cells, quota, cells[new])
            yield Rows(quota.name, cells[new], on, np.full(new.sum(), -np.inf), room[new])
    couples = np.unique(problem.couples(merged(pairs, problem.kept)), axis=0)
    room = 1 - np.isin(couples, problem.kept).sum(axis=1)
    old = set(map(tuple, keys_of(MUTUAL, couples[:0]).tolist()))
    new = (room >= 0) & np.array([tuple(couple) not in old for couple in couples.tolist()], bool)
    if new.any():
        on = partial(_on_couples, couples[new])
        yield Rows(MUTUAL, couples[new], on, np.full(new.sum(), -np.inf), room[new])


def floors(problem: Problem, papers: Ints) -> Rows:
    """Returns the rows by which these papers' sums, with their slacks, reach the highest level.

    The slack of each lower stretch costs more.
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


def _on_couples(couples: Ints, pairs: Ints) -> sparse.csr_array:
    members, at = np.unique(couples.ravel(), return_inverse=True)
    places = np.arange(len(at)) // 2, at
    joining = sparse.csr_array((np.ones(len(at)), places), shape=(len(couples), len(members)))
    return sparse.csr_array(joining @ _indicator(members, pairs))


def _indicator(keys: Ints, wanted: Ints, values: Floats | None = None) -> sparse.csr_array:
    """Returns (keys, wanted), with the value, or 1, where the two are equal. `keys` is sorted."""
    at = np.searchsorted(keys, wanted)
    matched = np.flatnonzero(np.append(keys, -2)[at] == wanted)
    entries = np.ones(len(matched)) if values is None else values[matched]
    return sparse.csr_array((entries, (at[matched], matched)), shape=(len(keys), len(wanted)))
