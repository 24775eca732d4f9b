"""Random histories of a conference, through REST, against the model.

For a longer search with new seeds, set PEERAGE_TEST_HISTORIES to how many to try.
"""

import os

from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import initialize, invariant, run_state_machine_as_test

from tests.change.histories.conference import PAPERS, REVIEWERS
from tests.change.histories.export_steps import ExportSteps
from tests.change.histories.record_steps import RecordSteps

LONGER = int(os.environ.get("PEERAGE_TEST_HISTORIES", "0"))
RUNS = 2 if LONGER else 1000  # the newest of each kind, whose staleness is checked at every step


class History(RecordSteps, ExportSteps):
    """All the steps, with the start of every history and what must hold after each step."""

    @initialize()
    def start(self):
        self.import_tables(dict.fromkeys(PAPERS[:3], "active"), dict.fromkeys(REVIEWERS[:4], False))
        self.record(self.client.match(self.conference).wait())
        for pick in (1, 4, 5, 8, 10):
            self.import_review(pick, score=pick % 6 + 1)
        self.decide()

    @invariant()
    def no_edit_is_lost(self):
        for kind in self.files:
            assert self.on_server(kind) == self.stored(kind)

    @invariant()
    def no_review_is_lost(self):
        stored = self.client.records(self.conference, "reviews")
        assert {(r["paper"], r["reviewer"]): r["score"] for r in stored} == self.records.reviews

    @invariant()
    def each_pair_has_its_problem(self):
        pairs = self.client.pairs(self.client.assignment(self.conference))
        problems = {(pair.paper, pair.reviewer): pair.problem for pair in pairs}
        assert problems == {pair: self.records.problem(pair) for pair in self.assignment.pairs}

    @invariant()
    def a_run_is_stale_exactly_when_the_model_says_so(self):
        for kind, known in self.runs.items():
            current = (self.assignment, self.decisions) if kind == "exports" else ()
            url = f"/v1/conferences/{self.conference}/{kind}"
            for run in self.client.session.call("GET", url, params={"limit": RUNS})["items"]:
                if run["id"] in known:
                    expected = known[run["id"]].is_stale(self.records, *current)
                    assert bool(run["stale"]) == expected, (kind, run["stale"])


def test_every_history_agrees_with_the_model(embedded):
    search = settings(
        max_examples=LONGER or 24,
        stateful_step_count=20,
        derandomize=not LONGER,
        database=None,
        phases=[Phase.generate],  # Shrinking a history through a server would take many minutes.
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    with embedded.client() as client:
        run_state_machine_as_test(lambda: History(client), settings=search)
