"""The problem and the auction's state, as the plain arrays that numba-compiled code takes."""

from typing import NamedTuple

import numpy as np

from peerage.services.matching.solvers.clashes import Rings
from peerage.services.matching.solvers.pairs import no_pairs
from peerage.services.matching.solvers.problem import Problem
from peerage.shared.numerics.arrays import Bools, Floats, Ints

EMPTY = -1
SPARE = 20  # the length of a shortlist, beyond the panel's size


class Ragged(NamedTuple):
    """A list for each owner: owner i has items[starts[i]:starts[i + 1]]."""

    starts: Ints
    items: Ints


class Rules(NamedTuple):
    """Everything that a paper's best panel depends on, except the reviewers' prices."""

    scores: Floats  # (papers, reviewers)
    value_range: float  # the highest value that a pair can have, less the lowest
    seats: Ints  # (papers,): the open seats
    kept: Ragged  # each paper's kept reviewers
    classes: Ints  # (quotas, reviewers): `Quota.classes`
    most: Ints  # (quotas, papers): `Quota.most`
    quota_prices: Floats
    apart: Ragged  # for each reviewer, the reviewers who may not share a panel with them
    separations: Ints  # for each item of `apart`, the number of its rule
    separation_prices: Floats
    needs: Ragged  # each paper's subjects that no kept reviewer covers
    knows: Bools  # (subjects, reviewers)
    reward: float
    levels: Floats  # (floors, papers), less the scores of kept pairs
    weights: Floats


class RingRules(NamedTuple):
    """What is needed to tell whether a pair would close a ring of mutual reviewing."""

    authors: Ragged  # of each paper
    given: Ragged  # for each reviewer, the authors whom they review through kept pairs
    prices: Floats  # the penalty for a ring of two, three, …, up to the longest with a rule


class State(NamedTuple):
    """The prices, slots and panels, which change as papers bid."""

    prices: Floats  # (reviewers,): the price of each reviewer's cheapest slot
    first_slots: Ints  # (reviewers + 1,): where each reviewer's slots start
    optional: Ints  # (reviewers,): how many of the slots may stay empty
    slot_prices: Floats
    holders: Ints  # (slots,): a paper, or EMPTY
    panels: Ints  # (papers, most seats): reviewers, or EMPTY
    shortlists: Ints  # (papers, most seats + SPARE): reviewers, or EMPTY
    ages: Ints  # (papers,): bids since the shortlist was made


def rules_of(problem: Problem, value_range: float) -> Rules:
    papers, width = problem.scores.shape
    quotas, floors, coverage = problem.quotas, problem.floors, problem.coverage
    separations = problem.separations
    owners = [rule.reviewers.ravel() for rule in separations]
    others = [r.reviewers[:, ::-1].ravel() * len(owners) + at for at, r in enumerate(separations)]
    needs = coverage.unmet(problem.kept) if coverage else no_pairs()
    knows = coverage.knows if coverage else np.zeros((1, width), bool)
    apart = _ragged(
        np.concatenate([no_pairs(), *owners]), np.concatenate([no_pairs(), *others]), width
    )
    partners, partners_rules = np.divmod(apart.items, max(len(separations), 1))
    return Rules(
        scores=np.require(problem.scores, np.float32, ["C", "W"]),
        value_range=float(value_range),
        seats=problem.remaining(problem.kept)[0].clip(0).astype(np.int64),
        kept=_ragged(*problem.split(problem.kept), papers),
        classes=np.array([quota.classes for quota in quotas], np.int32).reshape(-1, width),
        most=np.array([quota.most for quota in quotas], np.int64).reshape(-1, papers),
        quota_prices=np.array([quota.price for quota in quotas], float),
        apart=Ragged(apart.starts, partners),
        separations=partners_rules,
        separation_prices=np.array([rule.price for rule in separations], float),
        needs=_ragged(*np.divmod(needs, len(knows)), papers),
        knows=np.ascontiguousarray(knows),
        reward=float(coverage.reward if coverage else 0),
        levels=floors.levels - problem.sums(problem.kept) if floors else np.empty((0, papers)),
        weights=floors.weights.astype(float) if floors else np.empty(0),
    )


def ring_rules_of(problem: Problem) -> RingRules:
    """Merges the problem's rules on rings, which all have the same authors."""
    papers, width = problem.scores.shape
    rules = [rule for rule in problem.clash_rules if isinstance(rule, Rings)]
    longest = max(rules, key=lambda rule: rule.longest, default=Rings("", no_pairs(), 1))
    links = longest.links(problem.kept, width)
    lengths = range(2, longest.longest + 1)
    prices = [sum(rule.price for rule in rules if rule.longest >= length) for length in lengths]
    return RingRules(
        _ragged(*problem.split(longest.authors), papers),
        _ragged(links.tails, links.heads, width),
        np.array(prices, float),
    )


def opening_state(problem: Problem) -> State:
    seats, least, room = (left.clip(0) for left in problem.remaining(problem.kept))
    room = np.minimum(room, len(seats))
    most = int(seats.max())
    return State(
        prices=np.where(room > 0, 0, np.inf).astype(np.float32),
        first_slots=np.concatenate([[0], room.cumsum()]),
        optional=(room - least).clip(0).astype(np.int64),
        slot_prices=np.zeros(room.sum(), np.float32),
        holders=np.full(room.sum(), EMPTY),
        panels=np.full((len(seats), most), EMPTY),
        shortlists=np.full((len(seats), most + SPARE), EMPTY),
        ages=np.zeros(len(seats), np.int64),
    )


def listings_of(state: State) -> Ragged:
    """Returns each reviewer's positions in the flattened shortlists."""
    places = np.flatnonzero(state.shortlists != EMPTY)
    return _ragged(state.shortlists.ravel()[places], places, len(state.prices))


def _ragged(owners: Ints, items: Ints, count: int) -> Ragged:
    order = np.argsort(owners, kind="stable")
    return Ragged(np.searchsorted(owners[order], np.arange(count + 1)), items[order])
