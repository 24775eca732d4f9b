"""Chasing reviews."""

import pytest

from peerage.client import BadInputError
from tests.support import folders
from tests.support.commands import peerage
from tests.support.folders import read_csv, scores_csv
from tests.support.notices import told

PAIRS = "paper,reviewer\n" + "".join(f"p{p},r{r}\n" for p in range(5) for r in (0, 1))
FILES = {
    "conference.toml": "[matching]\nreviewers_per_paper = 2\nmax_load = 5\ndistinct = ['region']",
    "reviewers.csv": """
        id,email,name,region,max_load
        r0,r0@u0.example,Ria Vale,A,
        r1,r1@u1.example,Tom Ash,B,
        r2,r2@u2.example,,A,
        r3,r3@u3.example,,C,0
        r4,r4@u4.example,,B,
        r5,r5@u5.example,,C,
        r6,r6@u6.example,,C,
    """,
    "scores.csv": scores_csv([[9, 9, 8, 7, 6, 5, 4]] * 5),
    "conflicts.csv": "paper,reviewer\np0,r5",
    "proposed.csv": PAIRS,
    "reviews.csv": """
        paper,reviewer,score,confidence
        p0,r0,5,5
        p1,r0,1,4
        p1,r1,9,4
        p2,r0,5,1
        p2,r1,6,2
        p3,r0,2,4
        p3,r1,3,4
        p4,r0,8,4
        p4,r1,7,4
    """,
    "meta_reviews.csv": "paper,reviewer,recommendation\n"
    + "".join(f"p{paper},r6,accept\n" for paper in range(1, 5)),
}


def test_who_owes_what_who_could_step_in_and_what_needs_attention(client, conference, upload):
    upload(FILES)
    progress = client.progress(conference)
    [owed] = progress.owed
    assert (owed.reviewer, owed.email, owed.paper, progress.seats) == (
        "r1",
        "r1@u1.example",
        "p0",
        10,
    )
    # r2 shares a region with r0, who stays; r3 has no room; r5 has a conflict.
    assert owed.emergency_reviewers == ["r4", "r6"]
    assert {each.paper: each.reasons for each in progress.attention} == {
        "p0": ["has 1 review, which is too few, and still waits for 1", "has no meta-review"],
        "p1": ["its reviewers disagree strongly"],
        "p2": ["has no confident review"],
        "p3": ["its meta-review goes against all its reviews"],
    }


@pytest.mark.everywhere
def test_who_could_step_in_follows_every_change(client, conference, upload):
    def offered():
        return client.progress(conference).owed[0].emergency_reviewers

    upload(FILES)
    assert offered() == ["r4", "r6"]
    upload({"scores.csv": scores_csv([[9, 9, 8, 7, 4, 5, 6]] * 5)})
    assert offered() == ["r6", "r4"]
    client.save(conference, "reviewers", [{"id": "r3", "max_load": 1}])
    assert offered() == ["r3", "r6", "r4"]
    client.save(conference, "conflicts", [{"paper": "p0", "reviewer": "r6"}])
    assert offered() == ["r3", "r4"]
    client.save(conference, "reviews", [{"paper": "p0", "reviewer": "r3", "score": 5}])
    assert offered() == ["r4"]


def test_nobody_owes_a_seat_that_is_declined_or_on_a_paper_that_is_out(client, conference, upload):
    upload({name: FILES[name] for name in FILES if "reviews" not in name})
    out = [{"id": "p0", "status": "withdrawn"}, {"id": "p1", "status": "early_rejected"}]
    client.save(conference, "papers", out)
    client.save(conference, "declines", [{"paper": "p2", "reviewer": "r0"}])
    progress = client.progress(conference)
    owed = [f"{each.reviewer} {each.paper}" for each in progress.owed]
    assert owed == ["r0 p3", "r0 p4", "r1 p2", "r1 p3", "r1 p4"]
    assert told(progress)["seats_lost"][-1] == "Ria Vale (r0) on paper p2 (declined)"


def test_without_an_assignment_it_says_what_to_do(client, conference, upload):
    upload({"scores.csv": FILES["scores.csv"]})
    with pytest.raises(BadInputError, match="no assignment"):
        client.progress(conference)


@pytest.mark.usefixtures("warm_server")
def test_the_command_goes_by_the_earlier_results(tmp_path):
    folder = folders.write(tmp_path / "conference", FILES)
    out = folders.write(tmp_path / "out", {"assignment.csv": PAIRS.replace("p0,r1", "p0,r4")})
    done = peerage("progress", folder, "--out", out, "--since", out)
    assert done.returncode == 0, done.stderr
    assert [(row["email"], row["paper"]) for row in read_csv(out / "owed.csv")] == [
        ("r4@u4.example", "p0")
    ]
    assert [row["paper"] for row in read_csv(out / "attention.csv")] == ["p0", "p1", "p2", "p3"]
