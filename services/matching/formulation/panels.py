"""Filling the seats of one role: reviewers, or area chairs."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial

import numpy as np

from peerage.services.matching.formulation import avoidance, loads, shortages
from peerage.services.matching.formulation.avoidance import Avoided
from peerage.services.matching.formulation.base_run import BaseRun
from peerage.services.matching.formulation.bids import Bids
from peerage.services.matching.formulation.blend import Blend
from peerage.services.matching.formulation.fixes import FixFinder
from peerage.services.matching.formulation.oversight import Oversight
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.solvers import objectives
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.objectives import Solved
from peerage.services.matching.solvers.pairs import merged
from peerage.services.matching.solvers.problem import FORBIDDEN, Problem
from peerage.shared.api.assignments import Fix, Shortage
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.domain.hierarchy import SeniorOf
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.seats import SeatHistory
from peerage.shared.errors import shown
from peerage.shared.numerics.arrays import Floats, Ints


@dataclass(frozen=True)
class AssignmentRequest:
    """What a run is asked to do, besides its settings."""

    kept: Collection[PairIds]
    base: BaseRun | None = None  # the assignment that a swap or a refill revises
    fill: bool = True  # whether to fill the open seats
    barred: Collection[PairIds] = ()  # pairs that were taken off by hand, and may not return
    group: str | None = None  # if set, reviewers' seats are filled only from this group
    frozen: Collection[str] = ()  # papers that keep their seats and get no new ones
    seniors: SeniorOf = field(default_factory=dict)  # by area chair; kept where possible
    history: SeatHistory = field(default_factory=SeatHistory)
    beside: str | None = None  # of a trial: the run that stays current


@dataclass(frozen=True)
class Filling:
    """The chosen pairs and the problem that they solve. A revision's problem may lack scores."""

    problem: Problem
    pairs: Ints
    solved: Solved | None = None  # may cover only the papers that had open seats
    shortage: Shortage | None = None
    chances: dict[PairIds, float] | None = None  # each pair's probability in a random draw


@dataclass(frozen=True, kw_only=True)
class Panels(Filling):
    """The pairs that one role was given, with their scores."""

    formulation: Formulation
    weights: dict[str, float]
    scores: Floats  # (pairs,)
    parts: dict[PairIds, dict[str, float]]  # each source's score, for the pairs scored in this run
    # By area chair; only for the senior role.
    senior_of: dict[str, str] = field(default_factory=dict)


def fill(filler: "PanelFiller") -> Panels:
    """Fills a role's open seats, if the request asks for that, and explains any shortage."""
    request = filler.request
    if request.base is None:
        filling = filler.fill_all_papers()
    elif not request.fill:
        filling = filler.kept_only()
    else:
        filling = filler.fill_open_papers() or filler.fill_all_papers()
    return scored(filling, filler.formulation, filler.blend, request.base)


def scored(
    filling: Filling, formulation: Formulation, blend: Blend, base: BaseRun | None
) -> Panels:
    """Adds the pairs' scores to a filling, reusing the base run's scores where they still hold."""
    named = formulation.pair_ids(filling.pairs)
    known = base.reusable_scores(blend.weights) if base else {}
    scores = np.array([known.get(pair, np.nan) for pair in named], float)
    unknown = np.flatnonzero(np.isnan(scores))
    scores[unknown], parts = blend.at(filling.pairs[unknown])
    return Panels(
        **vars(filling),
        formulation=formulation,
        weights=dict(blend.weights),
        scores=scores,
        parts={named[at]: own for at, own in zip(unknown.tolist(), parts, strict=True)},
    )


@dataclass(frozen=True)
class PanelFiller:
    """Builds one role's assignment problem for a request, and solves it."""

    formulation: Formulation
    blend: Blend
    settings: MatchingSettings
    request: AssignmentRequest
    barred: Collection[PairIds]
    budget: Budget
    oversight: Oversight | None = None  # for area chairs who have seniors

    def whole_problem(self) -> Problem:
        """Returns the problem of all papers, with its scores."""
        problem = self._problem(self.settings, self.blend.scores())
        self._forbid(self.formulation, problem)
        return problem

    def kept_only(self) -> Filling:
        problem = self._problem(self.settings)
        return Filling(problem, problem.kept)

    def fill_open_papers(self) -> Filling | None:
        """Fills the open seats by scoring only their papers. Returns None if a seat stays open."""
        formulation, whole = self.formulation, self._problem(self.settings)
        rows = np.flatnonzero(whole.remaining(whole.kept)[0] > 0)
        if not len(rows):
            return Filling(whole, whole.kept)
        others = whole.kept[~np.isin(whole.split(whole.kept)[0], rows)]
        papers = [formulation.papers[row] for row in rows.tolist()]
        part = Formulation(formulation.snapshot, formulation.role, papers)
        problem = whole.part(rows, others, self.blend.of_papers(rows))
        scores = problem.scores
        self._forbid(part, problem)
        scores.flat[merged(*self._avoided(part).without(problem.kept))] = FORBIDDEN
        solved = self._solve(problem)
        if solved.short:
            return None
        pairs = merged(others, formulation.pair_numbers(part.pair_ids(solved.solution.pairs)))
        return Filling(whole, pairs, solved, chances=_chances(part, solved))

    def fill_all_papers(self) -> Filling:
        formulation, request, problem = self.formulation, self.request, self.whole_problem()
        scores = problem.scores

        def explain(short: Solved) -> Shortage:
            if request.group and formulation.role == "reviewer":
                return self._shortage_of_group(short)
            return shortages.explain(formulation, short, self._fixer(scores, short).fixes())

        solved, shortage = avoidance.solve_avoiding(
            problem, self._avoided(formulation), self.budget, self._solve, explain
        )
        pairs = solved.solution.pairs
        if shortage and request.base:
            current = formulation.pair_ids(pairs) if self.settings.allow_shortfall else None
            shortage = shortages.with_swaps(
                shortage,
                formulation,
                formulation.problem(self.settings, scores),
                pairs,
                request.base.present if current is None else current,
                request.frozen,
            )
        return Filling(problem, pairs, solved, shortage, _chances(formulation, solved))

    def _fixer(self, scores: Floats, short: Solved) -> FixFinder:
        formulate = partial(self._problem, scores=scores)
        return FixFinder(self.formulation, self.settings, formulate, short.solution.pairs)

    def _shortage_of_group(self, short: Solved) -> Shortage:
        """Explains that a refill's group is too small. Each fix refills from all reviewers."""
        scores = replace(self, request=replace(self.request, group=None)).whole_problem().scores
        authors = self._avoided(self.formulation).without(short.solution.pairs).authors
        scores.flat[authors] = FORBIDDEN
        fixer, everybody = self._fixer(scores, short), "refill from everybody"
        fixes = [Fix(description=everybody)]
        if not fixer.is_solvable():
            fixes = fixer.fixes()
            for fix in fixes:
                fix.description = f"{everybody} and {fix.description}"
        shortage = shortages.explain(self.formulation, short, fixes)
        cause = f"The group {shown(self.request.group)} cannot fill the open seats."
        explanation = f"{cause} {shortage.explanation}"
        return shortage.model_copy(update={"rule": "group", "explanation": explanation})

    def _problem(self, settings: MatchingSettings, scores: Floats | None = None) -> Problem:
        request = self.request
        problem = self.formulation.problem(settings, scores, request.kept)
        if request.base is None and settings.reserve_share and self.formulation.role == "reviewer":
            problem = loads.with_reserve(problem, settings.reserve_share)
        # Kept seats never move, so demands and loads are raised to fit them.
        panel, load = problem.counts(problem.kept)
        demand = np.maximum(problem.demand, panel)
        frozen = [row for paper, row in self.formulation.row_of.items() if paper in request.frozen]
        demand[frozen] = panel[frozen]
        min_load = np.zeros_like(load) if request.base else problem.min_load
        max_load = np.maximum(problem.max_load, load)
        return replace(problem, demand=demand, min_load=min_load, max_load=max_load)

    def _forbid(self, formulation: Formulation, problem: Problem) -> None:
        request = self.request
        closed = formulation.groups.members(None if request.base else self.settings.reserve_group)
        if request.group and formulation.role == "reviewer":
            closed = ~formulation.groups.members(request.group)
        formulation.forbid(problem.scores, self.barred, problem.kept, closed)
        if self.oversight:
            self.oversight.forbid(formulation, problem)

    def _avoided(self, formulation: Formulation) -> Avoided:
        suspected = formulation.suspected_pairs()
        if self.oversight:
            suspected = merged(suspected, self.oversight.avoided(formulation))
        authors = formulation.pair_numbers(formulation.snapshot.conflicts.probable_authors)
        unwilling = Bids(formulation, self.settings).refusals
        return Avoided(authors, suspected[~np.isin(suspected, authors)], unwilling)

    def _solve(self, problem: Problem) -> Solved:
        if not self.blend.weights and self.request.base is None:
            evenly = self._solve_role(loads.even(problem))
            if not evenly.short:
                return evenly
        return self._solve_role(problem)

    def _solve_role(self, problem: Problem) -> Solved:
        if self.formulation.role == "reviewer":
            return objectives.best(problem, self.settings, self.budget)
        solved = objectives.best_total(problem, self.budget)
        return self._with_relaxed_draw(problem) if solved.short and problem.cap < 1 else solved

    def _with_relaxed_draw(self, problem: Problem) -> Solved:
        """Draws area chairs when they are too few for `max_probability` to hold everywhere.

        A paper with too few eligible area chairs gets its best ones for certain. If the loads still
        allow no draw, the probability cap is raised as far as necessary.
        """
        certain = objectives.best_total(problem.unrandomised(), self.budget)
        if certain.short:
            return certain
        choices = np.isfinite(problem.scores[:, problem.max_load > 0]).sum(axis=1)
        has_too_few = choices * problem.cap.numerator < problem.demand * problem.cap.denominator
        pairs = certain.solution.pairs
        kept = merged(problem.kept, pairs[has_too_few[pairs // problem.width]])
        higher = (Fraction(tenths, 10) for tenths in range(1, 11))
        for cap in (problem.cap, *(cap for cap in higher if cap > problem.cap)):
            solved = objectives.best_total(replace(problem, kept=kept, cap=cap), self.budget)
            if not solved.short:
                break
        return replace(solved, undrawn=len(kept) - len(problem.kept))


def _chances(formulation: Formulation, solved: Solved) -> dict[PairIds, float] | None:
    if (lottery := solved.solution.lottery) is None:
        return None
    order = np.argsort(lottery.pairs)
    named = formulation.pair_ids(lottery.pairs[order])
    return dict(zip(named, lottery.probabilities[order].tolist(), strict=True))
