"""Who could step in for a late reviewer. Only the papers that are asked about are scored.

What is found stays cached, and new reviews do not invalidate it.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from peerage.services.matching.formulation.blend import Blend
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.formulation.snapshot import RECORDS, load_snapshot
from peerage.services.matching.queries.blends import SCORE_KINDS, blend_of
from peerage.services.matching.solvers.pairs import merged
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.domain import duplicates
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.scope import Scope
from peerage.shared.numerics.arrays import Floats, Ints, on_all_cores, row_blocks
from peerage.shared.records.versions import cached_until_changed
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx

_CONSIDERED = 15  # candidates for each paper
_TIE_BREAK = 1e-10  # Among equal scores, each paper prefers other reviewers.
_KINDS = [kind for kind in RECORDS if kind not in ("reviews", "meta_reviews")]


class Seating(NamedTuple):
    settings_json: str
    seated: frozenset[PairIds]
    barred: frozenset[PairIds]  # besides those that the records rule out
    hidden: frozenset[str]  # the papers whose seats must not show in who has room
    scored: str | None  # the id of the latest scores run, used only in the cache's key


class EmergencyReviewers:
    def __init__(
        self, formulation: Formulation, settings: MatchingSettings, blend: Blend, seating: Seating
    ) -> None:
        self._formulation, self._blend = formulation, blend
        problem = formulation.problem(settings, kept=seating.seated).essentials()
        self._quotas, self._seated = problem.quotas, problem.kept
        clashing = problem.barred(problem.kept, np.arange(len(problem.demand)))
        self._ruled_out = merged(_ruled_out(formulation, seating), problem.kept, clashing)
        withheld = formulation.places_withheld(seating.seated, seating.hidden)
        room = problem.remaining(formulation.without_papers(problem.kept, seating.hidden))[2]
        self._has_room = room > withheld
        self._noise = _TIE_BREAK * np.random.default_rng(0).random(sum(formulation.shape))
        self._best: dict[int, list[int]] = {}  # by row: columns with spare capacity, the best first

    def for_seats(self, seats: Collection[PairIds]) -> dict[PairIds, list[str]]:
        """Returns the candidates whom the hard rules allow in each of these seats."""
        formulation = self._formulation
        rows = {formulation.row_of[paper] for paper, _ in seats}
        self._search(rows - self._best.keys())
        panels = {row: self._columns_in(self._seated, row).tolist() for row in rows}
        quotas = [(quota.classes.tolist(), quota.most) for quota in self._quotas]
        found = {}
        for paper, reviewer in seats:
            row, leaving = formulation.row_of[paper], formulation.column_of[reviewer]
            allowed = self._best[row]
            for classes, most in quotas:
                taken = Counter(classes[column] for column in panels[row] if column != leaving)
                room = int(most[row])
                allowed = [c for c in allowed if classes[c] < 0 or taken.get(classes[c], 0) < room]
            found[paper, reviewer] = [formulation.members[column].id for column in allowed]
        return found

    def _search(self, rows: Iterable[int]) -> None:
        """Scores these papers, a block of neighbours at a time, and keeps each one's best."""
        height, blocks = next(row_blocks(self._formulation.shape)).stop, defaultdict(list)
        for row in sorted(rows):
            blocks[row // height].append(row)

        def search(own: list[int]) -> None:
            scores = self._blend.rows(slice(own[0], own[-1] + 1))
            self._best.update({row: self._best_of(row, scores[row - own[0]]) for row in own})

        on_all_cores(search, blocks.values())

    def _best_of(self, row: int, scores: Floats) -> list[int]:
        is_open = self._has_room & np.isfinite(scores)
        is_open[self._columns_in(self._ruled_out, row)] = False
        for papers, outsiders in self._formulation.tracks:
            if papers[row]:
                is_open &= ~outsiders
        columns = np.flatnonzero(is_open)
        costs = self._noise[row : row + len(columns)] - scores[columns]
        best = np.argpartition(costs, min(_CONSIDERED, len(costs)) - 1)[:_CONSIDERED]
        return list(columns[best[np.argsort(costs[best])]].tolist())

    def _columns_in(self, pairs: Ints, row: int) -> Ints:
        """Returns the columns of one row's pairs among some sorted pair numbers."""
        width = self._formulation.shape[1]
        start, stop = pairs.searchsorted([row * width, (row + 1) * width])
        return pairs[start:stop] - row * width


def _ruled_out(formulation: Formulation, seating: Seating) -> Ints:
    snapshot = formulation.snapshot
    in_conflict = formulation.numbers_of(snapshot.conflicts.kept_apart)
    others = duplicates.other_ids(snapshot.committee)
    seated = seating.seated if others else ()
    twice = [(paper, other) for paper, own in seated for other in others.get(own, ())]
    barred = [*seating.barred, *snapshot.declines, *snapshot.apart_from(seating.seated), *twice]
    return merged(in_conflict, formulation.pair_numbers(barred))


@cached_until_changed(*_KINDS, *SCORE_KINDS, most=2)
def find(tx: Tx, scope: Scope, blobs: Blobs, seating: Seating) -> EmergencyReviewers:
    settings = MatchingSettings.model_validate_json(seating.settings_json)
    formulation = Formulation(load_snapshot(tx, scope, settings), "reviewer")
    blend = blend_of(tx, scope, blobs, "reviewer", settings)
    return EmergencyReviewers(formulation, settings, blend, seating)
