from dataclasses import replace

import numpy as np

from peerage.services.matching.jobs import notices
from peerage.services.matching.solvers import objectives, search
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.problem import Problem, Quota
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.errors import ValidationReport
from tests.support.notices import messages


def test_too_little_capacity_is_told_without_a_search(monkeypatch):
    rng, each = np.random.default_rng(0), np.ones(258, int)
    quotas = tuple(Quota(name, rng.integers(8, size=226), each) for name in ("region", "employer"))
    problem = Problem(rng.random((258, 226)), 3 * each, np.zeros(226, int), np.full(226, 3))
    problem = replace(problem, quotas=quotas)
    monkeypatch.delattr(search, "Search")
    settings = MatchingSettings()
    solved = objectives.best(problem, settings, objectives.budget_of(settings))
    assert (solved.short, solved.totals.impossible) == (True, True)
    assert problem.missing(solved.totals.under().pairs) == 774 - 678


def test_a_search_that_ends_outside_the_gap_says_why():
    def warnings(gap, **budget):
        notices.warn_of_an_early_end(gap, Budget(gap=0.001, **budget), report := ValidationReport())
        return messages(report)

    assert warnings(0.001) == []
    assert "within 0.45% of the best possible, but not within the 0.10%" in warnings(0.0045)[0]
    assert warnings(0.0045, ran_out=True)[0].startswith("The search was ended by")
