"""The assignment that a swap or a refill starts from: a run, or pairs that the user gives."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self

from peerage.services.matching.formulation import breaches
from peerage.services.matching.formulation.snapshot import MatchingSnapshot, load_snapshot
from peerage.shared.api.assignments import Breach, EarlierPair, Swap
from peerage.shared.api.records import Pair
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.domain import hierarchy, panel_rules
from peerage.shared.domain.hierarchy import SENIOR, SeniorOf
from peerage.shared.domain.id_resolver import IdResolver
from peerage.shared.domain.ids import natural_key
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.scope import Scope
from peerage.shared.domain.seats import PairProblem, Seat, SeatHistory, Seats
from peerage.shared.errors import BadInputError, Place, ValidationReport, listed, shown
from peerage.shared.records import queries
from peerage.shared.results import assignments, seating
from peerage.shared.results.matching_inputs import MatchingInputs
from peerage.shared.results.runs import StoredAssignment
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx

_FOLLOWS = (
    "{} is a senior area chair, and goes with the area chair: swap the area chair, or set their "
    "`senior_area_chair` and refill"
)


@dataclass(frozen=True)
class BaseRun:
    """An earlier assignment's seats, together with the conference's records as they are now."""

    run: StoredAssignment | None
    settings: MatchingSettings
    snapshot: MatchingSnapshot
    seats: Mapping[PairIds, Seat]
    scores_unchanged: bool = False
    authors_unchanged: bool = False
    earlier_seniors: SeniorOf = field(default_factory=dict)
    history: SeatHistory = field(default_factory=SeatHistory)

    @classmethod
    def of_run(
        cls, tx: Tx, scope: Scope, blobs: Blobs, name: str, changes: Mapping[str, Any]
    ) -> Self:
        """Loads a stored run. `changes` are matching settings that override the run's own."""
        run = assignments.usable(tx, scope.conference, name)
        settings = assignments.revised_settings(run, changes)
        snapshot = load_snapshot(tx, scope, settings)
        before = assignments.revised_settings(run, {})
        scores_unchanged = settings.bid_values == before.bid_values
        scores_unchanged &= settings.has_primary_subjects == before.has_primary_subjects
        # With `min_positive_bids`, one paper's withdrawal can change whose bids count.
        scores_unchanged &= not (settings.min_positive_bids or before.min_positive_bids)
        inputs = MatchingInputs(tx, scope)
        scores_unchanged &= not inputs.moves_scores_of(blobs, run)
        authors_unchanged = not inputs.moves_authors_of(blobs, run)
        seats = seating.seats_of(tx, scope, run.id)
        seniors = run.summary.seniors
        history = assignments.history(tx, run.id)
        return cls(
            run, settings, snapshot, seats, scores_unchanged, authors_unchanged, seniors, history
        )

    @classmethod
    def of_pairs(
        cls,
        tx: Tx,
        scope: Scope,
        given: Sequence[EarlierPair],
        changes: Mapping[str, Any],
        seniors: SeniorOf | None = None,
    ) -> Self:
        """Builds a base from given pairs. `changes` override the conference's matching settings.

        Ids may be spelled differently from the conference's. The pairs are refused if none of their
        papers, or none of their reviewers, is known.
        """
        settings = queries.settings(tx, scope, {"matching": changes}).matching
        snapshot = load_snapshot(tx, scope, settings)
        committee = snapshot.participants.committee
        papers, reviewers = _resolvers(snapshot)
        seats = {}
        for pair in given:
            reviewer = reviewers.spelling_of(pair.reviewer)
            role = committee[reviewer].role if reviewer in committee else "reviewer"
            # A pair without a score was added by hand. An infinite score makes it the last to be
            # removed if its reviewer is overloaded.
            score = math.inf if pair.score is None else pair.score
            seats[papers.spelling_of(pair.paper), reviewer] = Seat(pair.role or role, score)
        _require_some_known("paper", {paper for paper, _ in seats}, papers.ids)
        _require_some_known("reviewer", {reviewer for _, reviewer in seats}, reviewers.ids)
        _refuse_typing_mistakes(seats, papers, reviewers)
        senior_of = hierarchy.inferred_seniors({pair: seat.role for pair, seat in seats.items()})
        for chair, senior in (seniors or {}).items():
            senior_of[reviewers.spelling_of(chair)] = reviewers.spelling_of(senior)
        seats = {p: seat._replace(senior=senior_of.get(p[1], "")) for p, seat in seats.items()}
        by_hand = SeatHistory(swapped_in={p for p, seat in seats.items() if seat.score == math.inf})
        return cls(None, settings, snapshot, seats, earlier_seniors=senior_of, history=by_hand)

    def spelled(self, given: Sequence[Pair]) -> set[PairIds]:
        """Returns pairs with their ids as the conference spells them."""
        if not given:
            return set()
        papers, reviewers = _resolvers(self.snapshot)
        return {(papers.spelling_of(p.paper), reviewers.spelling_of(p.reviewer)) for p in given}

    @cached_property
    def lost(self) -> dict[PairIds, PairProblem]:
        """The seats that no longer hold, each with the reason, such as a conflict or a decline."""
        return self.snapshot.problems(self.seats)

    @cached_property
    def seniors(self) -> dict[str, str]:
        """Maps each area chair to their earlier senior area chair, where that can still hold."""
        return hierarchy.lasting_seniors(self.snapshot.participants.committee, self.earlier_seniors)

    @cached_property
    def present(self) -> set[PairIds]:
        """The pairs whose paper and reviewer still take part."""
        gone = {pair for pair, problem in self.lost.items() if problem in ("removed", "withdrawn")}
        return self.seats.keys() - gone

    def reusable_scores(self, weights: Mapping[str, float]) -> dict[PairIds, float]:
        """Returns the base run's pair scores, if a blend with these weights would repeat them."""
        if self.run is None or not self.scores_unchanged or weights != self.run.summary.weights:
            return {}
        lost = self.lost
        return {
            pair: seat.score for pair, seat in self.seats.items() if lost.get(pair) != "removed"
        }

    def swapped(self, swaps: Sequence[Swap]) -> set[PairIds]:
        """Returns the pairs after the swaps. Refuses swaps that name the wrong paper or person."""
        report = ValidationReport()
        participants = self.snapshot.participants
        pairs = set(self.present)
        for number, swap in enumerate(swaps, 1):
            place, leaving = Place(row=number), (swap.paper, swap.remove or "")
            fault = partial(report.fault, place, papers=[swap.paper])
            if swap.paper not in participants.papers:
                fault("paper", f"paper {shown(swap.paper)} is unknown, or takes no part")
            elif swap.remove and leaving not in pairs and self.lost.get(leaving) != "removed":
                fault("remove", f"{shown(swap.remove)} is not assigned to paper {swap.paper}")
            elif swap.add and swap.add not in participants.committee:
                report.fault(place, "add", f"{shown(swap.add)} is not on the committee")
            elif senior := self._senior_among(swap.remove, swap.add):
                side = "add" if senior == swap.add else "remove"
                report.fault(place, side, _FOLLOWS.format(self.snapshot.label_of(senior)))
            elif (swap.paper, swap.add) in pairs:
                fault("add", f"{shown(swap.add)} is already assigned to paper {swap.paper}")
            pairs.discard(leaving)
            if swap.add:
                pairs.add((swap.paper, swap.add))
        report.raise_faults()
        return self._with_their_seniors(pairs) if self.snapshot.has_seniors else pairs

    def _senior_among(self, *names: str | None) -> str | None:
        return next((name for name in names if name and self._role_of(name) == SENIOR), None)

    def _role_of(self, name: str) -> str | None:
        member = self.snapshot.participants.committee.get(name)
        return member.role if member else None

    def _with_their_seniors(self, pairs: set[PairIds]) -> set[PairIds]:
        """Replaces the senior area chairs on each paper whose area chairs have changed."""
        changed = {p for p, name in pairs ^ self.present if self._role_of(name) == "area_chair"}
        theirs = {(paper, name) for paper, name in pairs if paper in changed}
        outgoing = {pair for pair in theirs if self._role_of(pair[1]) == SENIOR}
        return pairs - outgoing | {(p, self.seniors[r]) for p, r in theirs if r in self.seniors}

    def needs_for(self, pairs: set[PairIds]) -> dict[str, int]:
        """Returns, by paper, the higher `reviewers_needed` that its added reviewers require."""
        papers, committee = self.snapshot.participants.papers, self.snapshot.participants.committee
        reviews = {pair for pair in pairs if committee[pair[1]].role == "reviewer"}
        sizes = Counter(paper for paper, _ in reviews - self.lost.keys())
        joined = [papers[paper] for paper, _ in reviews - self.present]
        demand = panel_rules.demand_of(joined, self.settings.reviewers_per_paper).tolist()
        return {
            p.id: sizes[p.id] for p, own in zip(joined, demand, strict=True) if sizes[p.id] > own
        }

    def with_needs(self, needs: Mapping[str, int]) -> Self:
        """Returns this base as if these papers had these values of `reviewers_needed`."""
        participants = self.snapshot.participants
        raised = {p: participants.papers[p]._replace(reviewers_needed=n) for p, n in needs.items()}
        participants = replace(participants, papers=participants.papers | raised)
        return replace(self, snapshot=replace(self.snapshot, participants=participants))

    def breaches_of(self, pairs: set[PairIds], hidden: Collection[str] = ()) -> list[Breach]:
        """Returns the rules that would be broken by changing the base's seats to `pairs`.

        A seat that is already lost counts towards no limit, and removing it breaks no rule. Nor do
        the seats of `hidden` papers count, as a breach would tell who reviews them: see
        `Formulation.places_withheld` for how the loads are kept all the same.
        """
        added, removed = pairs - self.present, self.present - pairs - self.lost.keys()
        held = pairs - (self.lost.keys() - added)
        unseen = {pair for pair in held if pair[0] in hidden}
        papers = self.snapshot.participants.papers
        refused = [
            breaches.of_closed_paper(self.snapshot, p)
            for p in sorted(added)
            if papers[p[0]].is_closed
        ]
        refused += [
            breaches.of_written_review(self.snapshot, p)
            for p in sorted(removed & self.snapshot.written)
        ]
        if under := list(breaches.of_seniors(self.snapshot, self.seniors, added)):
            return refused + under
        found = breaches.find(self.snapshot, self.settings, held - unseen)
        refused += (b for b in found if b.rule != "open_seats" and _involves(b, added, removed))
        if hidden and not refused:
            gaining = Counter(name for _, name in added) - Counter(name for _, name in removed)
            refused += breaches.of_last_places(self.snapshot, self.settings, held, gaining, hidden)
        return refused


def _resolvers(snapshot: MatchingSnapshot) -> tuple[IdResolver, IdResolver]:
    """Returns two id resolvers: for the papers, withdrawn ones included, and for the committee."""
    papers = IdResolver.of([*snapshot.participants.papers, *snapshot.withdrawn])
    return papers, IdResolver.of(snapshot.participants.committee)


def _require_some_known(noun: str, given: set[str], known: set[str]) -> None:
    if given and given.isdisjoint(known):
        theirs, ours = (listed(sorted(ids, key=natural_key), 3) for ids in (given, known))
        raise BadInputError(
            f"None of the earlier assignment's {noun}s is in the conference: it has {theirs}, and "
            f"the conference has {ours or 'none'}. Correct the ids, or match afresh; the "
            "assignment was not changed."
        )


def _refuse_typing_mistakes(seats: Seats, papers: IdResolver, reviewers: IdResolver) -> None:
    """Refuses a pair with an unknown id, if it was added by hand to a table of scored pairs."""
    by_hand = [pair for pair, seat in seats.items() if seat.score == math.inf]
    report = ValidationReport()
    for paper, reviewer in by_hand if len(by_hand) < len(seats) else ():
        if paper not in papers.ids:
            report.fault(
                Place(), "paper", f"no paper has the id {shown(paper)}, given to {reviewer}"
            )
        if reviewer not in reviewers.ids:
            message = f"nobody has the id {shown(reviewer)}, on paper {paper}"
            report.fault(Place(), "reviewer", message, papers=[paper])
    report.raise_faults()


def _involves(breach: Breach, added: Collection[PairIds], removed: Collection[PairIds]) -> bool:
    """Returns whether the added and removed pairs caused the breach, or made it worse."""
    if breach.rule == "min_load":
        lost = Counter(r for _, r in removed) - Counter(r for _, r in added)
        return breach.reviewers[0] in lost
    changed = removed if breach.rule == "assigned" else added
    return any(
        paper in breach.papers and reviewer in breach.reviewers for paper, reviewer in changed
    )
