"""A score that looks mistyped is named, and an ordinary one is not."""

import pytest

SCORES = [1, 3, 4, 4, 5, 5, 5, 6, 6, 7, 8]


def reviews(scores, column="score"):
    rows = (f"p{n // 2},r{n},{score}\n" for n, score in enumerate(scores))
    return {"reviews.csv": f"paper,reviewer,{column}\n" + "".join(rows)}


def meta_reviews(*answers):
    rows = (f"p{n},chair,{answer}\n" for n, answer in enumerate(answers))
    return {"meta_reviews.csv": "paper,reviewer,recommendation\n" + "".join(rows)}


@pytest.mark.parametrize(("last", "is_named"), [(10, False), (77, True), (-9, True)])
def test_a_score_far_outside_the_others(upload, decided, last, is_named):
    upload(reviews([*SCORES, last]))
    told = [text for text in decided()[0].warnings if "far outside the usual" in text]
    assert [f": {last} by r11 on paper p5." in text for text in told] == [True] * is_named


@pytest.mark.parametrize(
    ("written", "answers", "is_named"),
    [
        (reviews(SCORES), (9, "strong accept"), True),
        (reviews(SCORES), (2, "strong accept"), True),
        (reviews(SCORES), (9, 4), False),
        (reviews(SCORES), ("reject", "strong accept"), False),
        (reviews(["accept", "reject"] * 3, "recommendation"), (2, "strong accept"), False),
        (reviews(["accept", "reject"] * 3, "recommendation"), (9, "strong accept"), True),
    ],
)
def test_meta_reviews_on_two_scales(upload, decided, written, answers, is_named):
    upload(written | meta_reviews(*answers))
    expected = f"({answers[0]} by chair on paper p0) and others are labels (chair on paper p1)"
    told = [text for text in decided()[0].warnings if "others are labels" in text]
    assert [expected in text for text in told] == [True] * is_named
