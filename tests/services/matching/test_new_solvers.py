"""A new solver is one module and one name, and the checker does not trust it."""

import subprocess
import sys

import numpy as np
import pytest

from peerage.services.matching.solvers import check, concave, objectives
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.problem import Problem, Solution, SolverResult
from peerage.shared.api.settings import MatchingSettings
from tests.services.scoring.extended import extended_stack
from tests.support.folders import scores_csv

MODULES = {
    "services/matching/solvers/square_root.py": """
        from dataclasses import replace

        import numpy as np

        from peerage.services.matching.solvers.problem import Solution, SolverResult
        from peerage.services.matching.solvers.total import Totals

        def solve(problem, start, budget):
            roots = np.where(problem.scores > 0, np.sqrt(np.abs(problem.scores)), problem.scores)
            pairs = Totals(replace(problem, scores=roots), budget).best().pairs
            return SolverResult(Solution(pairs, start.prices))
    """
}
ENTRIES = {"OBJECTIVES": '"square-root": "Even scores"'}


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with extended_stack(tmp_path_factory.mktemp("extended"), MODULES, ENTRIES) as stack:
        yield stack


def test_a_solver_is_a_module_and_a_name(client, conference, upload):
    upload({"scores.csv": scores_csv([[1, 0.45], [0.5, 0.1]])})
    run = client.match(
        conference, reviewers_per_paper=1, max_load=1, objective="square-root"
    ).wait()
    assert {(pair.paper, pair.reviewer) for pair in client.pairs(run)} == {
        ("p0", "r1"),
        ("p1", "r0"),
    }
    assert (run.total, run.bound, run.costs["objective"]) == pytest.approx((0.95, 1.1, 0.15))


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
        "print({'highspy', 'pulp', 'tomotopy', 'onnxruntime'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
