import pytest
from python_calamine import CalamineWorkbook

from peerage.client import BadInputError
from peerage.shared import synthetic
from peerage.shared.numerics.acceptance import places
from tests.support.folders import read_csv
from tests.support.notices import told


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


def test_a_tie_at_the_threshold_leaves_all_who_tie_undecided(decide):
    rows = decide(reviews([(907, 3), (15, 9), (44, 3), (3, 1), (120, 3)]))
    assert [p for p, row in rows.items() if row.decision == "accept"] == ["15"]
    tied = {p for p, row in rows.items() if row.decision == "undecided"}
    assert tied == {"44", "120", "907"}


def test_lower_can_be_better(decide):
    rows = decide(reviews([("a", 1), ("b", 9)]), lower_is_better=True, acceptance_rate=0.5)
    assert (rows["a"].decision, rows["a"].score_index) == ("accept", 100)


def test_decisions_need_reviews(decide):
    with pytest.raises(BadInputError, match="need reviews"):
        decide({"papers.csv": "id\n1"})


def test_the_cap_is_worked_out_in_decimal():
    assert [places(0.29, 100), places(0.4, 7)] == [29, 2]


FORM = """
    [decisions.form]
    confidence.labels = { sure = 3, guess = 1 }
    questions.overall.labels = { "Thumbs up" = 2, "Thumbs down" = -2 }
    questions.clarity = { min = 1, max = 5, weight = 0.5 }
"""


def test_a_conference_can_have_its_own_form(decide, upload):
    header = "paper,reviewer,Overall,clarity,confidence\n"
    with pytest.raises(BadInputError) as refusal:
        upload({"conference.toml": FORM, "reviews.csv": f"{header}a,1,meh,2,\na,2,2,6,\n"})
    assert [str(fault) for fault in refusal.value.faults] == [
        "reviews.csv, row 2, overall: got 'meh': should be one of thumbs up, thumbs down, or a "
        "number from -2 to 2",
        "reviews.csv, row 3, clarity: got '6': should be a number from 1 to 5",
    ]
    table = f"{header}a,1,thumbs UP,4,sure\na,2,Thumbs down,4,guess\n"
    assert decide({"conference.toml": FORM, "reviews.csv": table})["a"].review_score == 3


def test_each_track_can_have_its_own_cap(decide):
    papers = "id,track,status\na,X,\nb,X,\nc,Y,\nd,Y,\ne,Y,withdrawn\n"
    files = reviews(zip("abcde", [9, 8, 2, 1, 10], strict=True)) | {"papers.csv": papers}
    for settings, expected in [
        ({"acceptance_count": 3}, "abc"),
        ({"acceptance_rate": 0.5, "per_track": True}, "ac"),
        ({"acceptance_rate": 0.5, "track_counts": {"y": 2}}, "acd"),
    ]:
        rows = decide(files, **settings).values()
        assert "".join(row.paper for row in rows if row.decision == "accept") == expected
        assert sum(row.accept_probability for row in rows) == pytest.approx(len(expected))


@pytest.mark.everywhere
def test_an_override_survives_a_rerun_and_is_held_to_the_cap(client, conference, decide):
    decide(reviews([("a", 9), ("b", 5), ("c", 1)]), min_reviews=1)
    client.override(conference, "c", "accept", note="=Discussed", author="Chair").wait()
    with pytest.raises(BadInputError, match="than the cap of 1"):
        client.override(conference, "b", "accept", note="Too", author="Chair").wait()
    run = client.decide(conference, min_reviews=1).wait()
    assert [(r.decision, r.override, r.reasons) for r in client.decisions(run)] == [
        ("reject", None, ["lost its place to an override"]),
        ("reject", None, []),
        ("accept", "=Discussed", []),
    ]
    assert [(o.paper, o.author) for o in run.overrides] == [("c", "Chair")]
    assert (
        next(client.decisions(client.withdraw_override(conference, "c").wait())).decision
        == "accept"
    )


@pytest.mark.parametrize(
    ("table", "note"),
    [
        ("a,1,3", "scores_all_equal"),
        ("a,1,3 a,2,3 b,1,3 c,2,3", "scores_all_equal"),
        ("a,1,3 a,2,5", "papers_indistinguishable"),
        ("a,1,3 b,2,5 c,3,1", "one_review_per_paper"),
        ("a,1,3 a,2,4 b,3,9 b,4,8 c,5,1", "one_review_per_reviewer"),
        ("a,1,3 a,2,3 b,1,5 b,2,5 c,1,1 c,2,1", "no_noise"),
    ],
)
def test_degenerate_reviews_give_numbers_and_a_note(client, conference, upload, table, note):
    upload({"reviews.csv": "\n".join(["paper,reviewer,score", *table.split()])})
    run = client.decide(conference).wait()
    assert note in told(run)
    rows = list(client.decisions(run))
    assert sum(row.accept_probability for row in rows) == pytest.approx(run.pools[0].places)
    assert all(row.quality_low <= row.quality <= row.quality_high for row in rows)


@pytest.mark.everywhere
def test_results_do_not_depend_on_the_order_of_rows(client, tmp_path):
    made, results = synthetic.generate(40), []
    for way in (1, -1):
        conference = client.create_conference("Synthetic").id
        client.save(conference, "reviews", made.reviews()[::way])
        client.save(conference, "meta-reviews", made.meta_reviews()[::way])
        run = client.decide(conference).wait()
        results.append(
            [*client.decisions(run), *client.biases(run), *client.calibrated_reviews(run)]
        )
    assert results[0] == results[1]
    book = CalamineWorkbook.from_path(client.download(run, "decisions.xlsx", tmp_path))
    assert [
        row[0]
        for row in book.get_sheet_by_name("decisions", load_merged_cells=False).to_python()[1:]
    ] == [row.paper for row in results[0][:40]]
    doubts = [
        abs((row["decision"] == "accept") - float(row["accept_probability"]))
        for row in read_csv(client.download(run, "discussion.csv", tmp_path))
    ]
    assert len(doubts) == run.discuss > 1
    assert doubts == sorted(doubts, reverse=True)


def test_a_setting_that_does_not_fit_the_records_is_named(client, conference, decide):
    decide({"reviews.csv": "paper,reviewer,recommendation\na,r,accept\nb,r,reject\nc,r,reject"})
    client.save(conference, "papers", [{"id": "b", "track": "Main"}])
    client.override(conference, "b", "accept", note="Invited", author="Chair").wait()
    for name, value in [
        ("lower_is_better", True),
        ("track_rates", {"Other": 0.5}),
        ("track_counts", {"Other": 1}),
        ("track_counts", {"main": 0}),
        ("acceptance_count", 0),
        ("acceptance_rate", 0.1),
    ]:
        with pytest.raises(BadInputError) as refusal:
            client.decide(conference, **{name: value}).wait()
        assert [fault.field for fault in refusal.value.faults] == [f"decisions.{name}"]
