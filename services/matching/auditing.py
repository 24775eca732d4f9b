"""The audit job: an assignment made elsewhere, against the rules and the optimum."""

from peerage.services.matching import breaches, inputs, objectives
from peerage.services.matching.assigning import must_stay
from peerage.services.matching.formulation import Formulation
from peerage.services.matching.inputs import Inputs
from peerage.services.matching.sources import open_blend
from peerage.shared import runs, schema
from peerage.shared.api.assignments import Audit, AuditSummary
from peerage.shared.catalogue import views
from peerage.shared.catalogue.conflicts import Pair
from peerage.shared.errors import BadInputError, Findings, Place, shown
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.work import Done, Wait, Work


def run_audit(work: Work) -> Done | Wait:
    request, findings = Audit.model_validate(work.request), Findings()
    with work.database.read() as tx:
        settings = views.settings(tx, work.scope, {"matching": request.settings.chosen()}).matching
        if wait := inputs.scoring_first(tx, work.scope):
            return wait
        found = inputs.load(tx, work.scope)
        pairs = _given(request, found) or views.pair_set(tx, work.scope, schema.proposed)
    if not pairs:
        raise BadInputError("There is no assignment to audit: give its pairs, or add proposed.csv.")

    side = Formulation(found, "reviewer")
    with open_blend(side, settings, work.blobs, findings) as blend:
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
        warnings=findings.warnings,
    )
    return Done(lambda tx: runs.save(tx, work, Kind.AUDIT, summary, {runs.INPUTS: summary.inputs}))


def _given(request: Audit, found: Inputs) -> set[Pair]:
    findings, given = Findings(), request.pairs or []
    known = {"paper": {p.id for p in found.papers}, "reviewer": {m.id for m in found.committee}}
    for number, pair in enumerate(given, 1):
        for field, name in pair:
            if name not in known[field]:
                findings.fault(Place(row=number), field, f"{shown(name)} takes no part")
    findings.raise_faults()
    return {(pair.paper, pair.reviewer) for pair in given}
