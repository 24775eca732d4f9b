"""Saving filled panels as an assignment run: its summary, its pairs and its files."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from peerage.services.matching.formulation import alternates, integrity, shortages
from peerage.services.matching.formulation.panels import AssignmentRequest, Panels
from peerage.services.matching.formulation.snapshot import MatchingSnapshot
from peerage.services.matching.jobs import changes, notices, statistics
from peerage.services.matching.jobs.inputs import Provenance
from peerage.services.matching.solvers.budget import Budget
from peerage.shared.api.assignments import (
    PROBLEMS,
    AssignmentSummary,
    Breach,
    Change,
    IntegrityFinding,
    TrialSummary,
)
from peerage.shared.api.records import ROLES
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.ids import positions
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.scope import Scope
from peerage.shared.domain.seats import Seat, Seats
from peerage.shared.errors import ValidationReport
from peerage.shared.files.spreadsheets import csv_chunks
from peerage.shared.records import pairs, queries, writer
from peerage.shared.records.calendar import calendar_of
from peerage.shared.records.conflicts import gaps_of
from peerage.shared.records.kinds import EXTENSIONS
from peerage.shared.results import assignments, layers, runs, seating
from peerage.shared.results.runs import Basis
from peerage.shared.runtime.jobs.work import Done, Work
from peerage.shared.storage.database import Tx, rows_in

Parts = Mapping[PairIds, dict[str, float]]


def record(
    work: Work,
    filled: Sequence[Panels],
    findings: Sequence[IntegrityFinding],
    settings: MatchingSettings,
    request: AssignmentRequest,
    read: Provenance,
    budget: Budget,
    report: ValidationReport,
) -> Done:
    """Summarises the panels, and returns the function that saves them as a run.

    The run becomes the current assignment, unless it is a trial, or has a shortage while
    `allow_shortfall` is off.
    """
    reviewers, base = filled[0], request.base
    snapshot = reviewers.formulation.snapshot
    shortage = shortages.joined([panels.shortage for panels in filled if panels.shortage])
    usable = shortage is None or settings.allow_shortfall
    seats = dict(_seats(filled)) if usable else {}
    parts = {pair: own for panels in filled for pair, own in panels.parts.items()} if usable else {}
    reviews = [pair for pair, seat in seats.items() if seat.role == "reviewer"]
    paid = statistics.soft_breaches(reviewers) if usable else []
    fields: dict[str, Any] = {"status": "infeasible", "loads": {}, "mutual_reviewing": []}
    if usable:
        mutual = statistics.mutual_reviewing(reviewers, report)
        notices.warn_of_unwanted_seats(snapshot, seats, parts, request, report)
        fields = statistics.summary_fields(filled, settings, request, report) | {
            "mutual_reviewing": mutual,
            "soft_rules": statistics.soft_costs(settings, paid),
            "uncovered_subjects": notices.uncovered_subjects(reviewers, settings, report),
            "integrity": notices.notable_findings(findings, report),
        }
    open_seats = [each for panels in filled for each in statistics.open_seats(panels)]
    notices.ask_about_probable_authors(snapshot, open_seats if request.fill else (), report)
    notices.warn_of_suspected_conflicts(snapshot, seats, report)
    with work.database.read() as tx:
        report.note(*gaps_of(tx, work.scope))
    held_back = snapshot.held_back(seats, settings, request.history)
    report.note(*seating.held_back_notices(held_back))
    if held_back and fields["status"] == "optimal":
        fields["status"] = "feasible"  # An assignment that breaks a firm rule is not the best one.
    gap = 0 if shortage or settings.is_drawn else fields.get("gap", 0)
    notices.warn_of_an_early_end(gap, budget, report)
    summary = AssignmentSummary(
        **fields,
        solve_seconds=sum(panels.solved.seconds for panels in filled if panels.solved),
        time_limit_hit=budget.ran_out,
        shortage=shortage,
        open_seats=open_seats,
        held_back=held_back,
        platform_seats=len(snapshot.proposed & seats.keys()),
        base=base.run.id if base and base.run else None,
        changes=changes.since_base(base, seats, request) if base and usable else [],
        seniors=filled[-1].senior_of if usable else {},
        settings=settings,
        inputs=read.inputs,
        weights=reviewers.weights,
        papers=len(snapshot.papers),
        reviewers=len(reviewers.formulation.members),
        pairs=len(reviews),
        conflicts=len(snapshot.conflicts.barred),
        scores=runs.histogram(reviewers.scores if usable else []),
        bids=statistics.bids(reviewers, reviews),
    )
    tables = _tables(filled, seats, findings, paid, settings, request) if usable else {}
    blobs = read.blobs | {name: work.blobs.put_chunks(csv) for name, csv in tables.items()}
    basis = (
        _with_known_faults(read.basis, snapshot, seats, settings, request) if usable else read.basis
    )

    def save(tx: Tx) -> None:
        layered_on = summary.base if usable else None
        if request.beside:
            trial = TrialSummary(**dict(summary), beside=request.beside)
            runs.TRIAL.save(tx, work, trial, report.notices, blobs, basis)
        else:
            runs.ASSIGNMENT.save(tx, work, summary, report.notices, blobs, basis, layered_on)
        _save_pairs(tx, work.id, seats, parts, request, snapshot, layered_on)
        if usable and not request.beside:
            assignments.make_current(tx, work.scope.conference, work.id)
            _give_late_seats_a_date(tx, work.scope, summary.changes)

    return Done(save)


def _give_late_seats_a_date(tx: Tx, scope: Scope, changed: Sequence[Change]) -> None:
    """Extends the seats that a revision adds too close to their deadline, or after it."""
    calendar, now = calendar_of(tx, scope), datetime.now(UTC)
    if not (changed and calendar.by_role):
        return
    days = queries.settings(tx, scope, {}).dates.late_seat_days
    # A seat that the platform had, or whose review is written, is not new to its reviewer.
    known = pairs.proposed(tx, scope) | pairs.reviewed(tx, scope)
    extensions = [
        {"paper": seat.paper, "reviewer": seat.reviewer, "due": own.isoformat()}
        for seat in changed
        if seat.change == "added" and (seat.paper, seat.reviewer) not in known
        if (own := calendar.for_a_new_seat(seat.role, now, days))
        and calendar.is_late((seat.paper, seat.reviewer), own, seat.role)
    ]
    if extensions:
        writer.save_records(tx, scope, EXTENSIONS, extensions)


def _seats(filled: Sequence[Panels]) -> Iterator[tuple[PairIds, Seat]]:
    senior_of = filled[-1].senior_of
    for panels in filled:
        role, named = panels.formulation.role, panels.formulation.pair_ids(panels.pairs)
        for pair, score in zip(named, panels.scores.tolist(), strict=True):
            yield pair, Seat(role, score, senior=senior_of.get(pair[1], ""))


def _with_known_faults(
    basis: Basis,
    snapshot: MatchingSnapshot,
    seats: Seats,
    settings: MatchingSettings,
    request: AssignmentRequest,
) -> Basis:
    """Adds to the basis the faults that the run knowingly has, so that they do not make it stale.

    A swap accepts only the new faults that it causes itself. No run accepts a new fault on a paper
    that is hidden from whoever started it.
    """
    base, history = request.base, request.history
    if request.fill:  # A match or a refill has taken every platform seat that it could.
        open_papers = snapshot.participants.papers.keys() - request.frozen
        lacking = snapshot.proposed - seats.keys()
        freed = {pair for pair in lacking if pair[0] in open_papers or pair in history.freed}
        history = replace(history, freed=freed)
    faults = set(snapshot.flaws(seats, settings, history))
    known = {f for f in faults if f.kind not in PROBLEMS}
    earlier = seating.known_faults(base.run) if base and base.run else set()
    known -= {fault for fault in known - earlier if fault.paper in request.frozen}
    if base and not request.fill and known - earlier:
        before = snapshot.flaws(base.seats, settings, base.history)
        untold = {fault[:2] for fault in before if fault not in earlier}
        known -= {fault for fault in known - earlier if fault[:2] in untold}
    found = {"known": sorted(known), "is_sound": known == faults, "freed": sorted(history.freed)}
    return basis.model_copy(update=found)


def _tables(
    filled: Sequence[Panels],
    seats: Seats,
    findings: Sequence[IntegrityFinding],
    paid: Sequence[tuple[Breach, int]],
    settings: MatchingSettings,
    request: AssignmentRequest,
) -> dict[str, Iterator[bytes]]:
    """Returns the run's CSV files by name. A revision's slow files are made on request instead."""
    files, reviewers = {}, filled[0]
    if request.base is None:
        files["integrity.csv"] = csv_chunks(integrity.COLUMNS, integrity.rows(findings))
    if settings.alternates and request.base is None:
        rows = alternates.table(
            reviewers.formulation, reviewers.problem, seats, settings.alternates
        )
        files["alternates.csv"] = csv_chunks(alternates.COLUMNS, rows)
    if any(panels.chances for panels in filled):
        chances = (
            (*pair, chance, panels.formulation.role)
            for panels in filled
            for pair, chance in (panels.chances or {}).items()
        )
        columns = "paper", "reviewer", "probability", "role"
        files["probabilities.csv"] = csv_chunks(columns, chances)
    if settings.soft:
        breaches = (
            (b.rule, b.papers, b.reviewers, round(n * settings.soft[b.rule], 9), b.message)
            for b, n in paid
        )
        files["breaches.csv"] = csv_chunks(
            ("rule", "papers", "reviewers", "cost", "explanation"), breaches
        )
    return files


def _save_pairs(
    tx: Tx,
    run: str,
    seats: Seats,
    parts: Parts,
    request: AssignmentRequest,
    snapshot: MatchingSnapshot,
    layered_on: str | None,
) -> None:
    """Stores the run's pairs: by paper, by role, and then from the highest score.

    A run that is `layered_on` its base run stores only the panels that differ from the base's.
    """
    row_of = positions(snapshot.participants.papers)

    def order(pair: PairIds) -> tuple[int, int, float]:
        return row_of[pair[0]], (*ROLES, SENIOR).index(seats[pair].role), -seats[pair].score

    def rows(pairs: Iterable[PairIds], parts: Parts) -> list[dict[str, Any]]:
        return [
            {
                "paper": pair[0],
                "reviewer": pair[1],
                "score": seats[pair].score,
                "role": seats[pair].role,
                "kept": pair in request.kept,
                "parts": parts[pair],
            }
            for pair in sorted(pairs, key=order)
        ]

    if not (request.base and layered_on):
        layers.save_pairs(tx, run, rows(seats, parts))
        return
    before = request.base.seats
    papers = {paper for paper, _ in before.keys() - seats.keys()}
    papers |= {p[0] for p in parts if p not in before or before[p][:2] != seats[p][:2]}
    earlier = rows_in(tx, layers.pairs(layered_on), "paper", papers)
    parts = {(row.paper, row.reviewer): row.parts for row in earlier} | dict(parts)
    changed = rows((pair for pair in seats if pair[0] in papers), parts)
    positions_before = [(paper, seat.position) for (paper, _), seat in before.items()]
    layers.save_panels(tx, run, changed, papers, positions_before)
