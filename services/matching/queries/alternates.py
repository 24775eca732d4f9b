"""Every paper's alternates after a revision, which would cost it as much as a whole match."""

import numpy as np

from peerage.services.matching.formulation import alternates
from peerage.services.matching.formulation.base_run import BaseRun
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.formulation.sources import open_blend
from peerage.shared.api.assignments import AllAlternates, Alternates
from peerage.shared.errors import ValidationReport
from peerage.shared.results import assignments
from peerage.shared.runtime.rpc import QueryContext


def all_alternates(context: QueryContext, question: AllAlternates) -> Alternates:
    base = BaseRun.of_run(context.tx, context.scope, context.blobs, question.run, {})
    formulation, settings = Formulation(base.snapshot, "reviewer"), base.settings
    with open_blend(formulation, settings, context.blobs, ValidationReport()) as blend:
        problem = formulation.problem(settings, blend.scores())
    barred = [*assignments.taken_off(context.tx, question.run), *base.lost]
    formulation.forbid(problem.scores, barred, np.zeros(formulation.shape[1], bool), problem.kept)
    seated = base.seats.keys() - base.lost.keys()
    rows = alternates.table(formulation, problem, seated, settings.alternates)
    return Alternates(rows=[list(row) for row in rows])
