"""Reads an assignment's seats, and checks them against today's records and rules."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations, repeat
from operator import attrgetter, itemgetter
from sys import intern

import numpy as np
import sqlalchemy as sa

from peerage.shared.api.assignments import PROBLEMS
from peerage.shared.api.jobs import Kind
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.domain import duplicates, hierarchy, panel_rules
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.ids import natural_key, positions
from peerage.shared.domain.names import fold
from peerage.shared.domain.panel_rules import PanelRule
from peerage.shared.domain.people import CoupleIds, PairIds, by_paper
from peerage.shared.domain.scope import Scope
from peerage.shared.domain.seats import (
    PairProblem,
    Seat,
    SeatHistory,
    SeatRecords,
    Seats,
    without,
)
from peerage.shared.errors import NotCurrentError, counted, listed
from peerage.shared.notices import MatchNotice, Notice
from peerage.shared.numerics.arrays import Ints
from peerage.shared.records import pairs, queries
from peerage.shared.records.conflicts import (
    CONFLICT_KINDS,
    apart_of,
    authors_of,
    coauthors_of,
    conflicts_of,
    of_papers,
)
from peerage.shared.records.participants import participants_of, withdrawn_papers
from peerage.shared.records.versions import cached_until_changed
from peerage.shared.results import assignments, layers, runs
from peerage.shared.results.flaws import Flaw
from peerage.shared.results.runs import StoredAssignment
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx, plain_rows, rows_in

# The kinds of record that seats are checked against.
_KINDS_BUT_REVIEWS = *CONFLICT_KINDS, "declines", "assigned", "proposed"
KINDS = *_KINDS_BUT_REVIEWS, "reviews", "meta_reviews"
MOST_RUNS_KEPT = 256

HeldBack = dict[str, str]  # by paper: what is wrong with its panel


@dataclass(frozen=True)
class SeatChecker(SeatRecords):
    """Checks seats against today's records, and panels against the rules."""

    authors: set[PairIds]
    apart: set[CoupleIds]
    coauthors: set[CoupleIds]  # empty unless the settings keep co-authors apart

    def flaws(self, seats: Seats, settings: MatchingSettings, history: SeatHistory) -> list[Flaw]:
        """Returns a flaw for each lost seat, open seat, broken rule and suspected conflict."""
        lost = self.problems(seats)
        left = without(seats, lost)
        missing = (self.pins | self.platform_seats(history)).difference(seats)
        suspected = self.conflicts.suspected.among(left)
        return [
            *(self._of_lost_seat(pair, problem) for pair, problem in lost.items()),
            *self._open_seats(left, settings),
            *self._without_senior(left),
            *(Flaw("missing_pair", *pair) for pair in missing),
            *self._broken_rules(left, settings),
            *(Flaw("suspected_conflict", *pair) for pair in suspected),
        ]

    def held_back(self, seats: Seats, settings: MatchingSettings, history: SeatHistory) -> HeldBack:
        """Returns the papers whose panel may not go to a platform until a chair has settled it.

        A breach among only pins, written reviews and the platform's seats counts as accepted.
        """
        left, held = without(seats, self.problems(seats)), {}
        if broken := set(self._broken_rules(left, settings)):
            settled = {p: s for p, s in left.items() if self.is_settled(p)}
            for flaw in sorted(broken.difference(self._broken_rules(settled, settings))):
                held[flaw.paper] = " ".join(filter(None, [flaw.reviewer, flaw.detail]))
        for pair in sorted(left.keys() & self.conflicts.probable_authors - self.reviewed):
            if self.origin(pair, history) == "chosen":
                held[pair[0]] = (
                    f"has {self.participants.committee[pair[1]].label}, who may be its author"
                )
        return held

    def _broken_rules(self, seats: Seats, settings: MatchingSettings) -> list[Flaw]:
        """Returns the breaches of the hard rules on a panel's composition."""
        return [
            *self._over_quotas(seats, settings),
            *self._not_kept_apart(seats, settings),
            *self._outside_tracks(seats),
        ]

    def _of_lost_seat(self, pair: PairIds, problem: PairProblem) -> Flaw:
        is_seniors = problem == "conflict" and pair not in self.conflicts.barred
        return Flaw(problem, *pair, "through their senior area chair" if is_seniors else "")

    def _without_senior(self, seats: Seats) -> Iterator[Flaw]:
        for (paper, _), seat in seats.items() if self.has_seniors else ():
            is_alone = seat.role == "area_chair" and (paper, seat.senior) not in seats
            if is_alone and not self.participants.papers[paper].is_closed:
                yield _lacking(paper, SENIOR, 1)

    def _open_seats(self, seats: Seats, settings: MatchingSettings) -> Iterator[Flaw]:
        """Yields the panels that are too small, and those that are too large."""
        papers, roles = map(itemgetter(0), seats), map(attrgetter("role"), seats.values())
        sizes = Counter(zip(papers, roles, strict=True))
        has_chairs = "area_chair" in self.participants.roles.values()
        chairs = settings.area_chairs_per_paper if has_chairs else 0
        for paper in (p for p in self.participants.papers.values() if not p.is_closed):
            usual = paper.reviewers_needed is None
            reviewers = settings.reviewers_per_paper if usual else paper.reviewers_needed or 0
            for role, needed in (("reviewer", reviewers), ("area_chair", chairs)):
                lacking = needed - sizes.get((paper.id, role), 0)
                if lacking > 0:
                    yield _lacking(paper.id, role, lacking)
                elif lacking < 0:
                    excess = counted(-lacking, role.replace("_", " "))
                    yield Flaw("rule", paper.id, detail=f"has {excess} too many")

    def _over_quotas(self, seats: Seats, settings: MatchingSettings) -> Iterator[Flaw]:
        papers, committee = self.participants.papers, self.participants.committee
        members = [member for member in committee.values() if member.role == "reviewer"]
        groups = panel_rules.Groups(members, {author for _, author in self.authors})
        demand = panel_rules.demand_of(papers.values(), settings.reviewers_per_paper)
        rules = panel_rules.binding_rules(settings, members, groups, demand)
        if hard := [rule for rule in rules if rule.name not in settings.soft]:
            ids, column_of = list(papers), positions(member.id for member in members)
            rows = _positions(map(itemgetter(0), seats), positions(ids))
            columns = _positions(map(itemgetter(1), seats), column_of)
            for rule in hard:
                for row in _rows_over(rule, rows[columns >= 0], columns[columns >= 0]):
                    yield Flaw("rule", ids[row], detail=f"breaks {rule.name}")
        others = duplicates.other_ids(committee.values())
        for paper, reviewer in [pair for pair in seats if pair[1] in others] if others else ():
            roles = {seats[paper, r].role for r in others[reviewer] if (paper, r) in seats}
            if roles - {seats[paper, reviewer].role}:
                yield Flaw("rule", paper, detail="has one person in two roles")

    def _not_kept_apart(self, seats: Seats, settings: MatchingSettings) -> Iterator[Flaw]:
        coauthors = set() if panel_rules.DISTINCT_COAUTHORS in settings.soft else self.coauthors
        for paper, panel in by_paper(seats if self.apart or coauthors else ()).items():
            for couple in combinations(sorted(panel), 2):
                who = " and ".join(couple)
                if couple in self.apart:
                    yield Flaw("rule", paper, detail=f"has {who}, who are to be kept apart")
                elif couple in coauthors and all(
                    seats[paper, r].role == "reviewer" for r in couple
                ):
                    yield Flaw("rule", paper, detail=f"has {who}, who are co-authors")

    def _outside_tracks(self, seats: Seats) -> Iterator[Flaw]:
        papers, committee = self.participants.papers, self.participants.committee
        served = {m.id: set(map(fold, m.tracks)) for m in committee.values() if m.tracks}
        for pair in [p for p in seats if p[1] in served and p not in self.pins] if served else ():
            if (track := fold(papers[pair[0]].track)) and track not in served[pair[1]]:
                yield Flaw("rule", *pair, "does not serve its track")


def _positions(names: Iterable[str], position_of: Mapping[str, int]) -> Ints:
    """Returns each name's position, or -1 if it has none."""
    return np.fromiter(map(position_of.get, names, repeat(-1)), np.int64)


def _rows_over(rule: PanelRule, rows: Ints, columns: Ints) -> list[int]:
    """Returns the rows of the papers that have too many reviewers of one class in these seats."""
    classes, width = rule.classes[columns], len(rule.classes)
    cells, sizes = np.unique((rows * width + classes)[classes >= 0], return_counts=True)
    return list(np.unique(cells[sizes > rule.most[cells // width]] // width).tolist())


def checker(
    tx: Tx, scope: Scope, settings: MatchingSettings, papers: Collection[str] | None = None
) -> SeatChecker:
    """Reads today's records. If some `papers` are given, it reads only their conflicts."""
    return SeatChecker(
        participants_of(tx, scope),
        frozenset(withdrawn_papers(tx, scope)),
        conflicts_of(tx, scope) if papers is None else of_papers(tx, scope, papers),
        pairs.declines(tx, scope),
        pairs.assigned(tx, scope),
        pairs.proposed(tx, scope) if settings.keep_proposed else set(),
        pairs.reviewed_and_kept(tx, scope),
        pairs.meta_reviewed(tx, scope),
        authors_of(tx, scope),
        apart_of(tx, scope),
        coauthors_of(tx, scope) if panel_rules.COAUTHORS in settings.distinct else set(),
    )


def flaws_of(tx: Tx, scope: Scope, run: StoredAssignment) -> list[Flaw]:
    """Returns all that is wrong with a run's seats under its own settings."""
    # Reviews arrive for weeks. Only those on a seat at risk are part of the cache's key.
    written = _seats_at_risk(tx, scope, run.id) & pairs.reviewed_and_kept(tx, scope)
    return _flaws(
        tx, scope, run.id, run.summary.settings.model_dump_json(exclude_unset=True), written
    )


@cached_until_changed(*_KINDS_BUT_REVIEWS, most=MOST_RUNS_KEPT)
def _flaws(
    tx: Tx, scope: Scope, run: str, settings_json: str, written: frozenset[PairIds]
) -> list[Flaw]:
    settings = MatchingSettings.model_validate_json(settings_json)
    today = checker(tx, scope, settings)
    seats, history = seats_of(tx, scope, run), assignments.history(tx, run)
    return replace(today, reviewed=set(written)).flaws(seats, settings, history)


@cached_until_changed(*CONFLICT_KINDS, "declines", most=MOST_RUNS_KEPT)
def _seats_at_risk(tx: Tx, scope: Scope, run: str) -> frozenset[PairIds]:
    """Returns the seats that hold only if their review is written.

    Such a seat is declined, over its reviewer's limit, or under a senior who is in conflict.
    """
    seats, committee = seats_of(tx, scope, run), participants_of(tx, scope).committee
    limits = {
        member.id: limit for member in committee.values() if (limit := member.limit) is not None
    }
    loads = Counter(map(itemgetter(1), seats if limits else ()))
    over = {name for name, limit in limits.items() if loads[name] > limit}
    barred, fixed = conflicts_of(tx, scope).barred, hierarchy.fixed_seniors(committee.values())
    under_conflict = (
        (paper, chair)
        for (paper, chair), seat in seats.items()
        if seat.role == "area_chair" and (paper, fixed.get(chair, seat.senior)) in barred
    )
    declined = seats.keys() & pairs.declines(tx, scope)
    return frozenset(declined.union(under_conflict, (pair for pair in seats if pair[1] in over)))


def held_back_notices(held: HeldBack) -> list[Notice]:
    in_order = sorted(held, key=natural_key)
    return [MatchNotice.PANELS_HELD_BACK(paper, problem=held[paper]) for paper in in_order]


def problems_among(flaws: Iterable[Flaw]) -> dict[PairIds, PairProblem]:
    """Returns the seats that these flaws show to be declined or lost, with the reasons."""
    return {
        (flaw.paper, flaw.reviewer): PROBLEMS[PROBLEMS.index(flaw.kind)]
        for flaw in flaws
        if flaw.kind in PROBLEMS
    }


def _current_run(tx: Tx, scope: Scope) -> object:
    run = runs.ASSIGNMENT.current(tx, scope.conference)
    return run and run.id


def owed(tx: Tx, scope: Scope, role: str = "reviewer") -> set[PairIds]:
    """Returns the seats that owe a review, or the area chairs' seats that owe a meta-review."""
    return _owed_by_role(tx, scope).get(role, set())


@cached_until_changed(*KINDS, or_until=_current_run)
def _owed_by_role(tx: Tx, scope: Scope) -> dict[str, set[PairIds]]:
    """Returns the seats that owe something: the current assignment's, or else the platform's."""
    committee = participants_of(tx, scope).committee
    if run := runs.ASSIGNMENT.current(tx, scope.conference):
        seats, settings = seats_of(tx, scope, run.id), run.summary.settings
    elif given := pairs.proposed(tx, scope) | pairs.assigned(tx, scope):
        seats = {pair: Seat(committee[pair[1]].role, 0) for pair in given}
        settings = MatchingSettings()
    else:
        return {}
    today, by_role = checker(tx, scope, settings), defaultdict(set)
    for pair, role in today.owed(seats, today.problems(seats)).items():
        by_role[role].add(pair)
    return dict(by_role)


def never_seated(tx: Tx, scope: Scope, also_seated: Iterable[PairIds] = ()) -> set[PairIds]:
    """Returns the reviews by people who were never assigned to the paper, if it had a panel.

    A seat that a match gave somebody only because they had written its review does not count.
    """
    seated, participants = {*pairs.proposed(tx, scope), *also_seated}, participants_of(tx, scope)
    reviewed, uninvited = pairs.reviewed_and_kept(tx, scope), set[PairIds]()
    if run := runs.ASSIGNMENT.current(tx, scope.conference):
        uninvited = reviewed.intersection(run.basis.never_seated)
        seated.update(seats_of(tx, scope, run.id))
    reviewers = {m.id for m in participants.committee.values() if m.role == "reviewer"}
    with_panel = {paper for paper, reviewer in seated if reviewer in reviewers}
    pins = pairs.assigned(tx, scope)
    usual = queries.settings(tx, scope, {}).matching.reviewers_per_paper
    pinned = Counter(paper for paper, reviewer in pins if reviewer in reviewers)
    with_panel.update(  # A few pins are no panel: the rest of it was chosen elsewhere.
        p.id for p in participants.papers.values() if pinned[p.id] >= (p.reviewers_needed or usual)
    )
    seated |= pins
    unseated = {pair for pair in reviewed - seated if pair[0] in with_panel}
    ever = sa.select(*schema.assignment_pairs.c["paper", "reviewer"]).join(schema.runs)
    ever = ever.filter_by(conference_id=scope.conference, kind=Kind.ASSIGNMENT)
    earlier = rows_in(tx, ever, "paper", {paper for paper, _ in unseated})
    return uninvited | unseated.difference((row.paper, row.reviewer) for row in earlier)


def require_written_seats_kept(tx: Tx, scope: Scope, run: str) -> None:
    """Refuses to make a run current that lacks a seat whose review has been written since."""
    if current := runs.ASSIGNMENT.current(tx, scope.conference):
        going = seats_of(tx, scope, current.id).keys() - seats_of(tx, scope, run)
        if written := sorted(going & checker(tx, scope, MatchingSettings()).written):
            named = listed(f"{reviewer} on paper {paper}" for paper, reviewer in written)
            raise NotCurrentError(
                f"That run lacks reviewers whose review is written: {named}. Nothing was changed. "
                "Make your changes as swaps, or assign again, which keeps those seats."
            )


def known_faults(run: StoredAssignment) -> set[Flaw]:
    """Returns the faults that a run had, and reported, when it was made."""
    if (known := run.basis.known) is not None:
        return set(known)
    return {_lacking(each.paper, each.role, each.seats) for each in run.summary.open_seats}


def _lacking(paper: str, role: str, seats: int) -> Flaw:
    return Flaw("open_seats", paper, detail=f"lacks {counted(seats, role.replace('_', ' '))}")


@cached_until_changed()
def seats_of(tx: Tx, _: Scope, run: str) -> Seats:
    """Returns a run's seats, in order."""
    stored = runs.by_id(tx, run)
    senior_of = stored.summary.seniors if stored.kind in runs.WITH_PANELS else {}
    query = layers.pairs(run)
    columns = query.selected_columns["paper", "reviewer", "role", "score", "position"]
    return {  # Every check looks these ids up, which is quicker where equal ids are one object.
        (intern(paper), intern(name)): Seat(intern(role), score, position, senior_of.get(name, ""))
        for paper, name, role, score, position in plain_rows(tx, query.with_only_columns(*columns))
    }
