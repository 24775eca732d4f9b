"""The steps of a history that make or revise an assignment or decisions."""

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from peerage.client import ApiError, BadInputError
from tests.change.histories import model
from tests.change.histories.conference import CAP, Conference, picks, reviewers


class RunSteps(Conference):
    def record(self, run, base=None, swapped_out=None):
        """Takes a new assignment into the model, and returns it unless it is infeasible."""
        if run.status == "infeasible":
            return None
        pairs = {(pair.paper, pair.reviewer) for pair in self.client.pairs(run)}
        self.runs["assignments"][run.id] = model.Assignment(pairs, self.records, base, swapped_out)
        self.current = run
        return self.assignment

    @precondition(lambda self: self.records.active)
    @rule(allow_shortfall=st.booleans())
    def match(self, allow_shortfall):
        staying = self.assignment.platform_seats(self.records) | self.records.counted.keys()
        run = self.client.match(self.conference, allow_shortfall=allow_shortfall).wait()
        if made := self.record(run):
            assert staying <= made.pairs == self.records.valid(made.pairs)

    @precondition(lambda self: self.records.active)
    @rule(pick=picks, why=st.sampled_from(["declines", "dropouts", None]), short=st.booleans())
    def refill(self, pick, why, short):
        (paper, reviewer), base, request = self.pair(pick), self.assignment, {}
        if why == "declines":
            request[why] = [{"paper": paper, "reviewer": reviewer}]
            self.records.declines.add((paper, reviewer))
        elif why:
            request[why] = [reviewer]
            self.files["reviewers"].edit(self.records.has_dropped_out, reviewer, True)
        request |= {"settings": {"allow_shortfall": short}, "if_current": self.current.id}
        self.check_refill(self.client.refill(self.conference, **request).wait(), base)

    def check_refill(self, run, base):
        """It moves nobody, but for whom the platform has somebody else."""
        if made := self.record(run, base):
            records, platforms = self.records, base.platform_seats(self.records)
            assert platforms | records.counted.keys() <= made.pairs == records.valid(made.pairs)
            moved = records.valid(base.pairs) - made.pairs
            assert moved.isdisjoint(records.proposed)
            assert {paper for paper, _ in moved} <= {paper for paper, _ in platforms - base.pairs}
            joined = made.pairs - base.pairs - records.reviews.keys()
            assert not joined & (base.taken_off | records.declines)

    @precondition(lambda self: self.records.counted)
    @rule()
    def start_a_second_phase(self):
        plan, base = self.decided_anew(extra_reviews=2), self.assignment
        try:
            refill = self.client.start_next_phase(plan)
        except ApiError:
            assert self.records.awaiting - self.records.overrides.keys()
            return
        for row in self.client.records(self.conference, "papers"):
            if row["status"] == "early_rejected":
                self.files["papers"].edit(self.records.status, row["id"], row["status"])
            if row["reviewers_needed"]:
                self.records.needs[row["id"]] = row["reviewers_needed"]
        self.check_refill(refill.wait(), base)

    @precondition(lambda self: self.records.active)
    @rule(pick=picks, add=st.none() | reviewers)
    def swap(self, pick, add):
        (paper, remove), base = self.pair(pick), self.assignment
        if add == remove:
            return
        change = {"paper": paper, "remove": remove, "add": add}
        try:
            run = self.client.swap(self.conference, change).wait()
        except BadInputError:
            is_plain = (paper, remove) in self.records.valid(
                base.pairs
            ) - self.records.reviews.keys()
            assert add or not is_plain
            return
        made = self.record(run, base, swapped_out=(paper, remove))
        assert (paper, remove) not in self.records.counted
        added = {(paper, add)} if add else set()
        assert not self.records.problems(added)
        assert self.records.valid(made.pairs) == (
            self.records.valid(base.pairs) - {(paper, remove)} | added
        )

    @rule(pick=picks)
    def restore(self, pick):
        run = list(self.runs["assignments"])[pick % len(self.runs["assignments"])]
        earlier = self.client.assignment(self.conference, run)
        going = self.assignment.pairs - self.runs["assignments"][run].pairs
        if going & self.records.counted.keys():
            with pytest.raises(ApiError, match="review is written"):
                self.client.restore(earlier)
        else:
            self.client.restore(earlier, if_current=self.current.id)
            self.current = earlier

    @precondition(lambda self: self.records.counted)
    @rule()
    def decide(self):
        self.decided_anew()

    def decided_anew(self, extra_reviews=0):
        run = self.client.decide(self.conference, extra_reviews=extra_reviews).wait()
        self.decided = run.id
        self.runs["decisions"][run.id] = model.Decisions(self.records)
        return run

    @precondition(lambda self: self.records.counted)
    @rule(pick=picks, decision=st.sampled_from(["accept", "reject"]))
    def override(self, pick, decision):
        paper = sorted(self.records.active)[pick % len(self.records.active)]
        if [*self.records.overrides.values(), decision].count("accept") > CAP:
            return
        run = self.client.override(
            self.conference, paper, decision, note="Agreed", author="Chair", if_current=self.decided
        ).wait()
        self.records.overrides[paper] = decision
        self.decided = run.id
        self.runs["decisions"][run.id] = model.Decisions(self.records)
        decided = {row.paper: row.decision for row in self.client.decisions(run)}
        assert (decided.keys(), decided[paper]) == (self.records.active, decision)
