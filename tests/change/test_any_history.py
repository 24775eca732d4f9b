"""Random histories of a conference, through REST, against the model.

For a longer search with new seeds, set PEERAGE_TEST_HISTORIES to how many to try.
"""

import csv
import os
from copy import deepcopy

import pytest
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

from peerage.client import ApiError, BadInputError
from tests.change import model
from tests.support.folders import imported

PAPERS = ["1", "2", "3", "4"]
REVIEWERS = ["a", "b", "c", "d", "e"]
CAP = 2
LONGER = int(os.environ.get("PEERAGE_TEST_HISTORIES", "0"))
RUNS = 2 if LONGER else 1000  # the newest of each kind, whose staleness is checked at every step
SET_ASIDE = {"papers": "withdrawn", "reviewers": True}
papers, reviewers = st.sampled_from(PAPERS), st.sampled_from(REVIEWERS)
statuses = st.sampled_from(["active", "withdrawn"])
picks = st.integers(0, 39)


def address(reviewer):
    return f"{reviewer}@{reviewer}.example"


def paper_record(paper, status):
    return {"id": paper, "status": status, "subjects": f"s{int(paper) % 2}"}


def reviewer_record(reviewer, has_dropped_out):
    about = {"subjects": f"s{ord(reviewer) % 2}", "dropped_out": has_dropped_out}
    return {"id": reviewer, "email": address(reviewer)} | about


def table(example, rows):
    lines = [example, *([str(value) for value in row.values()] for row in rows)]
    return "".join(",".join(line) + "\n" for line in lines)


class History(RuleBasedStateMachine):
    def __init__(self, client):
        super().__init__()
        self.client = client
        rules = {"reviewers_per_paper": model.PANEL, "max_load": 3}
        cap = {"acceptance_count": CAP, "draws": 100}
        self.conference = client.create_conference(
            "Synthetic history", {"matching": rules, "decisions": cap}
        ).id
        self.records = model.Records()
        self.runs = {"assignments": {}, "decisions": {}, "exports": {}}
        self.files = {"papers": model.Files("active"), "reviewers": model.Files(False)}
        self.review_files = model.Files(None)
        self.current = self.decided = self.uploaded = None
        self.platform = set()  # the seats that HotCRP has
        self.made_there = set()  # those of them that no export gave it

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
        self.files["papers"].merge(self.records.status, status)
        self.files["reviewers"].merge(self.records.has_dropped_out, has_dropped_out)
        return imported(self.client, self.conference, files, prepare=False, **options)

    def import_pairs(self, kind, header, rows, **options):
        text = "".join(",".join(map(str, row)) + "\n" for row in (header, *rows))
        imported(self.client, self.conference, {f"{kind}.csv": text}, prepare=False, **options)

    def stored(self, kind):
        """The model's status of each paper, or whether each member has dropped out."""
        return self.records.status if kind == "papers" else self.records.has_dropped_out

    def on_server(self, kind):
        field = "status" if kind == "papers" else "dropped_out"
        return {row["id"]: row[field] for row in self.client.records(self.conference, kind)}

    def has_reviews(self, kind, name):
        return any(pair[kind == "reviewers"] == name for pair in self.records.reviews)

    def remove(self, kind, name, is_by_hand):
        del self.stored(kind)[name]
        self.files[kind].forget(name, is_by_hand)
        self.records.keep_only({*self.records.status}, {*self.records.has_dropped_out})
        for pair in self.review_files.said.keys() - self.records.reviews.keys():
            self.review_files.forget(pair)

    def rows_of(self, run, name):
        url = run.files.get(name)
        return (
            list(csv.DictReader(self.client.session.http.get(url).text.splitlines())) if url else []
        )

    def record(self, run, base=None, swapped_out=None):
        """Takes a new assignment into the model, and returns it unless it is infeasible."""
        if run.status == "infeasible":
            return None
        pairs = {(pair.paper, pair.reviewer) for pair in self.client.pairs(run)}
        self.runs["assignments"][run.id] = model.Assignment(pairs, self.records, base, swapped_out)
        self.current = run
        return self.assignment

    @initialize()
    def start(self):
        self.import_tables(dict.fromkeys(PAPERS[:3], "active"), dict.fromkeys(REVIEWERS[:4], False))
        self.record(self.client.match(self.conference).wait())
        for pick in (1, 4, 5, 8, 10):
            self.import_review(pick, score=pick % 6 + 1)
        self.decide()

    # Changes to the records

    @rule(paper=papers, status=statuses, reviewer=reviewers, has_dropped_out=st.booleans())
    def import_rows(self, paper, status, reviewer, has_dropped_out):
        self.import_tables({paper: status}, {reviewer: has_dropped_out})

    @rule(paper=papers, status=statuses)
    def edit_paper(self, paper, status):
        self.client.save(self.conference, "papers", [paper_record(paper, status)])
        self.files["papers"].edit(self.records.status, paper, status)

    @rule(pick=picks)
    def come_back(self, pick):
        reviewer = self.pair(pick)[1]
        self.client.save(self.conference, "reviewers", [{"id": reviewer, "dropped_out": False}])
        self.files["reviewers"].edit(self.records.has_dropped_out, reviewer, False)

    @rule()
    def import_the_same_files(self):
        before = deepcopy(self.records)
        status, committee = (
            {name: said for name, said in files.said.items() if name not in files.unlisted}
            for files in self.files.values()
        )
        self.import_tables(status, committee)
        scores = [(*pair, score) for pair, score in self.review_files.said.items()]
        self.import_pairs("reviews", ("paper", "reviewer", "score"), scores)
        assert self.records == before

    @rule(without_paper=papers, without_reviewer=reviewers)
    def sync(self, without_paper, without_reviewer):
        """One that a sync lacks is set aside or goes; never with a review, or if made by hand."""
        lacking = {"papers": without_paper, "reviewers": without_reviewer}
        listed = [
            {n: v for n, v in files.said.items() if n != lacking[kind] and n not in files.unlisted}
            for kind, files in self.files.items()
        ]
        if not all(listed):
            return
        self.import_tables(*listed, sync=True)
        for (kind, files), names in zip(self.files.items(), listed, strict=True):
            stored, today = self.stored(kind), self.on_server(kind)
            for name in stored.keys() - names.keys() - files.by_hand:
                if name not in today:
                    assert not self.has_reviews(kind, name)
                    self.remove(kind, name, is_by_hand=False)
                elif today[name] != stored[name]:
                    files.unlisted[name], stored[name] = stored[name], SET_ASIDE[kind]

    @rule(pick=picks, kind=st.sampled_from(["papers", "reviewers"]), erase=st.booleans())
    def delete(self, pick, kind, erase):
        if len(names := sorted(self.stored(kind))) > 1:
            name = names[pick % len(names)]
            self.client.delete(self.conference, kind, name, erase=erase)
            if self.has_reviews(kind, name) and not erase:
                self.files[kind].edit(self.stored(kind), name, SET_ASIDE[kind])
            else:
                self.remove(kind, name, is_by_hand=True)

    @rule(pick=picks, is_seated=st.booleans())
    def change_on_the_platform(self, pick, is_seated):
        """A chair seats somebody on the platform, or only downloads its seats."""
        if is_seated:
            self.platform.add(self.pair(pick))
            self.made_there.add(self.pair(pick))
        # It lists a seat of somebody who was deleted here too, but that row is not imported.
        self.records.proposed = set(filter(self.records.has, self.platform))
        listing = sorted(self.records.proposed)
        self.import_pairs("proposed", ("paper", "reviewer"), listing, replace=True)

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
        self.review_files.edit(self.records.reviews, self.pair(pick), score)

    @rule(pick=picks, score=st.integers(1, 6))
    def import_review(self, pick, score):
        pair = self.pair(pick)
        self.import_pairs("reviews", ("paper", "reviewer", "score"), [(*pair, score)])
        self.review_files.merge(self.records.reviews, {pair: score})

    # Runs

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

    # What always holds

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
