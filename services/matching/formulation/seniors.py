"""Assigning area chairs and senior area chairs together."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil

import numpy as np

from peerage.services.matching.formulation import loads, panels, senior_shortages
from peerage.services.matching.formulation.blend import Blend
from peerage.services.matching.formulation.oversight import Oversight, forbid_to_seniors
from peerage.services.matching.formulation.panels import Filling, PanelFiller, Panels
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.solvers import hierarchy
from peerage.services.matching.solvers.hierarchy import NO_SENIOR, Hierarchy, HierarchyProblem
from peerage.services.matching.solvers.problem import FORBIDDEN, Problem
from peerage.shared.domain import duplicates
from peerage.shared.domain.hierarchy import SeniorOf
from peerage.shared.domain.people import PairIds
from peerage.shared.numerics.arrays import Bools, Floats, Ints


def fill(chairs: PanelFiller, seniors: Formulation, blend: Blend) -> list[Panels]:
    """Returns the area chairs' panels and then the seniors'. `blend` has the seniors' scores."""
    request, base = chairs.request, chairs.request.base
    if base and not request.fill:
        chairs_panels = panels.fill(chairs)
        seats = seniors.pair_numbers(request.kept)
        return [chairs_panels, _panels(seniors, blend, chairs_panels, base.seniors, seats, chairs)]

    chooser = _SeniorChooser(chairs, seniors, blend)
    chosen = chooser.choose()
    senior_of = chooser.senior_ids(chosen.senior_of)
    released = chairs.formulation.pair_ids(chooser.problem.released(chosen.senior_of))
    oversight = Oversight(seniors, senior_of, ~np.isfinite(chooser.scores), chooser.suspected)
    request = replace(request, kept={*request.kept}.difference(released))
    chairs_panels = panels.fill(replace(chairs, request=request, oversight=oversight))

    seated = chairs.formulation.pair_ids(chairs_panels.pairs)
    seats = seniors.pair_numbers((paper, senior_of.get(chair, "")) for paper, chair in seated)
    seats = seats[~oversight.closed.flat[seats]]
    seniors_panels = _panels(seniors, blend, chairs_panels, senior_of, seats, chairs)
    if chairs_panels.shortage:
        moves = chooser.moves_that_fill(chosen) if base else {}
        explained = senior_shortages.of_chairs(
            chairs_panels.shortage, oversight, chosen.is_proven, moves
        )
        chairs_panels = replace(chairs_panels, shortage=explained)
    shortage = senior_shortages.of_seniors(
        chairs_panels, seniors_panels, chooser.problem.links, request.frozen, chosen.is_proven
    )
    return [chairs_panels, replace(seniors_panels, shortage=shortage)]


def _panels(
    seniors: Formulation,
    blend: Blend,
    chairs_panels: Panels,
    senior_of: SeniorOf,
    seats: Ints,
    chairs: PanelFiller,
) -> Panels:
    """Returns the seniors' panels. A paper has an open seat if an area chair's senior is absent."""
    seated, width = set(seniors.pair_ids(seats)), len(seniors.members)
    demand = np.bincount(seats // width, minlength=len(seniors.papers))
    alone = {
        seniors.row_of[paper]
        for paper, chair in chairs_panels.formulation.pair_ids(chairs_panels.pairs)
        if (paper, senior_of.get(chair)) not in seated
    }
    demand[[row for row in alone if not seniors.papers[row].is_closed]] += 1
    no_scores = np.broadcast_to(np.float32(0), seniors.shape)
    problem = Problem(no_scores, demand, np.zeros(width, int), np.full(width, len(demand)))
    filled = panels.scored(Filling(problem, seats), seniors, blend, chairs.request.base)
    return replace(filled, senior_of=dict(senior_of))


@dataclass(frozen=True)
class _SeniorChooser:
    """Chooses each area chair's senior, by stating the choice as a HierarchyProblem."""

    chairs: PanelFiller
    seniors: Formulation
    blend: Blend

    def choose(self) -> Hierarchy:
        """Returns the first complete choice among several attempts, or else the last one.

        It tries even loads if seniors have no scores, then forbids suspected conflicts, and then
        only penalises them.
        """
        problem = self.problem
        attempts = [problem]
        if self.suspected.any() or len(self._suspected_chairs):
            attempts = [self._with_suspicions(FORBIDDEN), self._with_suspicions(-self._decisive)]
        if not self.blend.weights:
            attempts.insert(0, replace(attempts[0], links=loads.even(problem.links)))
        for attempt in attempts:
            if not (chosen := hierarchy.choose(attempt, self.chairs.budget)).missing:
                break
        return chosen

    def moves_that_fill(self, short: Hierarchy) -> dict[str, str]:
        """Returns a new senior for a few area chairs, with whom every seat is filled, if any do."""
        formulation = self.chairs.formulation
        fixed = formulation.snapshot.fixed_seniors
        movable = np.array([chair.id not in fixed for chair in formulation.members])
        full = hierarchy.with_other_seniors(self.problem, short, movable, self.chairs.budget)
        after = self.senior_ids((full or short).senior_of)
        return dict(sorted(after.items() - self.senior_ids(short.senior_of).items()))

    def senior_ids(self, senior_of: Ints) -> dict[str, str]:
        chairs = self.chairs.formulation.members
        return {
            chair.id: self.seniors.members[senior].id
            for chair, senior in zip(chairs, senior_of.tolist(), strict=True)
            if senior != NO_SENIOR
        }

    @cached_property
    def scores(self) -> Floats:
        scores = self.blend.scores()
        forbid_to_seniors(self.seniors, scores, self.chairs.barred)
        return scores

    @cached_property
    def suspected(self) -> Bools:
        suspected = np.zeros(self.seniors.shape, bool)
        suspected.flat[_avoided(self.seniors, self.chairs.request.kept)] = True
        return suspected

    @cached_property
    def problem(self) -> HierarchyProblem:
        formulation, request = self.chairs.formulation, self.chairs.request
        whole = self.chairs.whole_problem().with_hard_rules()
        firm = formulation.pair_numbers(
            pair
            for pair in formulation.pair_ids(whole.kept)
            if formulation.snapshot.is_settled(pair) or pair[0] in request.frozen
        )
        return HierarchyProblem(whole, firm, self.scores, self._links(whole, firm))

    def _links(self, chairs: Problem, firm: Ints) -> Problem:
        """Returns the problem of linking area chairs (rows) to seniors (columns)."""
        members, width = self.seniors.members, len(self.seniors.members)
        scores = np.zeros((chairs.width, width))
        for chair, senior in self._incompatible():
            scores[chair, senior] = FORBIDDEN
        serves = chairs.max_load > 0
        kept = np.array([c * width + s for c, s in self._settled(scores, firm) if serves[c]], int)
        scores.flat[kept] = 0
        usual = self.chairs.settings.senior_area_chair_max_load
        usual = usual or ceil(serves.sum() / max(sum(m.limit != 0 for m in members), 1)) + 1
        least = np.array([member.min_load or 0 for member in members])
        own = [max(usual, m.min_load or 0) if m.limit is None else m.limit for m in members]
        most = np.maximum(own, np.bincount(kept % width, minlength=width))
        least = np.minimum(least, most) * (self.chairs.request.base is None)
        return Problem(scores, serves.astype(int), least, most, np.sort(kept))

    def _incompatible(self) -> list[tuple[int, int]]:
        """Returns the (area chair, senior) couples who are one person, or must be kept apart."""
        snapshot, chairs = self.seniors.snapshot, self.chairs.formulation.column_of
        others = duplicates.other_ids(snapshot.committee)
        couples = [*snapshot.apart, *((one, other) for one in others for other in others[one])]
        return [
            (chairs[chair], self.seniors.column_of[senior])
            for couple in couples
            for chair, senior in (couple, couple[::-1])
            if chair in chairs and senior in self.seniors.column_of
        ]

    def _settled(self, allowed: Floats, firm: Ints) -> list[tuple[int, int]]:
        """Returns the (area chair, senior) links to keep: fixed ones, and valid earlier ones."""
        formulation, request = self.chairs.formulation, self.chairs.request
        chairs, seniors = formulation.column_of, self.seniors.column_of
        lasting = {
            chair: senior
            for chair, senior in request.seniors.items()
            if np.isfinite(allowed[chairs[chair], seniors[senior]])
        }
        for paper, chair in formulation.pair_ids(firm):
            if chair in lasting and paper not in request.frozen:
                cell = formulation.row_of[paper], seniors[lasting[chair]]
                if not np.isfinite(self.scores[cell]):
                    del lasting[chair]
        links = lasting | formulation.snapshot.fixed_seniors
        return [(chairs[chair], seniors[senior]) for chair, senior in links.items()]

    @cached_property
    def _suspected_chairs(self) -> Ints:
        return _avoided(self.chairs.formulation, self.chairs.request.kept)

    @cached_property
    def _decisive(self) -> float:
        """A penalty that no change to one area chair's other papers can outweigh."""
        both = self.problem.chairs.scores, self.scores
        reach = sum(np.abs(scores[np.isfinite(scores)]).max(initial=0) for scores in both) or 1
        return float(4 * reach * (self.problem.chairs.max_load.max() + 1))

    def _with_suspicions(self, added: float) -> HierarchyProblem:
        """Returns the problem with `added` added to the score of every suspected conflict."""
        chairs, seniors = self.problem.chairs.scores.copy(), self.scores.copy()
        chairs.flat[self._suspected_chairs] += added
        seniors[self.suspected] += added
        return replace(
            self.problem, chairs=replace(self.problem.chairs, scores=chairs), scores=seniors
        )


def _avoided(formulation: Formulation, kept: Collection[PairIds]) -> Ints:
    return np.setdiff1d(formulation.suspected_pairs(), formulation.pair_numbers(kept))
