"""The audit job: checking an assignment made elsewhere against the rules and the optimum."""

from peerage.services.matching.formulation import breaches
from peerage.services.matching.formulation.kept_seats import require_room_for_pins
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.formulation.snapshot import MatchingSnapshot, load_snapshot
from peerage.services.matching.formulation.sources import open_blend
from peerage.services.matching.jobs import inputs
from peerage.services.matching.solvers import objectives
from peerage.shared.api.assignments import Audit, AuditSummary
from peerage.shared.domain.people import PairIds
from peerage.shared.errors import BadInputError, Place, ValidationReport, shown
from peerage.shared.records import queries
from peerage.shared.results import runs
from peerage.shared.runtime.jobs.work import Done, Wait, Work
from peerage.shared.storage import schema


def run_audit(work: Work, request: Audit) -> Done | Wait:
    """Lists the rules that the given or proposed pairs break, and finds the best total."""
    report = ValidationReport()
    with work.database.read() as tx:
        settings = queries.settings(
            tx, work.scope, {"matching": request.settings.chosen()}
        ).matching
        if wait := inputs.wait_for_scores(tx, work):
            return wait
        snapshot = load_snapshot(tx, work.scope, settings)
        pairs = _given(request, snapshot) or queries.pair_set(tx, work.scope, schema.proposed)
        read = inputs.store(tx, work, proposed=sorted(pairs))
    if not pairs:
        raise BadInputError("There is no assignment to audit: give its pairs, or add proposed.csv.")

    formulation = Formulation(snapshot, "reviewer")
    with open_blend(formulation, settings, work.blobs, report) as blend:
        scores = blend.scores()
    require_room_for_pins(snapshot, settings)
    problem = formulation.problem(settings, scores, snapshot.pins)
    sums = problem.sums(formulation.pair_numbers(pairs))
    formulation.forbid(scores, (), problem.kept, formulation.groups.members(settings.reserve_group))
    best = objectives.best_total(
        problem.with_only(*problem.hard_rules), objectives.budget_of(settings)
    )
    held_to = settings
    if len(formulation.pair_numbers(pairs)) == len(
        pairs
    ):  # The assignment has only reviewers, so do not report missing area chairs.
        held_to = settings.model_copy(update={"area_chairs_per_paper": 0, "area_chair_min_load": 0})
    summary = AuditSummary(
        breaches=[
            *breaches.find(snapshot, held_to, pairs),
            *breaches.of_hierarchy(snapshot, pairs),
        ],
        pairs=len(pairs),
        total=sums.sum(),
        worst_paper=sums[problem.demand > 0].min() if problem.demand.any() else None,
        best_total=None if best.short else best.verdict.total,
        bound=None if best.short else best.bound,
        settings=settings,
        inputs=read.inputs,
    )
    return Done(
        lambda tx: runs.AUDIT.save(tx, work, summary, report.notices, read.blobs, read.basis)
    )


def _given(request: Audit, snapshot: MatchingSnapshot) -> set[PairIds]:
    """Returns the request's pairs. Refuses any whose paper or reviewer takes no part."""
    report = ValidationReport()
    given = request.pairs or []
    known = {
        "paper": set(snapshot.participants.papers),
        "reviewer": set(snapshot.participants.committee),
    }
    for number, pair in enumerate(given, 1):
        for field, name in pair:
            if name not in known[field]:
                report.fault(
                    Place(row=number), field, f"{shown(name)} is unknown, or takes no part"
                )
    report.raise_faults()
    return {(pair.paper, pair.reviewer) for pair in given}
