"""Decisions that hold up while reviews are still coming in."""

import pytest

from tests.support.notices import told


def two_each(scores):
    rows = (f"{paper},{paper}{n},{score}\n" for paper, score in scores.items() for n in (0, 1))
    return {"reviews.csv": "paper,reviewer,score\n" + "".join(rows)}


FIVE = two_each({"a": 9, "b": 8, "c": 6, "d": 4, "e": 2})


def accepted(rows):
    return "".join(sorted(paper for paper, row in rows.items() if row.decision == "accept"))


@pytest.mark.parametrize(("first", "second"), [("accept", "strong accept"), (8, 9)])
def test_a_few_meta_reviews_do_not_sink_their_papers(upload, decided, first, second):
    upload(FIVE | {"meta_reviews.csv": f"paper,reviewer,recommendation\na,x,{first}\nb,x,{second}"})
    run, rows = decided()
    assert accepted(rows) == "ab"
    assert rows["a"].accept_probability > 0.9
    assert any("do not reach from rejection to acceptance" in text for text in run.warnings)
    if first == "accept":
        assert rows["a"].score_index == pytest.approx(2 * 100 * (500 / 6) / (100 + 500 / 6))


def test_meta_reviews_that_all_reject_do_not_lift_the_least_bad(upload, decided):
    metas = "paper,reviewer,recommendation\na,x,reject\ne,x,strong reject"
    upload(FIVE | {"meta_reviews.csv": metas})
    assert accepted(decided()[1]) == "bc"


def test_caps_that_interact_are_added_up(upload, decided):
    upload(FIVE | {"papers.csv": "id,track\na,Main\nb,Main\nc,\nd,\ne,"})
    run, _ = decided(acceptance_count=3, track_counts={"Main": 1})
    [message] = [text for text in run.warnings if text.startswith("The caps add up to 4 places")]
    assert "3 for the other papers (`decisions.acceptance_count`)" in message
    assert "1 for the track 'Main' (`decisions.track_counts`)" in message


def test_each_override_names_the_paper_that_it_moves(client, conference, upload, decided):
    def override(paper, decision):
        run = client.override(conference, paper, decision, note="Agreed", author="PC").wait()
        return sorted(
            told(run).get("override_displaces" if decision == "accept" else "override_makes_room")
        )

    upload(FIVE)
    decided()
    assert override("a", "reject") == ["paper a makes room for paper c"]
    client.withdraw_override(conference, "a").wait()
    assert override("e", "accept") == ["paper e displaces paper b"]
    assert override("d", "accept") == [
        "paper d displaces paper a",
        "paper e displaces paper b",
    ]


def test_a_paper_near_even_odds_is_discussed(upload, decided):
    scores = {"a": (9, 8), "b": (6.1, 5), "c": (5, 6), "d": (1, 2), "e": (2, 1)}
    rows = (f"{p},{p}{n},{score}\n" for p, own in scores.items() for n, score in enumerate(own))
    upload({"reviews.csv": "paper,reviewer,score\n" + "".join(rows)})
    _, rows = decided()
    assert {p for p, row in rows.items() if row.discuss} == {"b", "c"}
    assert rows["c"].reasons == ["its chance of acceptance is near even"]
