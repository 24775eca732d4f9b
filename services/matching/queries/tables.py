"""A revision's alternates.csv and integrity.csv, which would cost it as much as a whole match."""

import numpy as np

from peerage.services.matching.formulation import alternates, integrity
from peerage.services.matching.formulation.base_run import BaseRun
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.formulation.sources import open_blend
from peerage.shared.api.assignments import RunTable, Table
from peerage.shared.errors import ValidationReport
from peerage.shared.runtime.rpc import QueryContext


def of_run(context: QueryContext, question: RunTable) -> Table:
    base = BaseRun.of_run(context.tx, context.scope, context.blobs, question.run, {})
    formulation, settings = Formulation(base.snapshot, "reviewer"), base.settings
    seated = base.seats.keys() - base.lost.keys()
    with open_blend(formulation, settings, context.blobs, ValidationReport()) as blend:
        if question.name == "integrity.csv":
            findings = integrity.find(formulation, blend, settings, formulation.numbered(seated))
            return Table(columns=integrity.COLUMNS, rows=integrity.rows(findings))
        problem = formulation.problem(settings, blend.scores())
    barred = [*base.history.taken_off, *base.lost]
    formulation.forbid(problem.scores, barred, np.zeros(formulation.shape[1], bool), problem.kept)
    rows = alternates.table(formulation, problem, seated, settings.alternates)
    return Table(columns=alternates.COLUMNS, rows=[list(row) for row in rows])
