"""The seats of one role, filled."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from peerage.services.matching.formulation import shortages, suspicions
from peerage.services.matching.formulation.blend import Blend
from peerage.services.matching.formulation.fixes import Fixer
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.solvers import objectives
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.objectives import Solved
from peerage.services.matching.solvers.problem import Problem
from peerage.shared.api.assignments import Shortage
from peerage.shared.api.settings import MatchingSettings
from peerage.shared.domain.panel_rules import PanelRule, require_drawable
from peerage.shared.domain.people import PairIds
from peerage.shared.numerics.arrays import Ints
from peerage.shared.storage.database import Row


@dataclass(frozen=True)
class AssignmentRequest:
    """What a run is asked to do, besides its settings."""

    kept: Collection[PairIds]
    base: Row | None = None  # the run that is being revised
    fill: bool = True  # whether to fill the open seats
    barred: Collection[PairIds] = ()  # pairs that a swap took apart
    group: str | None = None  # the only one that reviewers' seats are filled from


@dataclass(frozen=True)
class Panels:
    """The pairs that one role was given, and the problem that they solve."""

    formulation: Formulation
    problem: Problem
    pairs: Ints
    parts: list[dict[str, float]]
    weights: dict[str, float]
    solved: Solved | None = None
    shortage: Shortage | None = None


def fill(
    formulation: Formulation,
    blend: Blend,
    settings: MatchingSettings,
    request: AssignmentRequest,
    barred: Collection[PairIds],
    budget: Budget,
) -> Panels:
    """Fills a role's open seats, if the request asks for that, and explains any shortage."""
    scores = blend.scores()
    reviewing = formulation.role == "reviewer"
    closed = formulation.groups.members(settings.reserve_group if request.base is None else None)
    if request.group and reviewing:
        closed = ~formulation.groups.members(request.group)
    formulation.forbid(scores, barred, closed, formulation.numbered(request.kept))

    def formulate(settings: MatchingSettings) -> Problem:
        problem = formulation.problem(settings, scores, request.kept)
        if request.base is None:
            return problem
        # A revision moves nobody, so it takes as given what those who stay amount to.
        panel, load = problem.counts(problem.kept)
        demand = np.maximum(problem.demand, panel)
        max_load = np.maximum(problem.max_load, load)
        return replace(problem, demand=demand, min_load=np.zeros_like(load), max_load=max_load)

    def solve() -> Solved:
        if reviewing:
            return objectives.best(formulate(settings), settings, budget)
        return objectives.best_total(formulate(settings), budget)

    def explain(short: Solved) -> Shortage:
        fixes = Fixer(formulation, settings, formulate, short.solution.pairs).fixes()
        return shortages.explain(formulation, short, fixes)

    problem = formulate(settings)
    solved = None
    shortage = None
    if request.fill:
        if problem.cap < 1:
            rules = [PanelRule(quota.name, quota.classes, quota.most) for quota in problem.quotas]
            require_drawable(rules, formulation.members)
        avoided = formulation.numbered(formulation.snapshot.conflicts.avoided)
        solved, shortage = suspicions.solve_avoiding(problem, avoided, budget, solve, explain)
    pairs = solved.solution.pairs if solved else problem.kept
    return Panels(
        formulation, problem, pairs, blend.parts(pairs), dict(blend.weights), solved, shortage
    )
