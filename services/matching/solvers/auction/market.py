"""A problem, and the state of its auction, as the plain arrays that compiled code takes."""

from typing import NamedTuple

import numpy as np

from peerage.services.matching.solvers.clashes import Rings, Separation
from peerage.services.matching.solvers.pairs import no_pairs
from peerage.services.matching.solvers.problem import Problem
from peerage.shared.numerics.arrays import Bools, Floats, Ints

EMPTY = -1
SPARE = 20  # places on a shortlist, beside those for a panel


class Lists(NamedTuple):
    """Owner i has items[starts[i]:starts[i + 1]]."""

    starts: Ints
    items: Ints


class Rules(NamedTuple):
    """All that a paper's best panel depends on, beside the reviewers' prices."""

    scores: Floats  # (papers, reviewers)
    reach: float  # what one pair can be worth, from the lowest to the highest
    seats: Ints  # (papers,): those that are open
    kept: Lists  # each paper's reviewers who must stay
    classes: Ints  # (quotas, reviewers)
    most: Ints  # (quotas, papers)
    quota_prices: Floats
    apart: Lists  # for each reviewer, those who do not share a panel with them
    separations: Ints  # the rule of each of those
    separation_prices: Floats
    needs: Lists  # each paper's subjects that nobody who must stay has
    knows: Bools  # (subjects, reviewers)
    reward: float
    levels: Floats  # (floors, papers), less the scores of those who must stay
    weights: Floats


class Reviewing(NamedTuple):
    """What it takes to see whether a pair would close a ring."""

    authors: Lists  # of each paper
    given: Lists  # the authors whom each reviewer reviews whatever happens
    prices: Floats  # of a ring of two, three, …, as far as any has one


class State(NamedTuple):
    """What bidding changes."""

    prices: Floats  # (reviewers,): of the cheapest slot
    first_slots: Ints  # (reviewers + 1,)
    optional: Ints  # (reviewers,): how many of the slots may stay empty
    slot_prices: Floats
    holders: Ints  # (slots,): a paper, or EMPTY
    panels: Ints  # (papers, most seats): reviewers, or EMPTY
    shortlists: Ints  # (papers, most seats + SPARE): reviewers, or EMPTY
    ages: Ints  # (papers,): bids since the shortlist was made


def rules_of(problem: Problem, reach: float) -> Rules:
    papers, width = problem.scores.shape
    quotas, floors, coverage = problem.quotas, problem.floors, problem.coverage
    separations = [rule for rule in problem.clash_rules if isinstance(rule, Separation)]
    owners = [rule.reviewers.ravel() for rule in separations]
    others = [r.reviewers[:, ::-1].ravel() * len(owners) + at for at, r in enumerate(separations)]
    needs = coverage.unmet(problem.kept) if coverage else no_pairs()
    knows = coverage.knows if coverage else np.zeros((1, width), bool)
    apart = _lists(
        np.concatenate([no_pairs(), *owners]), np.concatenate([no_pairs(), *others]), width
    )
    partners, partners_rules = np.divmod(apart.items, max(len(separations), 1))
    return Rules(
        scores=np.require(problem.scores, np.float32, ["C", "W"]),
        reach=float(reach),
        seats=problem.remaining(problem.kept)[0].clip(0).astype(np.int64),
        kept=_lists(*problem.split(problem.kept), papers),
        classes=np.array([quota.classes for quota in quotas], np.int32).reshape(-1, width),
        most=np.array([quota.most for quota in quotas], np.int64).reshape(-1, papers),
        quota_prices=np.array([quota.price for quota in quotas], float),
        apart=Lists(apart.starts, partners),
        separations=partners_rules,
        separation_prices=np.array([rule.price for rule in separations], float),
        needs=_lists(*np.divmod(needs, len(knows)), papers),
        knows=np.ascontiguousarray(knows),
        reward=float(coverage.reward if coverage else 0),
        levels=floors.levels - problem.sums(problem.kept) if floors else np.empty((0, papers)),
        weights=floors.weights.astype(float) if floors else np.empty(0),
    )


def reviewing_of(problem: Problem) -> Reviewing:
    """Returns the rules on rings as one. They all have the same authors."""
    papers, width = problem.scores.shape
    rules = [rule for rule in problem.clash_rules if isinstance(rule, Rings)]
    longest = max(rules, key=lambda rule: rule.longest, default=Rings("", no_pairs(), 1))
    links = longest.links(problem.kept, width)
    lengths = range(2, longest.longest + 1)
    prices = [sum(rule.price for rule in rules if rule.longest >= length) for length in lengths]
    return Reviewing(
        _lists(*problem.split(longest.authors), papers),
        _lists(links.tails, links.heads, width),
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


def watchers_of(state: State) -> Lists:
    """Returns each reviewer's places in the flattened shortlists."""
    places = np.flatnonzero(state.shortlists != EMPTY)
    return _lists(state.shortlists.ravel()[places], places, len(state.prices))


def _lists(owners: Ints, items: Ints, count: int) -> Lists:
    order = np.argsort(owners, kind="stable")
    return Lists(np.searchsorted(owners[order], np.arange(count + 1)), items[order])
