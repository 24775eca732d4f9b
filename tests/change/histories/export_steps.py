"""The steps of a history that export to HotCRP, and what the platform must then hold."""

import csv

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from tests.change.histories import model
from tests.change.histories.conference import address
from tests.change.histories.run_steps import RunSteps


class ExportSteps(RunSteps):
    def rows_of(self, run, name):
        url = run.files.get(name)
        return (
            list(csv.DictReader(self.client.session.http.get(url).text.splitlines())) if url else []
        )

    @precondition(lambda self: self.assignment.pairs)
    @rule(is_whole=st.booleans(), is_uploaded=st.booleans())
    def export(self, is_whole, is_uploaded):
        since = None if is_whole else self.uploaded
        run = self.client.export(self.conference, "hotcrp", changes_since=since).wait()
        self.runs["exports"][run.id] = model.Export(self.assignment, self.decisions, self.records)
        for paper, reviewer in self.assignment.pairs - self.records.valid(self.assignment.pairs):
            assert any(f"{reviewer} on paper {paper}" in warning for warning in run.warnings)
        platform = self.platform_after(self.rows_of(run, "hotcrp-assignments.csv"))
        if is_uploaded:
            self.platform, self.uploaded = platform, run.id
        self.check_decisions_that_leave(self.rows_of(run, "hotcrp-decisions.csv"))

    def platform_after(self, rows):
        """It has exactly our panels, besides written reviews and seats that are not ours."""
        records, platform = self.records, set(self.platform)
        written = records.reviews.keys() | records.erased_reviews
        for row in rows:
            pair = row["paper"], row["email"].partition("@")[0]
            assert row["email"] == address(pair[1])
            if row["action"] == "clearreview":
                assert pair not in written
                platform.discard(pair)
            else:
                assert not records.problem(pair)
                platform.add(pair)
        ours, gained = records.valid(self.assignment.pairs), self.assignment.platform_seats(records)
        assert gained & self.platform <= platform
        assert ours - written <= platform
        its_own = {pair for pair in self.made_there if pair[0] not in records.open or not ours}
        assert platform - written - gained - its_own <= ours
        return platform

    def check_decisions_that_leave(self, rows):
        """Each is final, and is what deciding again gives."""
        leaving = {row["paper"]: row["decision"].lower().removesuffix("ed") for row in rows}
        if leaving:
            records = self.records
            reviewed = {paper for paper, _ in records.counted} - records.awaiting
            settled = records.overrides.keys() | (records.active - records.open)
            assert leaving.keys() <= (reviewed | settled) & records.active
            today = {row.paper: row.decision for row in self.client.decisions(self.decided_anew())}
            assert leaving.items() <= today.items()

    @precondition(lambda self: self.records.active)
    @rule()
    def refill_and_upload(self):
        self.refill(pick=0, why=None, short=True)
        if self.assignment.pairs:
            self.export(is_whole=True, is_uploaded=True)
