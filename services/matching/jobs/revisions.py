"""The jobs that revise an assignment: swaps by hand, and refills of open seats."""

from collections.abc import Collection
from dataclasses import replace

from peerage.services.matching.formulation import breaches
from peerage.services.matching.formulation.base_run import BaseRun
from peerage.services.matching.formulation.kept_seats import seats_to_keep
from peerage.services.matching.formulation.panels import AssignmentRequest
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.jobs import inputs
from peerage.services.matching.jobs.assignment import assign
from peerage.services.matching.jobs.changes import removal_reason
from peerage.services.matching.jobs.inputs import Provenance
from peerage.shared.api.assignments import Refill, Swaps
from peerage.shared.api.records import ROLES
from peerage.shared.domain.hierarchy import broken_links
from peerage.shared.domain.people import PairIds
from peerage.shared.errors import BadInputError, Fault, ValidationReport, counted
from peerage.shared.identity import keys
from peerage.shared.notices import MatchNotice
from peerage.shared.records import writer
from peerage.shared.records.kinds import PAPERS
from peerage.shared.results import runs, seating
from peerage.shared.runtime.jobs.work import Done, Wait, Work
from peerage.shared.storage.database import Tx


def run_swaps(work: Work, request: Swaps) -> Done:
    """Applies the swaps to the base run and saves a new run, unless they break a rule."""
    report = ValidationReport()
    with work.database.read() as tx:
        base = BaseRun.of_run(tx, work.scope, work.blobs, request.base, {})
        read = _start(tx, work, base, report)
        # An area chair sees no loads by paper, so has no screen.
        hidden = inputs.hidden_papers(tx, work) if keys.is_by_organizer(tx, work.id) else ()
    pairs = base.swapped(request.swaps)
    if needs := base.needs_for(pairs) if request.raise_need else {}:
        base = base.with_needs(needs)
    if broken := base.breaches_of(pairs, hidden):
        faults = [Fault(field=b.rule, message=b.message, papers=b.papers) for b in broken]
        raise BadInputError("The swaps would break the rules; nothing was changed.", faults)
    history = replace(base.history, taken_off=base.history.taken_off | (base.present - pairs))
    wanted = AssignmentRequest(pairs, base, fill=False, history=history)
    done = assign(work, base.snapshot, base.settings, wanted, read, report)

    def save(tx: Tx) -> None:
        raised = [{"id": paper, "reviewers_needed": need} for paper, need in needs.items()]
        writer.amend(tx, work.scope, PAPERS, raised)
        done.save(tx)

    return Done(save)


def run_refill(work: Work, request: Refill) -> Done | Wait:
    """Fills the base run's open seats and saves a new run, once the scores are up to date."""
    report, changes = ValidationReport(), request.settings.chosen()
    with work.database.read() as tx:
        if wait := inputs.wait_for_scores(tx, work, afresh=False):
            return wait
        if request.pairs is None:
            base = BaseRun.of_run(tx, work.scope, work.blobs, request.base, changes)
        else:
            base = BaseRun.of_pairs(tx, work.scope, request.pairs, changes, request.seniors)
        taken_off = base.spelled(request.taken_off)
        history = replace(base.history, taken_off=base.history.taken_off | taken_off)
        read = _start(tx, work, base, report, taken_off)
        frozen = inputs.hidden_papers(tx, work)
    if request.group:
        Formulation(base.snapshot, "reviewer").groups.require(request.group, "group")
    kept = seats_to_keep(base.snapshot, base.settings, base.seats, history)
    kept = {pair for pair in kept if pair[0] not in frozen}
    kept |= {pair for pair in base.present if pair[0] in frozen} if frozen else set()
    _warn_of_crowded_panels(base, kept, report)
    if base.run is None:
        _warn_of_given_pairs(base, kept, report)
        _warn_of_changed_seniors(base, report)
    wanted = AssignmentRequest(
        kept,
        base,
        barred=history.taken_off,
        group=request.group,
        frozen=frozen,
        seniors=base.seniors,
        history=history,
    )
    return assign(work, base.snapshot, base.settings, wanted, read, report)


def _start(
    tx: Tx, work: Work, base: BaseRun, report: ValidationReport, taken_off: Collection[PairIds] = ()
) -> Provenance:
    """Stores a revision's inputs, and warns of the current seats that its base lacks.

    The pairs in `taken_off` were removed on purpose, so they get no warning.
    """
    current = runs.ASSIGNMENT.current(tx, work.scope.conference)
    if current and (base.run is None or base.run.id != current.id):
        undone = seating.seats_of(tx, work.scope, current.id).keys() - base.seats.keys()
        undone.difference_update(taken_off)
        for pair in sorted(undone):
            report.note(MatchNotice.CURRENT_SEATS_DROPPED(*pair, current=current.id))
    return inputs.store(tx, work, base=base.run, seated=base.seats)


def _warn_of_crowded_panels(base: BaseRun, kept: set[PairIds], report: ValidationReport) -> None:
    """Warns where a newly pinned pair joins a panel that is already full."""
    joining = (kept - base.present) & base.snapshot.pins
    if not joining:
        return
    for role in ROLES:
        formulation = Formulation(base.snapshot, role)
        newcomers = formulation.pair_ids(formulation.pair_numbers(joining))
        if not newcomers:
            continue
        problem = formulation.problem(base.settings, kept=kept)
        panel, _ = problem.counts(problem.kept)
        for paper, reviewer in newcomers:
            row = formulation.row_of[paper]
            if (size := panel[row]) > (needed := problem.demand[row]):
                report.note(
                    MatchNotice.PANELS_CROWDED(
                        paper, reviewer, role=formulation.noun, size=size, needed=needed
                    )
                )


def _warn_of_given_pairs(base: BaseRun, kept: set[PairIds], report: ValidationReport) -> None:
    """Warns of the given pairs that are removed, and of the rules that the kept pairs break."""
    for pair in base.seats:
        if pair not in kept and base.lost.get(pair) != "withdrawn":
            report.note(MatchNotice.SEATS_TAKEN_OFF(*pair, reason=removal_reason(base, pair)))
    for breach in breaches.find(base.snapshot, base.settings, kept):
        if breach.rule not in (*breaches.SHORTFALLS, "assigned", "declined"):
            report.note(breaches.as_notice(breach))


def _warn_of_changed_seniors(base: BaseRun, report: ValidationReport) -> None:
    """Warns of each area chair who cannot stay under the senior that the user gave."""
    committee = base.snapshot.participants.committee
    for chair, why in broken_links(committee, base.earlier_seniors).items():
        senior, fixed = base.earlier_seniors[chair], base.snapshot.fixed_seniors.get(chair)
        if fixed:
            reason = f"their `senior_area_chair` is {fixed}"
        elif why == "dropped_out":
            reason = (
                f"{committee[senior].label} may have "
                f"{counted(committee[senior].limit or 0, 'area chair')}"
            )
        else:
            reason = "the area chair or the senior has left the committee, or changed role"
        report.note(MatchNotice.SENIOR_CHANGED(people=(chair, senior), reason=reason))
