"""Who could step in for a late reviewer. The search takes seconds, so it is cached.

New reviews do not invalidate the cache.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from peerage.services.matching.formulation import alternates
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.formulation.snapshot import RECORDS, load_snapshot
from peerage.services.matching.formulation.sources import open_blend
from peerage.services.matching.solvers.problem import FORBIDDEN, Quota
from peerage.shared.api.settings import MatchingSettings
from peerage.shared.domain.people import PairIds, by_paper
from peerage.shared.domain.scope import Scope
from peerage.shared.records.versions import SIGNALS, cached_until_changed
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx

_CONSIDERED = 15  # candidates for each paper
_KINDS = [kind for kind in RECORDS if kind not in ("reviews", "meta_reviews")]


class Seating(NamedTuple):
    settings_json: str
    seated: frozenset[PairIds]
    barred: frozenset[PairIds]  # besides those that the records rule out
    scored: str | None  # the id of the latest scores run, used only in the cache's key


@dataclass(frozen=True)
class EmergencyReviewers:
    formulation: Formulation
    quotas: list[Quota]
    panels: dict[str, list[str]]
    with_room: dict[str, list[str]]  # by paper: reviewers with spare capacity, the best first
    _by_seat: dict[PairIds, list[str]] = field(default_factory=dict)

    def for_seat(self, paper: str, reviewer: str) -> list[str]:
        """Returns the candidates whom the hard rules allow in this reviewer's place."""
        if (paper, reviewer) not in self._by_seat:
            others = [member for member in self.panels[paper] if member != reviewer]
            self._by_seat[paper, reviewer] = self._within_quotas(paper, others)
        return self._by_seat[paper, reviewer]

    def _within_quotas(self, paper: str, panel: list[str]) -> list[str]:
        row, column_of = self.formulation.row_of[paper], self.formulation.column_of
        candidates = self.with_room.get(paper, [])
        for quota in self.quotas:
            taken = Counter(quota.classes[column_of[member]] for member in panel)
            classes = (quota.classes[column_of[candidate]] for candidate in candidates)
            candidates = [
                candidate
                for candidate, own in zip(candidates, classes, strict=True)
                if own < 0 or taken[own] < quota.most[row]
            ]
        return candidates


@cached_until_changed(*_KINDS, SIGNALS, most=2)
def find(tx: Tx, scope: Scope, blobs: Blobs, seating: Seating) -> EmergencyReviewers:
    settings = MatchingSettings.model_validate_json(seating.settings_json)
    formulation = Formulation(load_snapshot(tx, scope, settings), "reviewer")
    with open_blend(formulation, settings, blobs) as blend:
        problem = formulation.problem(settings, blend.scores(), seating.seated).essentials()
    barred = [*seating.barred, *formulation.snapshot.apart_from(seating.seated)]
    formulation.forbid(problem.scores, barred, problem.kept)
    problem.scores.flat[problem.barred(problem.kept, np.arange(len(problem.demand)))] = FORBIDDEN
    with_room: defaultdict[str, list[str]] = defaultdict(list)
    for paper, _, _, reviewer, _, has_room in alternates.table(
        formulation, problem, seating.seated, _CONSIDERED
    ):
        with_room[paper] += [reviewer] if has_room else []
    panels = by_paper(formulation.pair_ids(problem.kept))
    return EmergencyReviewers(formulation, list(problem.quotas), panels, with_room)
