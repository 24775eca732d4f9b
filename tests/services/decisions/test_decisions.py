import pytest

from peerage.client import BadInputError
from peerage.services.decisions import rule


@pytest.fixture
def decide(client, conference, upload):
    def decide(files, **settings):
        upload(files)
        run = client.decide(conference, **settings).wait()
        return {row.paper: row for row in client.decisions(run)}

    return decide


def reviews(scores):
    return {"reviews.csv": "paper,reviewer,score\n" + "".join(f"{p},r,{s}\n" for p, s in scores)}


def test_the_score_index_follows_the_papers_equations(decide):
    files = {
        "reviews.csv": "paper,reviewer,score,confidence\nA,1,7,1.2\nA,2,4,0.8\nB,1,2,1.1\n"
        "B,2,-1,0.9\nC,1,3,1\nC,2,1,1\nD,1,-4,1\nD,2,-6,1\nE,1,3,1\nE,2,3,1.2",
        "meta_reviews.csv": "paper,reviewer,recommendation\nA,x,3\nB,x,1\nB,y,2\nC,x,1\nD,x,-2\n"
        "E,x,Reject",
    }
    rows = decide(files)
    assert [rows[p].review_score for p in "ABCDE"] == pytest.approx([5.8, 0.65, 2, -5, 3])
    expected = [100, 79100 / 1321, 21000 / 337, 0, 0]
    assert [rows[p].score_index for p in "ABCDE"] == pytest.approx(expected)
    assert {p for p, row in rows.items() if row.decision == "accept"} == {"A", "C"}
    assert any("meta-review is the lowest" in reason for reason in rows["E"].reasons)


def test_a_review_on_the_form_scores_from_minus_7_to_8(decide):
    rows = decide(
        {
            "reviews.csv": """
                paper,reviewer,recommendation,relevance,technical,novelty,presentation,award
                best,r,Strong Accept,Excellent,excellent,1,1,yes
                worst,r,strong reject,Poor,poor,-1,-1,no
            """
        }
    )
    assert (rows["best"].review_score, rows["worst"].review_score) == (8, -7)


def test_a_tie_at_the_threshold_keeps_the_cap_and_flags_all_who_tie(decide):
    rows = decide(reviews([(907, 3), (15, 9), (44, 3), (3, 1), (120, 3)]))
    assert [p for p, row in rows.items() if row.decision == "accept"] == ["15", "44"]
    tied = {p for p, row in rows.items() if "ties at the threshold" in row.reasons}
    assert tied == {"44", "120", "907"}


def test_lower_can_be_better(decide):
    rows = decide(reviews([("a", 1), ("b", 9)]), lower_is_better=True, acceptance_rate=0.5)
    assert (rows["a"].decision, rows["a"].score_index) == ("accept", 100)


def test_decisions_need_reviews(decide):
    with pytest.raises(BadInputError, match="need reviews"):
        decide({"papers.csv": "id\n1"})


def test_the_cap_is_worked_out_in_decimal():
    assert [rule.places(0.29, 100), rule.places(0.4, 7)] == [29, 2]
