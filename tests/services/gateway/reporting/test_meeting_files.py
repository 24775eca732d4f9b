"""The agenda, the area chairs' sheets, the platform's differences and the closing report."""

import csv
import io
import itertools
import random
import re
import statistics

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peerage.services.gateway.reporting.closing_report import publishable
from tests.support.suspects import table

PAPERS = 40
TRACKS = ["Main"] * 25 + ["Tools"] * 12 + ["Quill's workshop"] * 3
_RNG = random.Random(0)
SCORES = {
    (f"p{p}", f"r{(p + n) % 12}"): round(p / 5 + _RNG.uniform(0, 3), 1)
    for p in range(PAPERS)
    for n in range(3)
}
FOLDER = {
    "papers.csv": table(
        "id title track authors decided_as",
        [
            (f"p{p}", f"Secret {p}", track, f"a{p}@x.example", {0: "Accept", 1: "Reject"}.get(p))
            for p, track in enumerate([*TRACKS, "Main"])
        ],
    ),
    "reviewers.csv": table(
        "id name role",
        [(f"r{r}", f"Person {r}", "") for r in range(12)]
        + [(f"ac{n}", f"Person {20 + n}", "area_chair") for n in range(2)],
    ),
    "reviews.csv": table("paper reviewer score", [(*pair, s) for pair, s in SCORES.items()]),
    "proposed.csv": table("paper reviewer", [(f"p{p}", f"ac{p % 2}") for p in range(PAPERS)]),
    "prospects.csv": table(
        "id email reply",
        [(f"n{n}", f"n{n}@y.example", "declined" if n < 3 else "invited") for n in range(11)],
    ),
    "conflicts.csv": "paper,reviewer\np2,ac0\n",
}


@pytest.fixture
def get(client, conference, upload, http):
    upload(FOLDER, check=False)
    client.decide(conference, draws=200).wait()
    return lambda name: http.get(f"/v1/conferences/{conference}/{name}").raise_for_status().text


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.everywhere
def test_the_agenda_has_the_chosen_length_and_shrinks_as_papers_are_decided(
    client, conference, get
):
    run = client.decide(conference, draws=200, disagreement=0.15).wait()
    doubts = {
        row.paper: abs((row.decision == "accept") - row.accept_probability)
        for row in client.decisions(run)
        if row.reviews
    }
    client.configure(conference, {"meeting": {"agenda_length": 4}})
    first, *rest = (row["paper"] for row in rows(get("agenda.csv")))
    assert (first, len(doubts) > 3) == (f"p{PAPERS}", True)  # It has no review, so is undecided.
    assert [doubts[paper] for paper in rest] == sorted(doubts.values(), reverse=True)[:3]
    assert client.reread(run).stale == []
    client.override(conference, first, "reject", note="Unreviewed", author="chair").wait()
    assert [row["paper"] for row in rows(get("agenda.csv"))] == rest


def test_an_undecided_paper_is_on_the_shortest_agenda(client, conference, get):
    client.configure(conference, {"meeting": {"agenda_length": 0}})
    assert [row["decision"] for row in rows(get("agenda.csv"))] == ["undecided"]


@pytest.mark.everywhere
def test_only_a_decision_that_differs_from_the_platforms_is_listed(get):
    [row] = rows(get("platform-differences.csv"))
    assert (row["paper"], row["on_platform"], row["decision"]) == ("p0", "Accept", "reject")


def test_a_sheet_has_its_chairs_papers_but_none_in_conflict_and_no_author(get):
    sheet = get("sheets.html?area_chair=ac0")
    assert {int(p) for p in re.findall(r"Secret (\d+)", sheet)} == {*range(0, PAPERS, 2)} - {2}
    assert ("x.example" in sheet, get("sheets.html").count("<h2>For ")) == (False, 2)


@pytest.mark.everywhere
def test_the_closing_report_names_nobody_and_no_small_group(get):
    report = get("closing-report.html").partition("<body>")[2]
    assert re.findall("Secret|Person|Quill|example|Tools", report) == []
    cells = re.sub(r"(\s|<[^>]*>)+", " ", report)
    assert ("Main 26 " in cells, "Other 15 " in cells, "Provisional" in cells) == (True, True, True)
    assert "11 people were invited, of whom 0 accepted (0%) and 3 declined" in cells
    pairs = list(itertools.combinations(SCORES.items(), 2))
    gaps = [(first[0] == second[0], abs(a - b)) for (first, a), (second, b) in pairs]
    within = statistics.mean(gap for is_same, gap in gaps if is_same)
    overall = statistics.mean(gap for _, gap in gaps)
    assert f"differ by {round(within, 2)} points" in cells
    assert f"any two reviews by {round(overall, 2)}." in cells


@given(st.lists(st.integers(1, 30), max_size=8))
@settings(derandomize=True)
def test_no_published_group_is_small_or_follows_from_the_total(sizes):
    groups = {f"g{at}": [f"{at}-{n}" for n in range(size)] for at, size in enumerate(sizes)}
    shown = publishable(groups)
    assert all(len(own) >= 10 for own in shown.values())
    assert sum(map(len, shown.values())) in (0, sum(sizes))


def test_another_tier_an_unknown_word_and_a_withdrawn_paper_are_differences(
    client, conference, get
):
    run = client.decide(conference, draws=200, tiers={"oral": 0.25}).wait()
    orals = [row.paper for row in client.decisions(run) if row.tier == "oral"]
    theirs = dict(zip(orals, ["Accept (Poster)", "Accept (Oral)", "Accept"], strict=False))
    theirs |= {"p0": "Awaiting decision", "p2": "Acept", "p3": "Accept", "p4": "Reject"}
    client.save(conference, "papers", [{"id": p, "decided_as": name} for p, name in theirs.items()])
    client.save(conference, "papers", [{"id": p, "status": "withdrawn"} for p in ("p3", "p4")])
    found = [(row["paper"], row["decision"]) for row in rows(get("platform-differences.csv"))]
    assert found == [(orals[0], "accept"), ("p2", "reject"), ("p3", "withdrawn")]
