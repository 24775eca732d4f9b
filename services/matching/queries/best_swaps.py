"""The best swap for each panel that has a concern. Only the papers that it involves are scored."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from peerage.services.matching.formulation.base_run import BaseRun
from peerage.services.matching.formulation.blend import Blend
from peerage.services.matching.formulation.oversight import senior_objection
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.queries.blends import blend_of
from peerage.services.matching.solvers.clashes import Rings
from peerage.services.matching.solvers.pairs import merged
from peerage.shared.api.assignments import Swap
from peerage.shared.api.panels import BestSwap, BestSwaps, BestSwapsQuery
from peerage.shared.api.records import ROLES, Role
from peerage.shared.domain import duplicates
from peerage.shared.domain.concerns import Concern
from peerage.shared.domain.panel_rules import DISTINCT_COAUTHORS
from peerage.shared.domain.scope import Scope
from peerage.shared.domain.seats import Seats, without
from peerage.shared.numerics.arrays import Bools, Floats
from peerage.shared.records.versions import cached_until_changed
from peerage.shared.results import concerns, freshness
from peerage.shared.results.concerns import Expertise, JudgedPanels
from peerage.shared.runtime.rpc import QueryContext
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx

_TRIED = 40  # candidates for one seat
_TRIED_IN_EXCHANGE = 6  # of those: the ones whose other papers are scored
_VACANCIES = "lost_seat", "open_seat"
# These must be mended, even at the price of a milder concern.
_FAULTS = *_VACANCIES, "broken_rule", "suspected_conflict"
# These are not worth a stranger to the topic who takes more than this share off a panel's fit.
_MILD, _MOST_FIT_LOST = ("colleagues", "coauthors", "newcomers"), 0.15


class _Option(NamedTuple):
    """A way to mend a concern. Options compare so that the best is the greatest."""

    is_clean: bool  # It brings no new concern.
    is_direct: bool  # It leaves other papers alone.
    gain: float  # in the total of scores
    joining: str
    leaving: str  # empty for an open seat
    other_paper: str = ""  # which gives up `joining`, and gets `leaving`


def best_swaps(context: QueryContext, question: BestSwapsQuery) -> BestSwaps:
    """Returns, for each paper, the best swap for the worst of its concerns that has any."""
    wanted = tuple((paper, tuple(own)) for paper, own in question.concerns.items())
    tx, scope, blobs = context.tx, context.scope, context.blobs
    return _best_swaps(tx, scope, blobs, question.run, wanted, question.hidden)


@cached_until_changed(or_until=freshness.records_and_runs)
def _best_swaps(
    tx: Tx,
    scope: Scope,
    blobs: Blobs,
    run: str,
    wanted: tuple[tuple[str, tuple[Concern, ...]], ...],
    hidden: frozenset[str],
) -> BestSwaps:
    base = BaseRun.of_run(tx, scope, blobs, run, {})
    assert base.run
    judged = concerns.judged(tx, scope, base.run.id, hidden)
    papers = base.snapshot.participants.papers
    asked = {p: own for p, own in wanted if p in papers and not papers[p].is_closed}
    unseen = [pair for pair in base.seats if pair[0] in hidden] if hidden else []
    held = without(base.seats, {*base.lost, *unseen})  # As in `BaseRun.breaches_of`.
    staffed = set(base.snapshot.participants.roles.values())
    finders = [
        _SwapFinder(base, held, judged, role, blend, list(asked), hidden)
        for role in ROLES
        if asked and role in staffed
        for blend in [blend_of(tx, scope, blobs, role, base.settings)]
    ]
    swaps = {}
    for paper, own in asked.items():
        options = (finder.best(paper, concern) for concern in own for finder in finders)
        if swap := next(filter(None, options), None):
            swaps[paper] = swap
    return BestSwaps(by_paper=swaps)


def _mean(fits: Sequence[float]) -> float | None:
    return sum(fits) / len(fits) if fits else None


class _SwapFinder:
    """Searches the members of one role for somebody whose seat would mend a concern."""

    def __init__(
        self,
        base: BaseRun,
        held: Seats,
        judged: JudgedPanels,
        role: Role,
        blend: Blend,
        papers: Sequence[str],
        hidden: Collection[str],
    ) -> None:
        self._base, self._judged, self._role, self._blend = base, judged, role, blend
        self._papers, self._hidden, self._snapshot = papers, hidden, base.snapshot
        self._formulation, self._held = Formulation(base.snapshot, role), held
        self._problem = self._formulation.problem(base.settings, kept=self._held).with_hard_rules()
        self._unfilled, _, room = self._problem.remaining(self._problem.kept)
        self._has_room = room > self._formulation.places_withheld(base.seats, hidden)
        self._may_shed = self._problem.max_load - room > self._problem.min_load
        self._other_ids = duplicates.other_ids(base.snapshot.committee)
        self._scores = lru_cache(256)(self._read_scores)

    def best(self, paper: str, concern: Concern) -> BestSwap | None:
        leavers = list(self._leavers(paper, concern))
        options = [o for leaving in leavers for o in self._direct(paper, concern, leaving)]
        if not any(option.is_clean for option in options) and concern.kind not in _VACANCIES:
            exchanges = [o for leaving in leavers for o in self._exchanges(paper, concern, leaving)]
            best_first = sorted(exchanges, reverse=True)[:_TRIED_IN_EXCHANGE]
            options += islice((o for o in best_first if not self._closes_ring(paper, o)), 1)
        if not options:
            return None
        *_, joining, leaving, other = max(options)
        swaps = [Swap(paper=paper, remove=leaving or None, add=joining)]
        swaps += [Swap(paper=other, remove=joining, add=leaving)] if other else []
        fit = self._fit_after(paper, leaving, joining)
        best = BestSwap(mends=concern.kind, swaps=swaps, fit=fit)
        if other:
            best.other_fit = self._fit_after(other, joining, leaving)
            best.other_fit_before = _mean(self._fits(other))
        return best

    def _fits(self, paper: str, leaving: str = "") -> list[float]:
        """Returns the fits of a panel's reviewers, except the one who is leaving."""
        seats = (self._held[paper, name] for name in self._panel(paper) if name != leaving)
        return [seat.score for seat in seats if seat.role == "reviewer"]

    def _fit_after(self, paper: str, leaving: str, joining: str) -> float | None:
        new = [self._score(paper, joining)] if self._role == "reviewer" else []
        return _mean(self._fits(paper, leaving) + new)

    def _costs_too_much(self, paper: str, leaving: str, joining: str, concern: Concern) -> bool:
        """Returns whether a replacement would do more harm than a mild concern does.

        An area chair is no part of a panel's fit, but may lose no more than a reviewer may.
        """
        if concern.kind not in _MILD:
            return False
        (_, expertise), enough = self._scores(paper), self._judged.judge.close_enough
        column = self._formulation.column_of[joining]
        if expertise is not None and enough is not None and expertise[column] >= enough:
            return False
        lost = self._held[paper, leaving].score - self._score(paper, joining)
        return lost > _MOST_FIT_LOST * abs(sum(self._fits(paper)))

    def _leavers(self, paper: str, concern: Concern) -> Iterator[str]:
        """Yields the members of this role whose replacement may mend a concern."""
        if concern.kind in _VACANCIES:
            is_open = self._unfilled[self._formulation.row_of[paper]] > 0
            if is_open and concern.kind == "lost_seat":
                seats = self._base.seats
                yield from (r for r in concern.people if seats[paper, r].role == self._role)
            elif is_open and not concern.people:  # Otherwise a refill brings a pinned member.
                yield ""
            return
        panel = self._panel(paper)
        for name in concern.people or panel:
            is_ours = name in self._formulation.column_of and (paper, name) in self._held
            if is_ours and not self._snapshot.is_firm((paper, name)):
                others = [each for each in panel if each != name]
                if concern.people or not self._keeps_rules(paper, name, others):
                    yield name

    def _direct(self, paper: str, concern: Concern, leaving: str) -> Iterator[_Option]:
        """Yields the members with room who could take the seat, down to the first clean option."""
        is_held = (paper, leaving) in self._held
        if is_held and not self._may_shed[self._formulation.column_of[leaving]]:
            return
        lost = self._held[paper, leaving].score if is_held else 0
        for joining in self._ranked(paper, concern, self._has_room):
            if self._costs_too_much(paper, leaving, joining, concern):
                continue
            is_clean = self._is_clean(paper, leaving, joining, concern)
            if is_clean or (is_clean is False and concern.kind in _FAULTS):
                yield _Option(is_clean, True, self._score(paper, joining) - lost, joining, leaving)
            if is_clean:
                return

    def _exchanges(self, paper: str, concern: Concern, leaving: str) -> Iterator[_Option]:
        """Yields the exchanges with other papers, which leave every load as it is."""
        ranked = self._ranked(paper, concern, self._is_seated)
        ranked = [r for r in ranked if not self._costs_too_much(paper, leaving, r, concern)]
        mending = (name for name in ranked if self._is_clean(paper, leaving, name, concern))
        for joining in islice(mending, _TRIED_IN_EXCHANGE):
            gain = self._score(paper, joining) - self._held[paper, leaving].score
            for other in self._movable_seats[joining]:
                is_clean = self._is_clean(other, joining, leaving)
                if is_clean and not self._costs_too_much(other, joining, leaving, concern):
                    there = self._score(other, leaving) - self._held[other, joining].score
                    yield _Option(True, False, gain + there, joining, leaving, other)

    def _closes_ring(self, paper: str, exchange: _Option) -> bool:
        """Returns whether an exchange's two new seats, alone or together, close a ring."""
        if not self._rings:
            return False
        *_, joining, leaving, other = exchange
        numbers, width = self._formulation.pair_numbers, self._problem.width
        first, second = numbers([(paper, joining)]), numbers([(other, leaving)])
        kept = np.setdiff1d(self._problem.kept, numbers([(paper, leaving), (other, joining)]))
        pairs = merged(kept, first)
        return any(second[0] in rule.barred(pairs, second // width, width) for rule in self._rings)

    def _ranked(self, paper: str, concern: Concern, among: Bools) -> list[str]:
        """Returns the best-scoring members in the mask `among` who might mend the concern."""
        formulation, judge = self._formulation, self._judged.judge
        scores, expertise = self._scores(paper)
        mask = among & np.isfinite(scores)
        if concern.kind == "far_from_topic" and expertise is not None:
            mask &= expertise >= (judge.close_enough or 0)
        elif concern.kind == "newcomers":
            mask &= self._is_experienced
        if concern.kind not in _VACANCIES:
            mask &= ~self._is_in_reserve
        barred = [*self._snapshot.conflicts.found.of_paper(paper), *self._panel(paper)]
        mask[[formulation.column_of[r] for r in barred if r in formulation.column_of]] = False
        for papers, outsiders in formulation.tracks:
            if papers[formulation.row_of[paper]]:
                mask &= ~outsiders
        columns = np.flatnonzero(mask)
        if len(columns) > _TRIED:
            columns = np.sort(columns[np.argpartition(-scores[columns], _TRIED)[:_TRIED]])
        best_first = columns[np.argsort(-scores[columns], kind="stable")]
        return [formulation.members[column].id for column in best_first.tolist()]

    def _is_clean(
        self, paper: str, leaving: str, joining: str, concern: Concern | None = None
    ) -> bool | None:
        """Returns whether a replacement brings no new concern.

        Returns None if it is not allowed, or would leave the `concern` as it is.
        """
        panel, judge = self._panel(paper), self._judged.judge
        staying = {name: score for name, score in panel.items() if name != leaving}
        if not (self._may_sit(paper, joining) and self._keeps_rules(paper, joining, staying)):
            return None
        _, expertise = self._scores(paper)
        column = self._formulation.column_of[joining]
        own = None if expertise is None else float(expertise[column])
        before, after = (
            judge.concerns(paper, panel),
            judge.concerns(paper, staying | {joining: own}),
        )
        if concern and any(c.kind == concern.kind and joining in c.people for c in after):
            return None
        of_whole_panel = {c.kind for c in before if c.kind in ("far_from_topic", "newcomers")}
        return not any(joining in c.people and c.kind not in of_whole_panel for c in after)

    def _may_sit(self, paper: str, name: str) -> bool:
        """Returns whether anything but the rest of the panel keeps a member off a paper."""
        snapshot, formulation, pair = self._snapshot, self._formulation, (paper, name)
        row, column = formulation.row_of[paper], formulation.column_of[name]
        ruled_out = snapshot.conflicts.found, snapshot.declines, self._judged.judge.unwilling
        if any(pair in own for own in (*ruled_out, self._base.seats, self._base.history.taken_off)):
            return False
        if self._role == "area_chair" and snapshot.has_seniors:
            above = paper, self._base.seniors.get(name, "")
            if above in snapshot.conflicts.found:
                return False
            return not senior_objection(snapshot, self._base.seniors, pair)
        closes_ring = row * formulation.shape[1] + column in self._ring_closers
        return not (closes_ring or (self._hidden and name in self._ring_makers))

    def _keeps_rules(self, paper: str, name: str, others: Collection[str]) -> bool:
        """Returns whether a member breaks no firm rule on a panel with these others."""
        snapshot, formulation = self._snapshot, self._formulation
        row, column = formulation.row_of[paper], formulation.column_of[name]
        peers = [formulation.column_of[each] for each in others if each in formulation.column_of]
        if any(papers[row] and outsiders[column] for papers, outsiders in formulation.tracks):
            return False
        for quota in self._problem.quotas:
            own = quota.classes[column]
            if own >= 0 and (quota.classes[peers] == own).sum() >= quota.most[row]:
                return False
        is_firm = DISTINCT_COAUTHORS in self._problem.hard_rules
        for other in others:
            couple = min(name, other), max(name, other)
            is_peer = is_firm and other in formulation.column_of
            if couple in snapshot.apart or (is_peer and couple in snapshot.coauthors):
                return False
        return not any(each in others for each in self._other_ids.get(name, ()))

    def _panel(self, paper: str) -> Expertise:
        """Returns the reviewers and area chairs whose seats on a paper still hold."""
        everybody = self._judged.expertise.get(paper, {})
        return {name: own for name, own in everybody.items() if (paper, name) in self._held}

    def _score(self, paper: str, name: str) -> float:
        return float(self._scores(paper)[0][self._formulation.column_of[name]])

    def _read_scores(self, paper: str) -> tuple[Floats, Floats | None]:
        """Returns every member's score for a paper, and their score for its topic alone."""
        row = self._formulation.row_of[paper]
        scores, parts = self._blend.of_paper(row)
        assert self._base.run
        return scores, parts.get(concerns.topic_source(self._base.run.summary.weights) or "")

    @cached_property
    def _movable_seats(self) -> dict[str, list[str]]:
        """By member: the papers that they could give up in an exchange."""
        papers = defaultdict(list)
        for pair, seat in self._held.items():
            is_open = pair[0] in self._judged.expertise  # and so neither hidden nor rejected
            if seat.role == self._role and is_open and not self._snapshot.is_firm(pair):
                papers[pair[1]].append(pair[0])
        return papers

    @cached_property
    def _is_seated(self) -> Bools:
        return np.array([bool(self._movable_seats[name]) for name in self._formulation.column_of])

    @cached_property
    def _is_experienced(self) -> Bools:
        newcomers = self._judged.judge.newcomers
        return np.array([name not in newcomers for name in self._formulation.column_of])

    @cached_property
    def _is_in_reserve(self) -> Bools:
        return self._formulation.groups.members(self._base.settings.reserve_group)

    @cached_property
    def _rings(self) -> list[Rings]:
        return [rule for rule in self._problem.clash_rules if isinstance(rule, Rings)]

    @cached_property
    def _ring_makers(self) -> set[str]:
        """The authors, if a firm rule forbids rings. A hidden panel may decide where they fit."""
        return {author for _, author in self._snapshot.authors} if self._rings else set()

    @cached_property
    def _ring_closers(self) -> set[int]:
        """The numbers of the asked papers' pairs that would close a forbidden ring."""
        rows = np.array([self._formulation.row_of[paper] for paper in self._papers], np.int64)
        kept, width = self._problem.kept, self._problem.width
        return {pair for rule in self._rings for pair in rule.barred(kept, rows, width).tolist()}
