"""Random histories of a conference, through REST, against the model.

For a longer search with new seeds, set PEERAGE_TEST_HISTORIES to how many to try.
"""

import csv
import os

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from peerage.client import BadInputError
from tests.change import model
from tests.support.folders import imported

PAPERS = ["1", "2", "3", "4"]
REVIEWERS = ["a", "b", "c", "d", "e"]
papers, reviewers = st.sampled_from(PAPERS), st.sampled_from(REVIEWERS)
statuses = st.sampled_from(["active", "withdrawn"])
picks = st.integers(0, 39)


def address(reviewer):
    return f"{reviewer}@{reviewer}.example"


def paper_record(paper, status):
    return {"id": paper, "status": status, "subjects": f"s{int(paper) % 2}"}


def reviewer_record(reviewer, has_dropped_out):
    limit = dict.fromkeys(("min_load", "max_load"), 0 if has_dropped_out else "")
    subject = f"s{ord(reviewer) % 2}"
    return {"id": reviewer, "email": address(reviewer), "subjects": subject} | limit


def table(example, rows):
    lines = [example, *([str(value) for value in row.values()] for row in rows)]
    return "".join(",".join(line) + "\n" for line in lines)


class History(RuleBasedStateMachine):
    def __init__(self, client):
        super().__init__()
        self.client = client
        rules = {"reviewers_per_paper": model.PANEL, "max_load": 3}
        cap = {"acceptance_count": len(PAPERS), "draws": 100}
        self.conference = client.create_conference(
            "Synthetic history", {"matching": rules, "decisions": cap}
        ).id
        self.records = model.Records()
        self.runs = {"assignments": {}, "decisions": {}, "exports": {}}
        self.current = self.decided = self.exported = None
        self.platform = set()  # the seats that HotCRP would have after each export

    def teardown(self):
        self.client.delete_conference(self.conference)

    @property
    def assignment(self):
        return self.runs["assignments"][self.current.id]

    @property
    def decisions(self):
        return self.runs["decisions"].get(self.decided)

    def pair(self, pick):
        """Mostly a seat, as changes to those matter most."""
        every = [(p, r) for p in self.records.status for r in self.records.has_dropped_out]
        seats = sorted(filter(self.records.has, self.assignment.pairs))
        pool = seats if seats and pick % 3 else sorted(every)
        return pool[pick // 2 % len(pool)]

    def save(self, kind, pair, **fields):
        self.client.save(self.conference, kind, [{"paper": pair[0], "reviewer": pair[1]} | fields])

    def import_tables(self, status, has_dropped_out, **options):
        files = {
            "papers.csv": table(paper_record("1", ""), [paper_record(*e) for e in status.items()]),
            "reviewers.csv": table(
                reviewer_record("a", False),
                [reviewer_record(*entry) for entry in has_dropped_out.items()],
            ),
        }
        self.records.status |= status
        self.records.has_dropped_out |= has_dropped_out
        return imported(self.client, self.conference, files, prepare=False, **options)

    def record(self, run, base=None, is_swap=False):
        """Takes a new assignment into the model, and returns it unless it is infeasible."""
        if run.status == "infeasible":
            return None
        pairs = {(pair.paper, pair.reviewer) for pair in self.client.pairs(run)}
        self.runs["assignments"][run.id] = model.Assignment(pairs, self.records, base, is_swap)
        self.current = run
        return self.assignment

    @initialize()
    def start(self):
        self.import_tables(dict.fromkeys(PAPERS[:3], "active"), dict.fromkeys(REVIEWERS[:4], False))
        self.match(allow_shortfall=False)
        self.review(pick=1, score=5)
        self.decide()

    # Changes to the records

    @rule(paper=papers, status=statuses, reviewer=reviewers, has_dropped_out=st.booleans())
    def import_rows(self, paper, status, reviewer, has_dropped_out):
        self.import_tables({paper: status}, {reviewer: has_dropped_out})

    @rule(paper=papers, status=statuses)
    def edit_paper(self, paper, status):
        self.client.save(self.conference, "papers", [paper_record(paper, status)])
        self.records.status[paper] = status

    @rule(without_paper=papers, without_reviewer=reviewers)
    def sync(self, without_paper, without_reviewer):
        records = self.records
        status = {p: own for p, own in records.status.items() if p != without_paper}
        committee = {r: own for r, own in records.has_dropped_out.items() if r != without_reviewer}
        if not status or not committee:
            return
        warnings = self.import_tables(status, committee, sync=True).warnings
        going = [f"{r} on paper {p}" for p, r in records.reviews if p == without_paper]
        assert all(any(review in warning for warning in warnings) for review in going)
        writers = {r: True for p, r in records.reviews if p in status and r not in committee}
        records.has_dropped_out |= writers
        records.keep_only(status, committee | writers)

    @rule(pick=picks, kind=st.sampled_from(["papers", "reviewers"]))
    def delete(self, pick, kind):
        names = {"papers": {*self.records.status}, "reviewers": {*self.records.has_dropped_out}}
        if len(names[kind]) > 1:
            name = sorted(names[kind])[pick % len(names[kind])]
            self.client.delete(self.conference, kind, name)
            names[kind].remove(name)
            self.records.keep_only(**names)

    @rule(pick=picks, kind=st.sampled_from(["conflicts", "declines"]))
    def rule_out_or_allow(self, pick, kind):
        pair, pairs = self.pair(pick), getattr(self.records, kind)
        if pair in pairs:
            self.client.delete(self.conference, kind, *pair)
        else:
            self.save(kind, pair)
        pairs ^= {pair}

    @rule(pick=picks, bid=st.sampled_from([0.5, 1]))
    def bid(self, pick, bid):
        self.save("bids", self.pair(pick), bid=bid)
        self.records.bids[self.pair(pick)] = bid

    @rule(pick=picks, score=st.integers(1, 6))
    def review(self, pick, score):
        self.save("reviews", self.pair(pick), score=score)
        self.records.reviews[self.pair(pick)] = score

    # Runs

    @precondition(lambda self: self.records.active)
    @rule(allow_shortfall=st.booleans())
    def match(self, allow_shortfall):
        run = self.client.match(self.conference, allow_shortfall=allow_shortfall).wait()
        if made := self.record(run):
            assert not self.records.problems(made.pairs)
            papers = self.records.active
            unseated = {pair for pair in self.records.reviews if pair[0] in papers} - made.pairs
            if made.pairs:
                assert any("have written a review" in w for w in run.warnings) == bool(unseated)

    @precondition(lambda self: self.records.active)
    @rule(pick=picks, why=st.sampled_from(["declines", "dropouts", None]), short=st.booleans())
    def refill(self, pick, why, short):
        (paper, reviewer), base, request = self.pair(pick), self.assignment, {}
        if why == "declines":
            request[why] = [{"paper": paper, "reviewer": reviewer}]
            self.records.declines.add((paper, reviewer))
        elif why:
            request[why] = [reviewer]
            self.records.has_dropped_out[reviewer] = True
        request |= {"settings": {"allow_shortfall": short}, "if_current": self.current.id}
        if made := self.record(self.client.refill(self.conference, **request).wait(), base):
            assert self.records.valid(base.pairs) <= made.pairs == self.records.valid(made.pairs)
            assert not (made.pairs - base.pairs) & (base.taken_off | self.records.declines)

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
            is_plain = (paper, remove) in self.records.valid(base.pairs)
            assert add or not is_plain
            return
        made = self.record(run, base, is_swap=True)
        added = {(paper, add)} if add else set()
        assert not self.records.problems(added)
        assert self.records.valid(made.pairs) == (
            self.records.valid(base.pairs) - {(paper, remove)} | added
        )

    @rule(pick=picks)
    def restore(self, pick):
        run = list(self.runs["assignments"])[pick % len(self.runs["assignments"])]
        earlier = self.client.assignment(self.conference, run)
        self.client.restore(earlier, if_current=self.current.id)
        self.current = earlier

    @precondition(lambda self: model.reviews_of_active(self.records))
    @rule()
    def decide(self):
        self.decided = self.client.decide(self.conference).wait().id
        self.runs["decisions"][self.decided] = model.Decisions(self.records)

    @precondition(lambda self: model.reviews_of_active(self.records))
    @rule(pick=picks, decision=st.sampled_from(["accept", "reject"]))
    def override(self, pick, decision):
        paper = sorted(self.records.active)[pick % len(self.records.active)]
        run = self.client.override(
            self.conference, paper, decision, note="Agreed", author="Chair", if_current=self.decided
        ).wait()
        self.records.overrides[paper] = decision
        self.decided = run.id
        self.runs["decisions"][run.id] = model.Decisions(self.records)
        decided = {row.paper: row.decision for row in self.client.decisions(run)}
        assert (decided.keys(), decided[paper]) == (self.records.active, decision)

    @precondition(lambda self: self.assignment.pairs)
    @rule()
    def export(self):
        run = self.client.export(self.conference, "hotcrp", changes_since=self.exported).wait()
        url = run.files.get("hotcrp-assignments.csv")
        rows = csv.DictReader(self.client.session.http.get(url).text.splitlines()) if url else ()
        written = self.records.reviews.keys() | self.records.erased_reviews
        for row in rows:
            pair = row["paper"], row["email"].partition("@")[0]
            assert row["email"] == address(pair[1])
            if row["action"] == "clearreview":
                assert pair not in written
                self.platform.remove(pair)
            else:
                assert not self.records.problem(pair)
                self.platform.add(pair)
        valid = self.records.valid(self.assignment.pairs)
        assert valid <= self.platform <= valid | written
        for paper, reviewer in self.assignment.pairs - valid:
            assert any(f"{reviewer} on paper {paper}" in warning for warning in run.warnings)
        self.exported = run.id
        self.runs["exports"][run.id] = model.Export(self.assignment, self.decisions, self.records)

    # What always holds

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
            for run in self.client.session.items(f"/v1/conferences/{self.conference}/{kind}"):
                if run["id"] in known:
                    expected = known[run["id"]].is_stale(self.records, *current)
                    assert bool(run["stale"]) == expected, (kind, run["stale"])


def test_every_history_agrees_with_the_model(embedded):
    longer = int(os.environ.get("PEERAGE_TEST_HISTORIES", "0"))
    search = settings(
        max_examples=longer or 12,
        stateful_step_count=20,
        derandomize=not longer,
        database=None,
        phases=[Phase.generate],  # Shrinking a history through a server would take many minutes.
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    with embedded.client() as client:
        run_state_machine_as_test(lambda: History(client), settings=search)
