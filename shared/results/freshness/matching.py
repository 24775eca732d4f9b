"""What makes an assignment, an audit or an elicitation stale."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any

from peerage.shared.domain.affinity import BIDS, SUBJECTS, TEXT
from peerage.shared.domain.panel_rules import distinct_fields
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.scope import Scope
from peerage.shared.records import pairs
from peerage.shared.records.conflicts import conflicts_of
from peerage.shared.records.participants import participants_of, withdrawn_papers
from peerage.shared.results import run_settings, scores, seating
from peerage.shared.results.flaws import Flaw
from peerage.shared.results.inputs import differences
from peerage.shared.results.matching_inputs import MatchingInputs
from peerage.shared.results.runs import WITH_PANELS, AnyRun, StoredAssignment
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx

_RULING_OUT = ("conflicts", "avoided", "declines")


def of_assignment(tx: Tx, scope: Scope, blobs: Blobs, run: StoredAssignment) -> Iterator[Flaw]:
    """Yields what is wrong with a run's seats now, and the inputs that have changed since."""
    has_seats = run.summary.has_seats
    if has_seats:
        yield from of_seats(tx, scope, run)
    yield from _RelevantChanges(tx, scope, blobs, run, has_seats=has_seats).flaws()
    yield from run_settings.flaws(tx, scope, run)


def of_audit(tx: Tx, scope: Scope, blobs: Blobs, run: AnyRun) -> Iterator[Flaw]:
    yield from _RelevantChanges(tx, scope, blobs, run, has_seats=False).flaws()
    yield from run_settings.flaws(tx, scope, run)


def of_elicitation(tx: Tx, scope: Scope, _: Blobs, run: AnyRun) -> Iterator[Flaw]:
    """Yields the pairs that may no longer be rated. New ratings are expected, and harmless."""
    if run.has_read(tx, scope, seating.KINDS):
        return
    participants, barred = participants_of(tx, scope), conflicts_of(tx, scope).barred
    withdrawn = withdrawn_papers(tx, scope)
    for paper, reviewer in seating.seats_of(tx, scope, run.id):
        if paper in withdrawn:
            yield Flaw("withdrawn", paper, reviewer)
        elif paper not in participants.papers or reviewer not in participants.committee:
            yield Flaw("removed", paper, reviewer)
        elif (paper, reviewer) in barred:
            yield Flaw("conflict", paper, reviewer)


def of_seats(tx: Tx, scope: Scope, run: StoredAssignment) -> list[Flaw]:
    """Returns the faults of a run's seats that have come up since the run was made."""
    known = seating.known_faults(run)
    return [flaw for flaw in of_all_seats(tx, scope, run) if flaw not in known]


def of_all_seats(tx: Tx, scope: Scope, run: StoredAssignment) -> Collection[Flaw]:
    """Returns every fault of a run's seats, including the faults that it was made with."""
    basis = run.basis
    if basis.is_sound and run.has_read(tx, scope, seating.KINDS):
        return seating.known_faults(run)
    return seating.flaws_of(tx, scope, run)


class _RelevantChanges:
    """Picks out the changes to the inputs of matching that a run depends on.

    A new conflict or decline matters to a run with seats only if it hits one of the seats.
    """

    def __init__(self, tx: Tx, scope: Scope, blobs: Blobs, run: AnyRun, *, has_seats: bool) -> None:
        self._tx, self._scope, self._blobs = tx, scope, blobs
        self._settings = run.summary.settings
        is_assignment = run.kind in WITH_PANELS  # An audit has neither weights nor seniors.
        self._used = run.summary.weights if is_assignment else {}
        self._senior_of = run.summary.seniors if is_assignment else {}
        self._changes = MatchingInputs(tx, scope).since(blobs, run)
        self._has_seats = has_seats

    def flaws(self) -> Iterator[Flaw]:
        yield from self._papers()
        yield from self._reviewers()
        yield from self._pairs()
        yield from self._couples()
        yield from self._seniors()
        yield from self._scores()

    def _papers(self) -> Iterator[Flaw]:
        fields = ["track", *self._if_subjects_count()]
        if not self._has_seats:
            fields.append("reviewers_needed")
        for paper, old, new in self._changes.of("papers"):
            if detail := self._what_changed(old, new, fields):
                yield Flaw("papers", paper, detail=detail)
        if self._settings.no_mutual_reviewing or self._settings.forbid_rings > 1:
            for paper, _, _ in self._changes.of("authors"):
                if paper in self._lasting_papers:
                    yield Flaw("papers", paper, detail="has other authors")

    def _reviewers(self) -> Iterator[Flaw]:
        settings = self._settings
        fields = ["role", "tracks", "min_load", "max_load", *distinct_fields(settings)]
        fields += self._if_subjects_count()
        if settings.group_max or settings.group_min or settings.reserve_group:
            fields.append("groups")
        for reviewer, old, new in self._changes.of("reviewers"):
            takes_no_more = self._has_seats and new and new["max_load"] == 0
            if not takes_no_more and (detail := self._what_changed(old, new, fields)):
                yield Flaw("reviewers", reviewer=reviewer, detail=detail)

    def _pairs(self) -> Iterator[Flaw]:
        for section in self._if_weighted(BIDS):
            yield from (Flaw("bids", *pair) for pair, _ in self._pairs_in(section))
        for section in (*_RULING_OUT, "assigned"):
            for pair, is_there in self._pairs_in(section):
                if not self._has_seats or (section == "assigned" and not is_there):
                    yield Flaw("pairs", *pair)
                elif not is_there and not self._is_ruled_out(pair):
                    yield Flaw("allowed_again", *pair)

    def _couples(self) -> Iterator[Flaw]:
        """Yields the people who are no longer kept apart. `of_seats` checks new couples."""
        for first, old, new in self._changes.of("apart"):
            for second, _, is_there in differences(_by_reviewer(old), _by_reviewer(new)):
                if {first, second} <= self._lasting_reviewers and not (
                    is_there and self._has_seats
                ):
                    change = "are kept apart now" if is_there else "are no longer kept apart"
                    yield Flaw("reviewers", reviewer=first, detail=f"and {second} {change}")

    def _seniors(self) -> Iterator[Flaw]:
        for chair, _, senior in self._changes.of("seniors"):
            if chair in self._lasting_reviewers and senior != self._senior_of.get(chair, ""):
                change = f"is now under {senior}" if senior else "no longer has a fixed senior"
                yield Flaw("reviewers", reviewer=chair, detail=change)

    def _pairs_in(self, section: str) -> Iterator[tuple[PairIds, bool]]:
        """Yields each pair that differs in a section, and whether it is there now."""
        for paper, old, new in self._changes.of(section):
            if paper in self._lasting_papers:
                for reviewer, _, value in differences(_by_reviewer(old), _by_reviewer(new)):
                    if reviewer in self._lasting_reviewers:
                        yield (paper, reviewer), value is not None

    def _is_ruled_out(self, pair: PairIds) -> bool:
        conflicts, declines = (
            conflicts_of(self._tx, self._scope),
            pairs.declines(self._tx, self._scope),
        )
        return pair in conflicts.barred or pair in conflicts.avoided or pair in declines

    def _scores(self) -> Iterator[Flaw]:
        for source, _, _ in self._changes.of("matrices"):
            if self._if_weighted(source):
                yield Flaw("scores", detail=f"the {source} scores have changed")
        if self._if_weighted(TEXT) and (latest := scores.in_use(self._tx, self._scope)):
            for flaw in scores.flaws(self._tx, self._scope, self._blobs, latest):
                yield flaw._replace(kind="scores") if flaw.kind == "settings" else flaw

    def _if_weighted(self, source: str) -> list[str]:
        """Returns [source] if it has a share in the run's scores, as a lone source always has."""
        return [source] if self._settings.weights.get(source) or source in self._used else []

    def _if_subjects_count(self) -> list[str]:
        return [SUBJECTS] if self._settings.cover_subjects else self._if_weighted(SUBJECTS)

    def _what_changed(self, old: Any, new: Any, fields: Collection[str]) -> str:
        if new is None:
            return "" if self._has_seats else "has gone"
        if old is None:
            return "is new"
        changed = [field for field in fields if old[field] != new[field]]
        if changed == ["max_load"] and 0 in (old["max_load"], new["max_load"]):
            return "takes no papers now" if old["max_load"] != 0 else "takes papers again"
        return f"has a change in {' and '.join(changed)}" if changed else ""

    @cached_property
    def _lasting_papers(self) -> set[str]:
        """The papers that the run knew, and that still take part."""
        return participants_of(self._tx, self._scope).papers.keys() & self._changes.read.section(
            "papers"
        )

    @cached_property
    def _lasting_reviewers(self) -> set[str]:
        committee = participants_of(self._tx, self._scope).committee
        return committee.keys() & self._changes.read.section("reviewers")


def _by_reviewer(entries: Any) -> dict[str, Any]:
    """Returns a paper's entry in a section of pairs, with True for each that has no value."""
    return entries if isinstance(entries, dict) else dict.fromkeys(entries or (), True)
