"""A review's answers before and after a rebuttal, and answers that are missing or worded."""

import json

import pytest

from peerage.services.ingest.readers.record_columns import EARLIER, FINAL, columns_of
from peerage.shared.api.settings.decisions import DecisionSettings
from peerage.shared.errors import BadInputError
from peerage.shared.records import queries, reviews
from peerage.shared.records.kinds import REVIEWS

FORM = """[decisions.form.questions]
merit = { min = 1, max = 5, weight = 2 }
clarity = { min = 0, max = 10 }
flaws = { min = 0, max = 4, weight = -1 }
"""


def history(store):
    scores, earlier = (store.read(REVIEWS, field) for field in ("score", "earlier"))
    return [(earlier[key].get("score"), scores[key]) for key in sorted(scores)]


def scores(store):
    settings = queries.settings(store.tx, store.scope, {}).decisions
    return [review.score for review in reviews.load(store.tx, store.scope, settings).reviews]


def notes(*contents):
    return json.dumps(
        [
            {
                "id": f"r{number}",
                "forum": f"pap{number}",
                "replyto": f"pap{number}",
                "invitations": [f"Heath.org/Submission{number}/-/Official_Review"],
                "signatures": ["~Ada_Ling1"],
                "content": {name: {"value": value} for name, value in content.items()},
            }
            for number, content in enumerate(contents)
        ]
    )


def hotcrp(first, second, *rows):
    lines = (f"{n},Moss,{n}A,a@x.example,{row}" for n, row in enumerate(rows))
    return "\n".join([f"paper,title,review,email,{first},{second}", *lines, ""])


def cmt(*ratings):
    rows = (f"{n}\ta@x.example\t{rating}" for n, rating in enumerate(ratings))
    return "\n".join(["Paper ID\tReviewer Email\tQ1 (Overall - Value)", *rows, ""])


EASYCHAIR = "submission #,member #,version,scores\n1,3,1,Overall: 8\n2,3,2,Overall: 4\n"
EXPORTS = {
    "a final rating": {"notes.json": notes({"rating": 8}, {"rating": 3, "final_rating": 4})},
    "in other words": {
        "notes.json": notes(
            {"preliminary_recommendation": "8: Accept", "final_justification": "Good"},
            {"preliminary_recommendation": "3: Reject", "final_rating": "4: Weak reject"},
        )
    },
    "hotcrp": {
        "x-reviews.csv": hotcrp(
            "Pre-Response Merit,Overall merit", "Post-Rebuttal Overall Merit", "1,8,", "1,3,4"
        )
    },
    "a snapshot": {"Reviews.txt": cmt(8, 4), "ReviewsSnapshot.txt": cmt(8, 3)},
    "versions": {"review.csv": EASYCHAIR + "2,3,1,Overall: 3\n"},
    "two files": {
        "reviews-after-rebuttal.csv": "paper,reviewer,score\n2,a,4 (weak)\n",
        "reviews.csv": "paper,reviewer,score\n1,a,8\n2,a,3\n",
    },
    "unchanged": {"reviews.csv": "paper,reviewer,score,final score\n1,a,8,Unchanged\n2,a,3,4\n"},
    "our own": {"reviews.csv": "paper,reviewer,Rating,Final rating\n1,a,8,N/A\n2,a,3,4\n"},
}


@pytest.mark.parametrize("name", EXPORTS)
def test_each_review_counts_with_its_latest_score_and_keeps_its_first(store, name):
    for _ in range(2):
        store.upload(EXPORTS[name])
        assert (history(store), scores(store)) == ([(None, 8), (3, 4)], [8, 4])


def test_a_snapshot_that_comes_later_only_tells_the_first_scores(store):
    for name, ratings in (("Reviews.txt", (8, 4)), ("ReviewsSnapshot.txt", (8, 3))):
        store.upload({name: cmt(*ratings)})
    assert history(store) == [(None, 8), (3, 4)]


def test_every_heading_for_before_and_after_is_stored(store):
    synonyms = columns_of(REVIEWS).synonyms
    for start, expected in ((EARLIER, (7, 5)), (FINAL, (5, 7))):
        for heading in (heading for heading, name in synonyms.items() if name == f"{start}score"):
            with store.tx.begin_nested() as trial:
                store.upload({"reviews.csv": f"paper,reviewer,score,{heading}\n1,a,5,7\n"})
                assert history(store) == [expected], heading
                trial.rollback()


def test_later_imports_keep_the_first_score_and_a_correction_is_no_change_of_mind(store):
    store.upload({"reviews.csv": "paper,reviewer,score\n1,a,3\n2,a,44\n3,a,5\n"})
    store.edit(REVIEWS, paper="2", reviewer="a", score=4)
    for first, third in ((4, 6), (6, 5)):
        store.upload({"reviews.csv": f"paper,reviewer,score\n1,a,{first}\n2,a,44\n3,a,{third}\n"})
    assert history(store) == [(3, 6), (None, 4), (None, 5)]


def test_the_download_of_reviews_has_their_history(client, conference, upload, tmp_path):
    upload(EXPORTS["our own"])
    text = client.download_current(conference, "reviews.csv", tmp_path).read_text()
    upload({"reviews.csv": text}, into=(copy := client.create_conference("Copy").id))
    assert [review["earlier"] for review in client.records(copy, "reviews")] == [{}, {"score": 3}]


def test_final_answers_on_another_scale_are_not_mixed_with_the_first(store):
    with pytest.raises(BadInputError, match="is on another scale"):
        store.upload({"notes.json": notes({"rating": 8}, {"rating": 3, "final_rating": "Accept"})})


@pytest.mark.parametrize("answer", ["3 = Good: worth a look", "3=Good", "3 – Good", "3) Good"])
def test_a_score_may_be_followed_by_its_words(store, answer):
    store.upload(
        {"notes.json": notes({"overall_assessment": answer}, {"overall_assessment": "2.5"})}
    )
    store.upload({"reviews.csv": f"paper,reviewer,score\npap2,~Ada_Ling1,{answer}\n"})
    assert scores(store) == [3, 2.5, 3]


@pytest.mark.parametrize("blank", ["N/A", "abstain", "", "0: Not applicable"])
def test_a_review_that_skips_a_question_counts_by_its_other_answers(store, blank):
    rows = f"1,a,5,{blank},0\n2,a,3,5,{blank}\n3,a,1,0,4\n"
    store.upload(
        {"conference.toml": FORM, "reviews.csv": f"paper,reviewer,merit,clarity,flaws\n{rows}"}
    )
    assert scores(store) == [2 * 5 + 10 - 0, 2 * 3 + 5 - 2, 2 * 1 + 0 - 4]


def test_a_platforms_review_counts_by_its_other_answers_too(store):
    given = notes(
        {"merit": 5, "clarity": "N/A", "flaws": 0}, {"merit": 1, "clarity": 0, "flaws": 4}
    )
    store.upload({"conference.toml": FORM, "notes.json": given})
    assert scores(store) == [20, -2]


def test_a_question_that_nobody_answers_is_taken_for_a_missed_column(store):
    files = {"conference.toml": FORM, "reviews.csv": "paper,reviewer,merit,clarty,flaws\n1,a,5,5,0"}
    with pytest.raises(BadInputError, match="clarity: a value is required"):
        store.upload(files)


def test_somebody_who_abstains_from_the_score_has_written_no_review(store):
    store.upload({"reviews.csv": "paper,reviewer,score\n1,a,abstain\n2,a,3\n"})
    assert reviews.load(store.tx, store.scope, DecisionSettings()).reviews[0][:3] == ("2", "a", 3)
    assert store.read(REVIEWS) == ["2 a"]


def test_a_score_of_na_beside_a_recommendation_leaves_the_recommendation(store):
    store.upload({"reviews.csv": "paper,reviewer,score,recommendation\n1,a,N/A,weak reject\n"})
    assert scores(store) == [-1]
