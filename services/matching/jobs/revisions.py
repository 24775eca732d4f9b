"""Life after the first run: swaps by hand, and refilling the seats that have come open."""

from collections import Counter
from collections.abc import Iterator

from peerage.services.matching.formulation.base_run import BaseRun
from peerage.services.matching.formulation.panels import AssignmentRequest
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.jobs.assignment import assign
from peerage.services.matching.jobs.scoring import wait_for_scores
from peerage.shared.api.assignments import Refill, Swaps
from peerage.shared.api.jobs import Kind
from peerage.shared.api.records import ROLES
from peerage.shared.domain.people import PairIds
from peerage.shared.errors import BadInputError, Fault, ValidationReport, counted, shown
from peerage.shared.records import queries
from peerage.shared.results import assignments
from peerage.shared.runtime.jobs import specs
from peerage.shared.runtime.jobs.work import Done, Wait, Work
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row, Tx


def run_swaps(work: Work, request: Swaps) -> Done:
    """Records the base run with the swaps made, unless they break a rule."""
    report = ValidationReport()
    with work.database.read() as tx:
        base = BaseRun(tx, work.scope, request.base, {})
        reviewed = queries.reviewed_pairs(tx, work.scope)
    pairs, breaches = base.swapped(request.swaps)
    if breaches:
        faults = [Fault(field=breach.rule, message=breach.message) for breach in breaches]
        raise BadInputError("The swaps would break the rules; nothing was changed.", faults)
    for paper, reviewer in sorted(reviewed & base.scores.keys() - pairs):
        report.warn(f"{reviewer} was taken off paper {paper}, but their review of it still counts")
    return assign(
        work, base.snapshot, base.settings, AssignmentRequest(pairs, base.run, fill=False), report
    )


def run_refill(work: Work, request: Refill) -> Done | Wait:
    """Records the base run with its open seats filled, once the scores are up to date."""
    report = ValidationReport()
    with work.database.read() as tx:
        if wait := wait_for_scores(tx, work.scope):
            return wait
        base = BaseRun(tx, work.scope, request.base, request.settings.chosen())
        reviewed = queries.reviewed_pairs(tx, work.scope)
        swapped_out = set(_swapped_out(tx, base.run))
    groups = Formulation(base.snapshot, "reviewer").groups
    if request.group and not groups.members(request.group).any():
        raise BadInputError(
            f"No reviewer is in the group {shown(request.group)}.",
            [Fault(field="group", message="names no group of reviewers")],
        )
    staying = _staying(base, reviewed, report)
    _warn_of_crowded_panels(base, staying, report)
    assignment_request = AssignmentRequest(
        staying, base.run, barred=swapped_out, group=request.group
    )
    return assign(work, base.snapshot, base.settings, assignment_request, report)


def _swapped_out(tx: Tx, run: Row) -> Iterator[PairIds]:
    """Yields the pairs that swaps took apart on the way to this run.

    A refill must not undo that.
    """
    while run.summary["base"]:
        job = tx.execute(schema.jobs.select().filter_by(id=run.id)).one()
        swaps = specs.SWAP.parse(job.request).swaps if job.kind == Kind.SWAP else []
        yield from ((swap.paper, swap.remove) for swap in swaps if swap.remove)
        run = assignments.find(tx, run.conference_id, run.summary["base"])


def _staying(base: BaseRun, reviewed: set[PairIds], report: ValidationReport) -> set[PairIds]:
    """Returns the pairs that a refill leaves in place.

    Those in conflict go, as do those declined and the weakest of a load that is too high now. Only
    a conflict removes a pair whose review is written, and no load removes one that must stay.
    """
    snapshot = base.snapshot
    written = reviewed & base.scores.keys()
    for paper, reviewer in sorted(written & snapshot.conflicts.barred.keys()):
        report.warn(f"{reviewer} has reviewed paper {paper} but has a conflict: delete the review")
    for paper, reviewer in sorted(written & snapshot.declines):
        report.warn(f"{reviewer} declined paper {paper} but has reviewed it, and so stays")
    firm = written | (snapshot.assigned - snapshot.declines)
    staying = (firm | (base.scores.keys() - snapshot.declines)) - snapshot.conflicts.barred.keys()
    load = Counter(reviewer for _, reviewer in staying)
    # The conference's own limit moves with the number of papers, and is no reason to move anyone.
    limits = {member.id: member.max_load for member in snapshot.committee}
    for pair in sorted(staying - firm, key=lambda pair: (base.scores[pair], pair)):
        if (limit := limits[pair[1]]) is not None and load[pair[1]] > limit:
            staying.remove(pair)
            load[pair[1]] -= 1
    for paper, reviewer in sorted(staying & firm - written):
        if (limit := limits[reviewer]) is not None and load[reviewer] > limit:
            report.warn(
                f"{reviewer} is over their max_load of {limit}, but must stay on paper {paper}: "
                "record a decline of that paper to free the seat"
            )
    return staying


def _warn_of_crowded_panels(base: BaseRun, staying: set[PairIds], report: ValidationReport) -> None:
    """Warns where a pair that must stay is new to the run, and joins a panel that is full."""
    joining = staying - base.scores.keys()
    if not joining:
        return
    for role in ROLES:
        formulation = Formulation(base.snapshot, role)
        newcomers = formulation.named(formulation.numbered(joining))
        if not newcomers:
            continue
        problem = formulation.problem(base.settings, kept=staying)
        panel, _ = problem.counts(problem.kept)
        for paper, reviewer in newcomers:
            row = formulation.row_of[paper]
            if panel[row] > problem.demand[row]:
                report.warn(
                    f"{reviewer} must stay on paper {paper}, which now has "
                    f"{counted(panel[row], formulation.noun)} but needs {problem.demand[row]}: "
                    "swap another out, or match again"
                )
