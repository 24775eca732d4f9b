"""The audit job: an assignment made elsewhere, against the rules and the optimum."""

from peerage.services.matching.formulation import breaches, snapshot
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.formulation.snapshot import Snapshot
from peerage.services.matching.formulation.sources import open_blend
from peerage.services.matching.jobs.assignment import must_stay
from peerage.services.matching.jobs.scoring import wait_for_scores
from peerage.services.matching.solvers import objectives
from peerage.shared.api.assignments import Audit, AuditSummary
from peerage.shared.api.jobs import Kind
from peerage.shared.domain.people import PairIds
from peerage.shared.errors import BadInputError, Place, ValidationReport, shown
from peerage.shared.records import queries
from peerage.shared.results import runs
from peerage.shared.runtime.jobs.work import Done, Wait, Work
from peerage.shared.storage import schema


def run_audit(work: Work, request: Audit) -> Done | Wait:
    report = ValidationReport()
    with work.database.read() as tx:
        settings = queries.settings(
            tx, work.scope, {"matching": request.settings.chosen()}
        ).matching
        if wait := wait_for_scores(tx, work.scope):
            return wait
        # Held to themselves, the proposed pairs would be the only assignment, and so the best.
        keep_proposed = settings.keep_proposed and bool(request.pairs)
        found = snapshot.load(tx, work.scope, keep_proposed=keep_proposed)
        pairs = _given(request, found) or queries.pair_set(tx, work.scope, schema.proposed)
    if not pairs:
        raise BadInputError("There is no assignment to audit: give its pairs, or add proposed.csv.")

    side = Formulation(found, "reviewer")
    with open_blend(side, settings, work.blobs, report) as blend:
        scores = blend.scores()
    problem = side.problem(settings, scores, must_stay(found, settings))
    sums = problem.sums(side.numbered(pairs))
    side.forbid(scores, (), side.groups.members(settings.reserve_group), problem.kept)
    best = objectives.best_total(problem.with_only(*problem.rules), objectives.budget_of(settings))
    judged = settings
    if len(side.numbered(pairs)) == len(pairs):  # It has no area chairs, so none are missed.
        judged = settings.model_copy(update={"area_chairs_per_paper": 0, "area_chair_min_load": 0})
    summary = AuditSummary(
        breaches=breaches.find(found, judged, pairs),
        pairs=len(pairs),
        total=sums.sum(),
        worst_paper=sums[problem.demand > 0].min() if problem.demand.any() else None,
        best_total=None if best.short else best.verdict.total,
        bound=None if best.short else best.bound,
        settings=settings,
        inputs=work.blobs.put(found.manifest(proposed=sorted(pairs))),
        warnings=report.warnings,
    )
    return Done(lambda tx: runs.save(tx, work, Kind.AUDIT, summary, {runs.INPUTS: summary.inputs}))


def _given(request: Audit, found: Snapshot) -> set[PairIds]:
    report, given = ValidationReport(), request.pairs or []
    known = {"paper": {p.id for p in found.papers}, "reviewer": {m.id for m in found.committee}}
    for number, pair in enumerate(given, 1):
        for field, name in pair:
            if name not in known[field]:
                report.fault(Place(row=number), field, f"{shown(name)} takes no part")
    report.raise_faults()
    return {(pair.paper, pair.reviewer) for pair in given}
