"""Terse reviews, scores at odds with their texts, and requests for citations."""

import numpy as np
import pytest

from peerage.services.decisions.checks import citations, copied, score_text, terse, wrong_paper
from peerage.services.decisions.checks.written import PaperText, Review, WrittenReviews
from tests.shared.domain.texts import invented
from tests.shared.domain.texts.invented import rewritten, text

PAPERS, REVIEWS = invented.papers(60), invented.reviews(20)


def accused(check, reviews, papers=PAPERS):
    findings = list(check.find(WrittenReviews(papers, reviews)))
    assert not any(finding.is_strong for finding in findings)
    return [(finding.paper, finding.reviewer) for finding in findings]


def test_a_forms_words_do_not_hide_a_terse_review():
    reviews, form = rewritten(REVIEWS, r3b="Looks good to me."), text(None, 360)
    assert accused(terse, [r._replace(text=f"{form} {r.text}") for r in reviews]) == [("3", "r3b")]


def test_where_all_reviews_are_short_none_is_terse():
    assert not accused(terse, [r._replace(text=text(n, 15 + n)) for n, r in enumerate(REVIEWS)])


@pytest.fixture(scope="module")
def scored():
    """Each of 45 reviewers has four reviews, whose praise and blame follow their scores."""
    rng, reviews = np.random.default_rng(0), []
    for number in range(180):
        score = int(np.clip(1 + number // 3 % 5 + rng.integers(-1, 2), 1, 5))
        is_praise = rng.random(12) < (score - 0.5) / 5
        verdict = np.where(is_praise, rng.choice(["sound", "novel"], 12), "unclear")
        words = rng.permutation([*text(number // 3, 36, number).split(), *verdict])
        reviews.append(Review(str(number // 3), f"r{number % 45}", " ".join(words), score))
    return reviews


def test_a_slip_is_found_among_honest_scores(scored):
    assert len(honest := accused(score_text, scored)) <= 2
    best = max(scored, key=lambda review: (review.score, -review.text.count("unclear")))
    slipped = [review._replace(score=1) if review is best else review for review in scored]
    assert set(accused(score_text, slipped)) - set(honest) == {best[:2]}


def test_a_reversed_scale_is_told_from_harshness(scored):
    def said(change):
        reviews = [r._replace(score=change(r.score)) if r.reviewer == "r13" else r for r in scored]
        findings = score_text.find(WrittenReviews(PAPERS, reviews))
        return {finding.reviewer for finding in findings if "reversed" in finding.evidence}

    assert said(lambda score: 6 - score) == {"r13"}
    assert not said(lambda _: 1)


def test_scores_that_words_do_not_predict_are_not_judged(scored):
    scores = np.random.default_rng(0).choice([1, 5], len(scored), p=[0.03, 0.97])
    assert not accused(
        score_text, [r._replace(score=s) for r, s in zip(scored, scores, strict=True)]
    )


def test_several_of_the_reviewers_own_titles_are_named():
    own = [
        "Counting Moss on Old Stones",
        "Lichen: A Survey of the Field",
        "On Moss",
        PAPERS[3].title,
    ]
    asking = (
        f"On moss, cite “counting moss on old\nstones” and Lichen - a survey of the field. {own[3]}"
    )
    reviews = rewritten(REVIEWS, r3a=asking, r3b=asking, r4a=f"On moss, see {own[0]}.")
    titles = {"r0a": ["A Title That Nobody Has Named"], "r3a": [*own, own[0].upper()], "r4a": own}
    [finding] = citations.find(WrittenReviews(PAPERS, reviews, titles))
    assert (finding.reviewer, finding.is_strong) == ("r3a", False)
    assert [title.lower() for title in finding.phrases] == [title.lower() for title in own[:2]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("check", [citations, copied, score_text, terse, wrong_paper])
@pytest.mark.parametrize("count", [0, 1, 150])
@pytest.mark.parametrize(
    "said", ["?!", "the", text(None, 60)], ids=["no word", "stop word", "form"]
)
def test_there_is_nothing_to_say_of_no_text(check, count, said):
    reviews = [Review(str(n), f"r{n}", said, n % 3) for n in range(count)]
    assert not accused(check, reviews, [PaperText(str(n), "", "") for n in range(count)])
