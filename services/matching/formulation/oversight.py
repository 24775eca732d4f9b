"""The papers that an area chair cannot take, because their senior area chair cannot."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.formulation.snapshot import MatchingSnapshot
from peerage.services.matching.solvers.pairs import no_pairs
from peerage.services.matching.solvers.problem import FORBIDDEN, Problem
from peerage.shared.domain.hierarchy import SeniorOf
from peerage.shared.domain.names import fold
from peerage.shared.domain.people import PairIds
from peerage.shared.numerics.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Oversight:
    """Each area chair's senior, and the papers that each senior cannot take or should avoid."""

    seniors: Formulation
    senior_of: SeniorOf
    closed: Bools  # (papers, seniors)
    suspected: Bools  # (papers, seniors)

    def forbid(self, chairs: Formulation, problem: Problem) -> None:
        """Forbids area chairs the papers that are closed to their seniors, except kept seats."""
        held = problem.scores.flat[problem.kept]
        problem.scores[self._of_chairs(self.closed, chairs)] = FORBIDDEN
        problem.scores.flat[problem.kept] = held

    def avoided(self, chairs: Formulation) -> Ints:
        """Returns the area chairs' pairs whose senior has a suspected conflict with the paper."""
        return np.flatnonzero(self._of_chairs(self.suspected, chairs))

    def _of_chairs(self, marked: Bools, chairs: Formulation) -> Bools:
        """Turns a (papers, seniors) mask into a (papers, area chairs) mask."""
        rows = [self.seniors.row_of[paper] for paper in chairs.row_of]
        columns = [
            self.seniors.column_of.get(self.senior_of.get(c, ""), -1) for c in chairs.column_of
        ]
        with_nobody_last = np.pad(marked, ((0, 0), (0, 1)))
        return np.asarray(with_nobody_last[np.ix_(rows, columns)])


def forbid_to_seniors(seniors: Formulation, scores: Floats, barred: Collection[PairIds]) -> None:
    """Forbids the pairs that seniors cannot take. A paper with a pinned senior allows no other."""
    snapshot = seniors.snapshot
    pinned = seniors.pair_numbers(snapshot.pins)
    held = scores.flat[pinned]
    barred = [*barred, *snapshot.conflicts.probable_authors]
    seniors.forbid(scores, barred, no_pairs())
    scores[pinned // len(seniors.members)] = FORBIDDEN
    scores.flat[pinned] = held


def senior_objection(snapshot: MatchingSnapshot, senior_of: SeniorOf, pair: PairIds) -> str | None:
    """Returns why an area chair's senior keeps them off a paper, or None if nothing does."""
    (paper, chair), committee = pair, snapshot.participants.committee
    name = committee[chair].label
    if (senior := senior_of.get(chair)) is None:
        return f"{name} has no senior area chair for paper {paper}; a refill gives them one"
    tracks = {fold(track) for track in committee[senior].tracks}
    track = fold(snapshot.participants.papers[paper].track)
    if evidence := snapshot.conflicts.barred.get((paper, senior)):
        why = f"has a conflict with paper {paper}: {evidence.text}"
    elif (paper, senior) in snapshot.declines:
        why = f"declined paper {paper}"
    elif tracks and track and track not in tracks and (paper, senior) not in snapshot.pins:
        why = f"does not serve the track of paper {paper}"
    else:
        return None
    return f"{name} is under the senior area chair {committee[senior].label}, who {why}"
