"""Early rejections, a plan for further reviews, and the assignment that follows from it."""

from collections import Counter

import numpy as np
import pytest

from peerage.client import ApiError
from tests.support import folders, notices
from tests.support.commands import peerage
from tests.support.folders import read_csv, scores_csv

QUALITY = [9, 8, 5.2, 5, 4.8, 4.6, 2, 0, -1, -2]
FIRST_PHASE = {
    "conference.toml": "[matching]\nreviewers_per_paper = 2\nmax_load = 4\ndistinct = ['region']",
    "papers.csv": "id\n" + "\n".join(f"p{n}" for n in range(10)),
    "reviewers.csv": "id,region\n" + "\n".join(f"r{n},R{n % 6}" for n in range(12)),
    "scores.csv": scores_csv(np.random.default_rng(0).random((10, 12))),
}


def reviews_by(pairs):
    rows = (
        f"{p},{r},{QUALITY[int(p[1:])] + (-1) ** n}\n" for n, (p, r) in enumerate(sorted(pairs))
    )
    return {"reviews.csv": "paper,reviewer,score\n" + "".join(rows)}


def pairs_of(client, run):
    return {(pair.paper, pair.reviewer) for pair in client.pairs(run)}


def check_second_phase(first, second, plan):
    assert first <= second
    assert Counter(paper for paper, _ in second - first) == {
        row["paper"]: int(row["extra_reviews"]) for row in plan if row["extra_reviews"] != "0"
    }
    assert len(second) == len(first) + 6
    assert max(Counter(reviewer for _, reviewer in second).values()) <= 4
    assert len({(paper, int(reviewer[1:]) % 6) for paper, reviewer in second}) == len(second)


@pytest.mark.everywhere
def test_a_plan_becomes_the_next_assignment_once(client, conference, upload, tmp_path):
    upload(FIRST_PHASE)
    first = pairs_of(client, client.match(conference).wait())
    upload(reviews_by(first))
    run = client.decide(conference, extra_reviews=6).wait()
    plan = read_csv(client.download(run, "next-phase.csv", tmp_path))
    rejected = {row["paper"] for row in plan if row["early_reject"] == "true"}
    assert {"p8", "p9"} <= rejected <= {"p6", "p7", "p8", "p9"}
    assert run.next_phase.good_papers_lost < 0.05
    assert run.next_phase.wrong_decisions[1] < run.next_phase.wrong_decisions[0]

    second = client.start_next_phase(run).wait()
    check_second_phase(first, pairs_of(client, second), plan)
    assert (second.open_seats, second.stale) == ([], [])
    with pytest.raises(ApiError, match="applied already"):
        client.start_next_phase(run)


def test_a_plan_names_the_papers_that_are_still_owed_reviews(client, conference, upload):
    def told(budget):
        run = client.decide(conference, extra_reviews=budget).wait()
        return notices.told(run).get("plan_too_early", [])

    upload(FIRST_PHASE)
    first = pairs_of(client, client.match(conference).wait())
    upload(reviews_by(pair for pair in first if pair[0] != "p3"))
    assert told(60) == ["paper p3"]
    assert told(6) == []  # With its owed reviews to come, other papers need these more.
    upload(reviews_by(first))
    assert told(60) == []


def test_owed_reviews_count_towards_the_most_that_a_paper_is_planned(
    client, conference, upload, tmp_path
):
    upload(FIRST_PHASE)
    first = pairs_of(client, client.match(conference).wait())
    upload(reviews_by(pair for pair in first if pair[0] != "p3"))
    run = client.decide(conference, extra_reviews=60).wait()
    plan = read_csv(client.download(run, "next-phase.csv", tmp_path))
    [owing] = [row for row in plan if row["paper"] == "p3"]
    assert (owing["extra_reviews"], owing["reviewers_needed"]) == ("6", "8")


@pytest.mark.usefixtures("warm_server")
def test_the_command_line_applies_a_plan(tmp_path):
    folder, out = folders.write(tmp_path / "conference", FIRST_PHASE), tmp_path / "first"

    def command(*arguments):
        done = peerage(arguments[0], folder, *arguments[1:])
        assert done.returncode == 0, done.stderr

    def assigned(out):
        return {(row["paper"], row["reviewer"]) for row in read_csv(out / "assignment.csv")}

    command("match", "--out", out)
    folders.write(folder, reviews_by(assigned(out)))
    command("decide", "--out", out, "--set", "decisions.extra_reviews=6")
    command("match", "--out", tmp_path / "second", "--since", out, "--plan", out / "next-phase.csv")
    plan = read_csv(out / "next-phase.csv")
    check_second_phase(assigned(out), assigned(tmp_path / "second"), plan)


def test_a_paper_rejected_early_keeps_its_reviews_gets_no_more_and_counts_for_the_cap(
    client, conference, upload
):
    upload(FIRST_PHASE)
    first = pairs_of(client, client.match(conference).wait())
    upload(reviews_by(first))
    before = client.decide(conference).wait()
    client.save(conference, "papers", [{"id": "p0", "status": "Early rejected"}])
    assert client.assignment(conference).stale == []
    assert [each.kind for each in client.current(conference, type(before)).stale] == ["papers"]
    own = {pair for pair in first if pair[0] == "p0"}
    more = {"reviewers_per_paper": 3}
    for start in (
        lambda: client.refill(conference, settings=more),
        lambda: client.match(conference, **more),
    ):
        run = start().wait()
        assert {pair for pair in pairs_of(client, run) if pair[0] == "p0"} == own
        assert (run.pairs, run.open_seats, run.stale) == (29, [], [])
    stranger = next(f"r{n}" for n in range(12) if ("p0", f"r{n}") not in own)
    verdict = client.check_swaps(conference, {"paper": "p0", "add": stranger})
    assert "early_rejected" in {breach.rule for breach in verdict.breaches}
    run = client.decide(conference).wait()
    [row] = [row for row in client.decisions(run) if row.paper == "p0"]
    assert (row.decision, row.reviews, row.discuss, run.accepted) == ("reject", 2, False, 4)


def test_a_budget_that_the_committee_has_no_room_for_is_named(client, conference, upload):
    upload(FIRST_PHASE)
    upload(reviews_by(pairs_of(client, client.match(conference, max_load=2).wait())))
    client.configure(conference, {"matching": {"max_load": 2}})
    run = client.decide(conference, extra_reviews=10).wait()
    assert any("leave room for only 4" in text for text in run.warnings)


def test_a_share_of_the_capacity_is_kept_for_refills(client, conference, upload):
    upload({"scores.csv": scores_csv([[9, 8, 1, 0]] * 8)})
    run = client.match(conference, reviewers_per_paper=1, max_load=4, reserve_share=0.25).wait()
    assert run.loads == {0: 1, 2: 1, 3: 2}
    run = client.refill(conference, dropouts=["r2"]).wait()
    assert run.loads == {0: 2, 4: 2}
    client.save(conference, "reviewers", [{"id": "r2", "dropped_out": False}])
    run = client.match(conference, reviewers_per_paper=1, max_load=4, reserve_share=0.6).wait()
    assert "lower `reserve_share` to 0.5" in run.shortage.explanation


def test_a_plan_adds_its_reviews_to_all_that_are_written(client, conference, upload, tmp_path):
    writers = {"a": 5, "b": 6, "outside": 4}
    reviews = [f"{p},{r},{score + p % 2}" for p in range(4) for r, score in writers.items()]
    upload(
        {
            "reviewers.csv": "id,max_load\na,\nb,\noutside,0",
            "reviews.csv": "\n".join(["paper,reviewer,score", *reviews, "1,outside,5"]),
            "conference.toml": "[matching]\nreviewers_per_paper = 2",
        }
    )
    run = client.decide(conference, extra_reviews=3, acceptance_count=1).wait()
    rows = read_csv(client.download(run, "next-phase.csv", tmp_path))
    assert sum(int(row["reviewers_needed"] or 3) - 3 for row in rows) == run.next_phase.reviews > 0


def test_those_who_take_nothing_leave_the_default_load_enough(client, conference, upload):
    members = "".join(f"r{n},{'' if n < 2 else 0}\n" for n in range(30))
    upload({"reviewers.csv": f"id,max_load\n{members}", "papers.csv": "id\n1\n2\n3\n4\n5\n6"})
    assert client.match(conference, reviewers_per_paper=1).wait().status == "optimal"
