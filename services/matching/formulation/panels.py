"""The seats of one role, filled."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from peerage.services.matching.formulation import shortages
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
    """What is asked, besides the settings."""

    kept: Collection[PairIds]
    base: Row | None = None  # the run that is being revised
    fill: bool = True
    barred: Collection[PairIds] = ()
    group: str | None = None  # the only one that reviewers' seats are filled from


@dataclass(frozen=True)
class Panels:
    side: Formulation
    problem: Problem
    pairs: Ints
    parts: list[dict[str, float]]
    weights: dict[str, float]
    solved: Solved | None = None
    shortage: Shortage | None = None


def fill(
    side: Formulation,
    blend: Blend,
    settings: MatchingSettings,
    brief: AssignmentRequest,
    barred: Collection[PairIds],
    budget: Budget,
) -> Panels:
    scores, reviewing = blend.scores(), side.role == "reviewer"
    closed = side.groups.members(settings.reserve_group if brief.base is None else None)
    if brief.group and reviewing:
        closed = ~side.groups.members(brief.group)
    side.forbid(scores, barred, closed, side.numbered(brief.kept))

    def formulate(settings: MatchingSettings) -> Problem:
        problem = side.problem(settings, scores, brief.kept)
        if brief.base is None:
            return problem
        # A revision moves nobody, so it takes as given what those who stay amount to.
        panel, load = problem.counts(problem.kept)
        demand, max_load = np.maximum(problem.demand, panel), np.maximum(problem.max_load, load)
        return replace(problem, demand=demand, min_load=0 * load, max_load=max_load)

    problem = formulate(settings)
    pairs, solved, shortage = problem.kept, None, None
    if brief.fill:
        if problem.cap < 1:
            rules = [PanelRule(quota.name, quota.classes, quota.most) for quota in problem.quotas]
            require_drawable(rules, side.members)
        if reviewing:
            solved = objectives.best(problem, settings, budget)
        else:
            solved = objectives.best_total(problem, budget)
        pairs = solved.solution.pairs
        if solved.short:
            shortage = shortages.explain(
                side, solved, Fixer(side, settings, formulate, pairs).fixes()
            )
    return Panels(side, problem, pairs, blend.parts(pairs), dict(blend.weights), solved, shortage)
