"""An assignment's seats, held against today's records.

Pages, exports and refills all ask here, so they agree on which seats are lost and which are open.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import sqlalchemy as sa

from peerage.shared.api.assignments import PairProblem
from peerage.shared.api.settings import MatchingSettings
from peerage.shared.domain import duplicates, hierarchy, panel_rules
from peerage.shared.domain.conflicts.evidence import Conflicts
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.names import fold
from peerage.shared.domain.people import CoupleIds, PairIds, Participants, by_paper
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import counted
from peerage.shared.records import pairs
from peerage.shared.records.conflicts import CONFLICT_KINDS, apart_of, coauthors_of, conflicts_of
from peerage.shared.records.participants import authors_of, participants_of, withdrawn_papers
from peerage.shared.records.versions import cached_until_changed
from peerage.shared.results import layers, matching_inputs
from peerage.shared.results.findings import Finding
from peerage.shared.results.runs import Basis
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row, Tx

# The kinds of record that seats are held against.
_KINDS_BUT_REVIEWS = *CONFLICT_KINDS, "declines", "assigned", "proposed"
KINDS = *_KINDS_BUT_REVIEWS, "reviews", "meta_reviews"
MOST_RUNS_KEPT = 256


class Seat(NamedTuple):
    role: str
    score: float
    position: int = 0
    senior: str = ""  # an area chair's


Seats = Mapping[PairIds, Seat]


@dataclass(frozen=True)
class Standing:
    """Who may sit where, by today's records."""

    participants: Participants
    withdrawn: frozenset[str]
    conflicts: Conflicts
    authors: set[PairIds]
    declines: set[PairIds]
    assigned: set[PairIds]  # the pairs that must stay
    reviewed: set[PairIds]
    apart: set[CoupleIds]
    coauthors: set[CoupleIds]  # They are looked for only under settings that keep them apart.

    def problems(self, seats: Seats) -> dict[PairIds, PairProblem]:
        """Returns the seats that are lost, each with the reason.

        Only a conflict takes a seat whose review is written, and no load takes one that must stay.
        """
        papers, committee = self.participants.papers, self.participants.committee
        barred = self.conflicts.barred
        lost: dict[PairIds, PairProblem] = {}
        held = defaultdict(list)
        for pair, seat in seats.items():
            paper, reviewer = pair
            member = committee.get(reviewer)
            if paper not in papers:
                lost[pair] = "withdrawn" if paper in self.withdrawn else "removed"
            elif member is None or member.role != seat.role:
                lost[pair] = "removed"
            elif pair in barred:
                lost[pair] = "conflict"
            elif pair in self.declines and pair not in self.reviewed:
                lost[pair] = "declined"
            elif member.max_load is not None and seat.role != SENIOR:
                held[reviewer].append(pair)
        # The conference's own limit moves with the number of papers, and takes nobody's seat.
        for reviewer, own in held.items():
            if (excess := len(own) - (committee[reviewer].max_load or 0)) > 0:
                free = [pair for pair in own if not self.is_firm(pair)]
                weakest = sorted(free, key=lambda pair: (seats[pair].score, pair))[:excess]
                lost |= dict.fromkeys(weakest, "dropped_out")
        return self._lost_through_seniors(seats) | lost if self.has_seniors else lost

    @cached_property
    def has_seniors(self) -> bool:
        return any(member.role == SENIOR for member in self.participants.committee.values())

    @cached_property
    def fixed_seniors(self) -> dict[str, str]:
        return hierarchy.fixed_seniors(self.participants.committee.values())

    def _lost_through_seniors(self, seats: Seats) -> dict[PairIds, PairProblem]:
        """Returns seniors' seats with no area chair under them, and those under a conflict."""
        senior_of = {chair: seat.senior for (_, chair), seat in seats.items() if seat.senior}
        broken = hierarchy.broken_links(self.participants.committee, senior_of)
        lost: dict[PairIds, PairProblem] = {
            pair: "removed" for pair, seat in seats.items() if seat.role == SENIOR
        }
        for pair in (pair for pair, seat in seats.items() if seat.role == "area_chair"):
            paper, chair = pair
            above = paper, senior_of.get(chair, "")
            if chair not in broken:
                lost.pop(above, None)
            elif above in lost:
                lost[above] = broken[chair]
            senior = self.fixed_seniors.get(chair, "" if chair in broken else above[1])
            if (paper, senior) in self.conflicts.barred and not self.is_firm(pair):
                lost[pair] = "conflict"
        return lost

    def is_firm(self, pair: PairIds) -> bool:
        """Returns whether a seat has its review written, or must stay."""
        return pair in self.reviewed or (pair in self.assigned and pair not in self.declines)

    def findings(self, seats: Seats, settings: MatchingSettings) -> list[Finding]:
        """Returns the seats that are lost, and all that is wrong with the rest."""
        lost = self.problems(seats)
        left = {pair: seat for pair, seat in seats.items() if pair not in lost} if lost else seats
        missing = self.assigned - self.declines - seats.keys() - self.conflicts.barred.keys()
        suspected = left.keys() & self.conflicts.suspected.keys()
        return [
            *(self._of_lost_seat(pair, problem) for pair, problem in lost.items()),
            *self._open_seats(left, settings),
            *self._without_senior(left),
            *(Finding("missing_pair", *pair) for pair in missing),
            *self._broken_rules(left, settings),
            *self._not_kept_apart(left, settings),
            *self._outside_tracks(left),
            *(Finding("suspected_conflict", *pair) for pair in suspected),
        ]

    def _of_lost_seat(self, pair: PairIds, problem: PairProblem) -> Finding:
        is_seniors = problem == "conflict" and pair not in self.conflicts.barred
        return Finding(problem, *pair, "through their senior area chair" if is_seniors else "")

    def _without_senior(self, seats: Seats) -> Iterator[Finding]:
        for (paper, _), seat in seats.items() if self.has_seniors else ():
            is_alone = seat.role == "area_chair" and (paper, seat.senior) not in seats
            if is_alone and not self.participants.papers[paper].is_closed:
                yield _lacking(paper, SENIOR, 1)

    def _open_seats(self, seats: Seats, settings: MatchingSettings) -> Iterator[Finding]:
        """Yields the panels that are too small, and those that are too large."""
        sizes = Counter((paper, seat.role) for (paper, _), seat in seats.items())
        has_chairs = any(m.role == "area_chair" for m in self.participants.committee.values())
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
                    yield Finding("rule", paper.id, detail=f"has {excess} too many")

    def _broken_rules(self, seats: Seats, settings: MatchingSettings) -> Iterator[Finding]:
        papers, committee = self.participants.papers, self.participants.committee
        members = [member for member in committee.values() if member.role == "reviewer"]
        groups = panel_rules.Groups(members, {author for _, author in self.authors})
        demand = panel_rules.demand_of(papers.values(), settings.reviewers_per_paper)
        rules = panel_rules.binding_rules(settings, members, groups, demand)
        for rule in (rule for rule in rules if rule.name not in settings.soft):
            classes = zip(members, rule.classes.tolist(), strict=True)
            class_of = {member.id: own for member, own in classes if own >= 0}
            most = dict(zip(papers, rule.most.tolist(), strict=True))
            cells = Counter((paper, class_of[r]) for paper, r in seats if r in class_of)
            for paper in {paper for (paper, _), size in cells.items() if size > most[paper]}:
                yield Finding("rule", paper, detail=f"breaks {rule.name}")
        others = duplicates.other_ids(committee.values())
        for paper, reviewer in [pair for pair in seats if pair[1] in others]:
            roles = {seats[paper, r].role for r in others[reviewer] if (paper, r) in seats}
            if roles - {seats[paper, reviewer].role}:
                yield Finding("rule", paper, detail="has one person in two roles")

    def _not_kept_apart(self, seats: Seats, settings: MatchingSettings) -> Iterator[Finding]:
        coauthors = set() if panel_rules.DISTINCT_COAUTHORS in settings.soft else self.coauthors
        for paper, panel in by_paper(seats if self.apart or coauthors else ()).items():
            for couple in combinations(sorted(panel), 2):
                who = " and ".join(couple)
                if couple in self.apart:
                    yield Finding("rule", paper, detail=f"has {who}, who are to be kept apart")
                elif couple in coauthors and all(
                    seats[paper, r].role == "reviewer" for r in couple
                ):
                    yield Finding("rule", paper, detail=f"has {who}, who are co-authors")

    def _outside_tracks(self, seats: Seats) -> Iterator[Finding]:
        papers, committee = self.participants.papers, self.participants.committee
        served = {m.id: set(map(fold, m.tracks)) for m in committee.values() if m.tracks}
        for pair in [pair for pair in seats if pair[1] in served and pair not in self.assigned]:
            if (track := fold(papers[pair[0]].track)) and track not in served[pair[1]]:
                yield Finding("rule", *pair, "does not serve its track")


def standing(tx: Tx, scope: Scope, settings: MatchingSettings) -> Standing:
    participants = participants_of(tx, scope)
    must_stay = matching_inputs.must_stay(tx, scope, keep_proposed=settings.keep_proposed)
    if settings.keep_proposed:
        barred = conflicts_of(tx, scope).barred
        outgoing = hierarchy.outgoing_seniors(participants.committee, must_stay, barred)
        must_stay = {*must_stay} - (outgoing - pairs.assigned(tx, scope))
    return Standing(
        participants,
        frozenset(withdrawn_papers(tx, scope)),
        conflicts_of(tx, scope),
        authors_of(tx, scope),
        pairs.declines(tx, scope),
        {pair for pair in must_stay if pair[0] in participants.papers},
        pairs.reviewed(tx, scope),
        apart_of(tx, scope),
        coauthors_of(tx, scope) if panel_rules.COAUTHORS in settings.distinct else set(),
    )


def findings_of(tx: Tx, scope: Scope, run: Row) -> list[Finding]:
    """Returns all that is wrong with a run's seats under its own settings."""
    # Reviews keep coming for weeks, and hardly any of them can change the answer.
    written = _seats_at_risk(tx, scope, run.id) & pairs.reviewed(tx, scope)
    return _findings(tx, scope, run.id, json.dumps(run.summary["settings"]), written)


@cached_until_changed(*_KINDS_BUT_REVIEWS, most=MOST_RUNS_KEPT)
def _findings(
    tx: Tx, scope: Scope, run: str, settings_json: str, written: frozenset[PairIds]
) -> list[Finding]:
    settings = MatchingSettings.model_validate_json(settings_json)
    today = standing(tx, scope, settings)
    return replace(today, reviewed=set(written)).findings(seats_of(tx, scope, run), settings)


@cached_until_changed(*CONFLICT_KINDS, "declines", most=MOST_RUNS_KEPT)
def _seats_at_risk(tx: Tx, scope: Scope, run: str) -> frozenset[PairIds]:
    """Returns the seats that a review may save.

    They are those declined, those over somebody's load, and those under a senior in conflict.
    """
    seats, committee = seats_of(tx, scope, run), participants_of(tx, scope).committee
    loads = Counter(reviewer for _, reviewer in seats)
    over = {m.id for m in committee.values() if m.max_load is not None and loads[m.id] > m.max_load}
    barred, fixed = conflicts_of(tx, scope).barred, hierarchy.fixed_seniors(committee.values())
    under_conflict = (
        (paper, chair)
        for (paper, chair), seat in seats.items()
        if seat.role == "area_chair" and (paper, fixed.get(chair, seat.senior)) in barred
    )
    declined = seats.keys() & pairs.declines(tx, scope)
    return frozenset(declined.union(under_conflict, (pair for pair in seats if pair[1] in over)))


def known_faults(run: Row) -> set[Finding]:
    """Returns the faults that a run was made with, and told of."""
    if (known := Basis.of(run).known) is not None:
        return set(known)
    return {_lacking(**seats) for seats in run.summary["open_seats"]}


def _lacking(paper: str, role: str, seats: int) -> Finding:
    return Finding("open_seats", paper, detail=f"lacks {counted(seats, role.replace('_', ' '))}")


@cached_until_changed(most=2)
def seats_of(tx: Tx, _: Scope, run: str) -> Seats:
    """Returns a run's seats, in order."""
    seniors = sa.select(schema.runs.c.summary["seniors"]).filter_by(id=run)
    senior_of = tx.scalar(seniors) or {}
    query = layers.pairs(run)
    columns = query.selected_columns["paper", "reviewer", "role", "score", "position"]
    return {
        (paper, name): Seat(role, score, position, senior_of.get(name, ""))
        for paper, name, role, score, position in tx.execute(
            query.with_only_columns(*columns)
        ).all()
    }
