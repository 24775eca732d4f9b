"""Queries about revisions: whether swaps would be allowed, and a revision's slow tables."""

from peerage.services.matching.formulation import alternates, integrity
from peerage.services.matching.formulation.base_run import BaseRun
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.formulation.sources import open_blend
from peerage.shared.api.assignments import RunTable, SwapCheck, SwapVerdict, Table
from peerage.shared.runtime.rpc import QueryContext


def check_swaps(context: QueryContext, question: SwapCheck) -> SwapVerdict:
    base = BaseRun.of_run(context.tx, context.scope, context.blobs, question.base, {})
    pairs = base.swapped(question.swaps)
    if question.raise_need:
        base = base.with_needs(base.needs_for(pairs))
    breaches = base.breaches_of(pairs, question.hidden)
    return SwapVerdict(allowed=not breaches, breaches=breaches)


def table(context: QueryContext, question: RunTable) -> Table:
    """Makes a revision's alternates.csv or integrity.csv, which takes as long as a whole match."""
    base = BaseRun.of_run(context.tx, context.scope, context.blobs, question.run, {})
    formulation, settings = Formulation(base.snapshot, "reviewer"), base.settings
    seated = base.seats.keys() - base.lost.keys()
    with open_blend(formulation, settings, context.blobs) as blend:
        if question.name == "integrity.csv":
            findings = integrity.find(
                formulation, blend, settings, formulation.pair_numbers(seated)
            )
            return Table(columns=integrity.COLUMNS, rows=integrity.rows(findings))
        problem = formulation.problem(settings, blend.scores())
    barred = [*base.history.taken_off, *base.lost]
    formulation.forbid(problem.scores, barred, problem.kept)
    rows = alternates.table(formulation, problem, seated, settings.alternates)
    return Table(columns=alternates.COLUMNS, rows=[list(row) for row in rows])
