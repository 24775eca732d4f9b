"""Building the solvers' Problem for one role from a conference's records."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from math import ceil, floor, inf

import numpy as np

from peerage.services.matching.formulation.areas import areas_of
from peerage.services.matching.formulation.snapshot import MatchingSnapshot
from peerage.services.matching.solvers.clashes import ClashRule, Rings, Separation
from peerage.services.matching.solvers.pairs import merged
from peerage.services.matching.solvers.problem import FORBIDDEN, Coverage, Problem, Quota
from peerage.shared.api.records import Role
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.domain import panel_rules
from peerage.shared.domain.conflicts.pairs import PairMap
from peerage.shared.domain.ids import positions
from peerage.shared.domain.names import fold
from peerage.shared.domain.people import CoupleIds, PairIds, Paper
from peerage.shared.numerics.arrays import Bools, Floats, Ints

MUTUAL, RINGS = "no_mutual_reviewing", "forbid_rings"

_FINEST_PROBABILITY = 10_000


class Formulation:
    """Numbers the papers and one role's members, and states their rules as a Problem.

    A paper is a row, a member is a column, and a pair's number is row * members + column.
    """

    def __init__(
        self, snapshot: MatchingSnapshot, role: Role, papers: list[Paper] | None = None
    ) -> None:
        """Covers all the conference's papers, unless `papers` is given."""
        self.snapshot = snapshot
        self.role = role
        self.papers = snapshot.papers if papers is None else papers
        self.members = [member for member in snapshot.committee if member.role == role]
        self.row_of = positions(paper.id for paper in self.papers)
        self.column_of = positions(member.id for member in self.members)
        self.noun = role.replace("_", " ")
        self.shape = len(self.papers), len(self.members)

    def pair_numbers(self, pairs: Iterable[PairIds]) -> Ints:
        """Returns the pairs' sorted numbers, skipping pairs of other roles or other papers."""
        rows, columns = self.row_of, self.column_of
        width = len(self.members)
        inside = [rows[p] * width + columns[r] for p, r in pairs if r in columns and p in rows]
        return merged(np.array(inside, np.int64))

    def pair_ids(self, pairs: Ints | Sequence[int]) -> list[PairIds]:
        """Returns the paper's id and the member's id for each pair number."""
        rows, columns = np.divmod(np.asarray(pairs, np.int64), max(len(self.members), 1))
        places = zip(rows.tolist(), columns.tolist(), strict=True)
        return [(self.papers[row].id, self.members[column].id) for row, column in places]

    def suspected_pairs(self) -> Ints:
        """Returns the numbers of the pairs that are avoided for a suspected conflict."""
        return self.numbers_of(self.snapshot.conflicts.avoided)

    def numbers_of(self, conflicts: PairMap) -> Ints:
        """Does what `pair_numbers` does, for conflicts, of which there can be millions."""
        rows, columns = conflicts.positions(self.row_of, self.column_of)
        return merged(rows * len(self.members) + columns)

    def setting(self, name: str) -> str:
        """Returns the name of the setting `min_load` or `max_load` for this role."""
        return name if self.role == "reviewer" else f"{self.role}_{name}"

    def problem(
        self,
        settings: MatchingSettings,
        scores: Floats | None = None,
        kept: Collection[PairIds] = (),
    ) -> Problem:
        """Returns the problem under these settings. Without `scores`, it can only check rules."""
        scores = np.broadcast_to(np.float32(0), self.shape) if scores is None else scores
        is_reviewing = self.role == "reviewer"
        demand = np.full(len(self.papers), settings.area_chairs_per_paper)
        if is_reviewing:
            demand = panel_rules.demand_of(self.papers, settings.reviewers_per_paper)
        kept_pairs = self.pair_numbers(kept)
        panels = np.bincount(kept_pairs // max(len(self.members), 1), minlength=len(demand))
        demand = np.where([paper.is_closed for paper in self.papers], panels, demand)
        problem = Problem(
            scores,
            demand,
            *self._loads(settings, demand),
            kept_pairs,
            cap=_fraction(settings.max_probability),
            spread=settings.spread,
            clash_rules=self._separation(panel_rules.APART, self.snapshot.apart, demand, inf),
        )
        return self._with_panel_rules(problem, settings) if is_reviewing else problem

    def _with_panel_rules(self, problem: Problem, settings: MatchingSettings) -> Problem:
        price = defaultdict(lambda: inf, settings.soft)
        rules = panel_rules.binding_rules(settings, self.members, self.groups, problem.demand)
        clash_rules: list[ClashRule] = list(problem.clash_rules)
        if panel_rules.COAUTHORS in settings.distinct:
            name = panel_rules.DISTINCT_COAUTHORS
            clash_rules += self._separation(
                name, self.snapshot.coauthors, problem.demand, price[name]
            )
        if settings.no_mutual_reviewing and len(self.authors):
            clash_rules.append(Rings(MUTUAL, self.authors, 2, price[MUTUAL]))
        if settings.forbid_rings > 1 and len(self.authors):
            clash_rules.append(Rings(RINGS, self.authors, settings.forbid_rings, price[RINGS]))
        return replace(
            problem,
            quotas=tuple(Quota(*rule, price[rule.name]) for rule in rules),
            clash_rules=tuple(clash_rules),
            coverage=self._coverage(settings.cover_subjects) if settings.cover_subjects else None,
        )

    def _separation(
        self, name: str, couples: Iterable[CoupleIds], demand: Ints, price: float
    ) -> tuple[Separation, ...]:
        """Returns the rule that keeps these couples off the same panel, unless it cannot bind."""
        columns = self.column_of
        own = [
            sorted((columns[a], columns[b])) for a, b in couples if a in columns and b in columns
        ]
        if not own or demand.max(initial=0) < 2:
            return ()
        return (Separation(name, np.unique(own, axis=0), price),)

    def _coverage(self, reward: float) -> Coverage | None:
        """Returns the reward for covering papers' subjects, or None if no member has any."""
        known = {area for member in self.members for area in areas_of(member.subjects)}
        wanted = [areas_of(paper.subjects).keys() & known for paper in self.papers]
        number_of = positions(sorted(set().union(*wanted)))
        knows = np.zeros((len(number_of), len(self.members)), bool)
        for column, member in enumerate(self.members):
            knows[[number_of[a] for a in areas_of(member.subjects) if a in number_of], column] = (
                True
            )
        needs = [row * len(knows) + number_of[a] for row, own in enumerate(wanted) for a in own]
        return Coverage(np.sort(needs), knows, reward) if needs else None

    @cached_property
    def authors(self) -> Ints:
        return self.pair_numbers(self.snapshot.authors)

    def without_papers(self, pairs: Ints, papers: Collection[str]) -> Ints:
        """Returns the pair numbers that belong to other papers."""
        rows = [self.row_of[paper] for paper in papers if paper in self.row_of]
        return pairs[~np.isin(pairs // max(len(self.members), 1), rows)]

    def places_withheld(self, seats: Iterable[PairIds], hidden: Collection[str]) -> Ints:
        """Returns how many of each member's places an organizer with `hidden` papers cannot fill.

        They are the member's seats on hidden papers, but at least one. If it were only those seats,
        a refusal would tell who reviews a hidden paper.
        """
        if not hidden:
            return np.zeros(len(self.members), np.int64)
        taken = self.pair_numbers(pair for pair in seats if pair[0] in hidden)
        return np.bincount(taken % max(len(self.members), 1), minlength=len(self.members)).clip(1)

    @cached_property
    def groups(self) -> panel_rules.Groups:
        return panel_rules.Groups(self.members, {author for _, author in self.snapshot.authors})

    def forbid(
        self, scores: Floats, barred: Iterable[PairIds], kept: Ints, closed: Bools | None = None
    ) -> None:
        """Marks in `scores` the pairs that may not be chosen, except those in `kept`.

        These are conflicts, declines, papers outside a member's tracks, the `barred` pairs, and all
        pairs of the members in the mask `closed`.
        """
        held = scores.flat[kept]
        if closed is not None:
            scores[:, closed] = FORBIDDEN
        for papers, outsiders in self.tracks:
            scores[np.ix_(papers, outsiders)] = FORBIDDEN
        conflicts = self.numbers_of(self.snapshot.conflicts.barred)
        for pairs in (
            conflicts,
            self.pair_numbers(self.snapshot.declines),
            self.pair_numbers(barred),
        ):
            scores.flat[pairs] = FORBIDDEN
        scores.flat[kept] = held

    @cached_property
    def tracks(self) -> list[tuple[Bools, Bools]]:
        """For each track: a mask of its papers, and a mask of the members who do not serve it."""
        tracks = np.array([fold(paper.track) for paper in self.papers])
        served = [{fold(track) for track in member.tracks} for member in self.members]
        return [
            (tracks == track, np.array([bool(own) and track not in own for own in served]))
            for track in sorted(set(tracks.tolist()) - {""})
        ]

    def _loads(self, settings: MatchingSettings, demand: Ints) -> tuple[Ints, Ints]:
        """Returns each member's minimum and maximum load.

        A member's own limit wins, even if their maximum is below the conference's minimum or their
        minimum is above its maximum.
        """
        least, most = (getattr(settings, self.setting(name)) for name in ("min_load", "max_load"))
        reserve = self.groups.members(settings.reserve_group)
        serving = len(self.members) - reserve.sum()
        usual = ceil(demand.sum() / max(serving, 1)) + 1
        own = [m.limit for m, kept in zip(self.members, reserve, strict=True) if not kept]
        if 0 in own and sum(_or_default(limit, usual) for limit in own) < demand.sum():
            # Members with a limit of 0, such as outside reviewers, made the average too low.
            usual = ceil(demand.sum() / max(serving - own.count(0), 1)) + 1
        most = _or_default(most, max(usual, least))
        max_load = [_or_default(m.limit, max(most, m.min_load or 0)) for m in self.members]
        min_load = [_or_default(member.min_load, least) for member in self.members]
        return np.where(reserve, 0, np.minimum(min_load, max_load)), np.array(max_load)


def _or_default(own: int | None, default: int) -> int:
    return default if own is None else own


def _fraction(probability: float) -> Fraction:
    """Returns a simple fraction that is close to the probability and not above it.

    The comparison is in floating point, so that the float 1/3 gives exactly a third.
    """
    near = Fraction(probability).limit_denominator(_FINEST_PROBABILITY)
    if float(near) <= probability:
        return near
    return Fraction(floor(probability * _FINEST_PROBABILITY), _FINEST_PROBABILITY)
