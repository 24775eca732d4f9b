"""A solver's result is checked, and its libraries are loaded only when it is used."""

import subprocess
import sys

import numpy as np
import pytest

from peerage.services.matching.solvers import check, concave, objectives
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.problem import Problem, Solution, SolverResult
from peerage.shared.api.settings.matching import MatchingSettings


@pytest.mark.parametrize(("pairs", "message"), [([0, 2], "max_load"), ([0], "missing")])
def test_a_solvers_wrong_result_is_refused(monkeypatch, pairs, message):
    def solve(problem, start, budget):
        return SolverResult(Solution(np.array(pairs), start.prices))

    monkeypatch.setattr(concave, "solve", solve)
    problem = Problem(np.eye(2), np.ones(2, int), np.zeros(2, int), np.ones(2, int))
    with pytest.raises(check.BrokenRuleError, match=message):
        objectives.best(problem, MatchingSettings(objective="concave"), Budget())


def test_heavy_libraries_are_not_imported_before_they_are_used():
    script = (
        "import sys, peerage.services.matching.jobs, peerage.services.scoring.jobs;"
        "print({'highspy', 'numba', 'tomotopy', 'onnxruntime'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
