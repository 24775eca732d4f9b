"""Finding changes that would end a shortage. Each is verified by finding a full assignment."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from peerage.services.matching.formulation.roles import MUTUAL, RINGS, Formulation
from peerage.services.matching.solvers import check, repair
from peerage.services.matching.solvers.budget import ROUGH, Budget
from peerage.services.matching.solvers.objectives import best_total
from peerage.services.matching.solvers.problem import Problem
from peerage.services.matching.solvers.total import is_short_by_counting
from peerage.shared.api.assignments import Fix
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.errors import listed
from peerage.shared.numerics.arrays import Bools, Ints

# Above this many pairs, a change is tested by repairing the partial assignment, not by solving.
_ALWAYS_SOLVED = 1_000_000
_SECONDS_PER_TRY = 10


@dataclass(frozen=True)
class FixFinder:
    """Tries changes to the settings and to the records, for one that ends a role's shortage."""

    formulation: Formulation
    settings: MatchingSettings
    formulate: Callable[[MatchingSettings], Problem]
    pairs: Ints  # the fullest assignment that was found

    def fixes(self) -> list[Fix]:
        """Returns working changes to loads and rules; or else to panel size; or else to records."""
        problem = self.formulate(self.settings)
        fixes = [*self._loads(problem), *self._rules(problem)]
        return fixes or list(self._panels(problem)) or list(self._records(problem))

    def is_solvable(self) -> bool:
        return self._works({})

    def _loads(self, problem: Problem) -> Iterator[Fix]:
        unfilled, underload, _ = problem.remaining(self.pairs)
        if unfilled.any() or problem.cap < 1:
            usual = [m.limit is None for m in self.formulation.members]
            highest = len(problem.demand)
            loads = range(int(problem.max_load[usual].min(initial=highest)) + 1, highest + 1)
            yield from self._change("raise", self.formulation.setting("max_load"), loads)
        if unfilled.any() and self.settings.reserve_share:
            lower = [n / 20 for n in range(19, -1, -1) if n / 20 < self.settings.reserve_share]
            yield from self._change("lower", "reserve_share", lower)
        if underload.any():
            name = self.formulation.setting("min_load")
            yield from self._change("lower", name, range(getattr(self.settings, name) - 1, -1, -1))

    def _rules(self, problem: Problem) -> Iterator[Fix]:
        settings = self.settings
        for rule in problem.hard_rules:
            kind, _, name = rule.partition(".")
            if kind == "group_max":
                values = range(settings.group_max[name] + 1, int(problem.demand.max()) + 1)
                yield from self._change("raise", rule, values)
            elif kind == "group_min":
                yield from self._change("lower", rule, range(settings.group_min[name] - 1, -1, -1))
            elif kind == "distinct":
                others = [field for field in settings.distinct if field != name]
                yield from self._offer(f"turn `{rule}` off", {kind: others})
            elif kind == MUTUAL:
                yield from self._offer(f"turn `{MUTUAL}` off", {kind: False})
            elif kind == RINGS:
                yield from self._change(
                    "lower", rule, [*range(settings.forbid_rings - 1, 1, -1), 0]
                )
        if problem.cap < 1:
            higher = [tenths / 10 for tenths in range(1, 11) if tenths / 10 > problem.cap]
            yield from self._change("raise", "max_probability", higher)

    def _panels(self, problem: Problem) -> Iterator[Fix]:
        """Yields a lower `reviewers_per_paper`, if most papers lack reviewers."""
        unfilled = problem.remaining(self.pairs)[0]
        if self.formulation.role == "reviewer" and 2 * np.count_nonzero(unfilled) > len(unfilled):
            fewer = range(self.settings.reviewers_per_paper - 1, 0, -1)
            yield from self._change("lower", "reviewers_per_paper", fewer)

    def _records(self, problem: Problem) -> Iterator[Fix]:
        """Yields a change to individual members' loads or papers' `reviewers_needed`."""
        for extra in (1, 2, 4, 8):
            raised = np.where(problem.max_load > 0, problem.max_load + extra, problem.max_load)
            roomier = replace(problem, max_load=raised)
            if (pairs := self._solved(roomier)) is not None:
                yield self._own_loads(
                    "raise", "max_load", pairs, problem.counts(pairs)[1] > problem.max_load
                )
                return
        panel, load = problem.counts(self.pairs)
        if (
            self.formulation.role != "reviewer"
            or (problem.demand[panel == 0] > 0).any()  # No fix leaves a paper without reviewers.
            or self.settings.group_min
            or self._solved(problem.filled_by(self.pairs)) is None
        ):
            return
        fix = self._own_loads("lower", "min_load", self.pairs, load < problem.min_load)
        fix.papers = [
            {"id": self.formulation.papers[row].id, "reviewers_needed": int(panel[row])}
            for row in np.flatnonzero(panel < problem.demand).tolist()
        ]
        needs = listed(f"to {p['reviewers_needed']} on paper {p['id']}" for p in fix.papers)
        steps = []
        if needs:
            steps.append(f"lower `reviewers_needed` {needs}")
        if fix.reviewers:
            steps.append(fix.description)
        fix.description = " and ".join(steps)
        # The default `max_load` would fall with the demand, so set it explicitly.
        fix.settings = {"max_load": self._usual_load(problem)}
        yield fix

    def _usual_load(self, problem: Problem) -> int | None:
        usual = [m.limit is None and not m.min_load for m in self.formulation.members]
        return int(problem.max_load[usual].max()) if any(usual) else self.settings.max_load

    def _own_loads(self, verb: str, field: str, pairs: Ints, whose: Bools) -> Fix:
        """Returns the fix that sets `field` of each member in `whose` to their load in `pairs`."""
        width = len(self.formulation.members)
        load = np.bincount(pairs % width, minlength=width)
        records = [
            {"id": self.formulation.members[column].id, field: int(load[column])}
            for column in np.flatnonzero(whose).tolist()
        ]
        label_of = self.formulation.snapshot.label_of
        each = listed(f"to {own[field]} for {label_of(str(own['id']))}" for own in records)
        return Fix(description=f"{verb} `{field}` {each}", reviewers=records)

    def _change(self, verb: str, name: str, values: Sequence[float]) -> Iterator[Fix]:
        """Yields the fix that gives a setting the first of `values` that ends the shortage.

        The search bisects, so every value after one that works must work too.
        """
        field, _, key = name.partition(".")

        def update(at: int) -> dict[str, Any]:
            return {field: getattr(self.settings, field) | {key: values[at]} if key else values[at]}

        @cache
        def works(at: int) -> bool:
            return self._works(update(at))

        if not values or not (works(0) or works(len(values) - 1)):
            return
        end = 0
        while not works(end):
            end = min(2 * end + 1, len(values) - 1)
        at = bisect_left(range(end), True, lo=end // 2, key=works)
        yield Fix(description=f"{verb} `{name}` to {values[at]}", settings=update(at))

    def _offer(self, description: str, update: dict[str, Any]) -> Iterator[Fix]:
        if self._works(update):
            yield Fix(description=description, settings=update)

    def _works(self, update: dict[str, Any]) -> bool:
        return self._solved(self.formulate(self.settings.model_copy(update=update))) is not None

    def _solved(self, problem: Problem) -> Ints | None:
        """Returns a full assignment, or None if none is found."""
        problem, is_large = problem.essentials(), problem.scores.size > _ALWAYS_SOLVED
        if is_short_by_counting(problem):
            return None
        if problem.cap == 1:
            pairs = repair.repaired(problem, self.pairs, self.settings.seed or 0)
            if not (check.forbidden(problem, pairs) or problem.missing(pairs)):
                return pairs
            if is_large and not problem.min_load.any():
                return None
        elif is_large and not problem.is_flow:
            return None
        solved = best_total(
            problem, Budget(_SECONDS_PER_TRY, ROUGH, self.settings.seed or 0, wants_partial=False)
        )
        return None if solved.short else solved.solution.pairs
