"""Shared text is found, less the form's headings and quotations of the paper."""

import pytest

from peerage.services.decisions.checks import copied
from peerage.services.decisions.checks.written import Review, WrittenReviews
from peerage.services.decisions.methods import copying
from tests.shared.domain.texts import invented
from tests.shared.domain.texts.invented import edited, rewritten, text

PAPERS, REVIEWS = invented.papers(20), invented.reviews(20)
TEXT_OF = {review.reviewer: review.text for review in REVIEWS}
FORM = text(None, 360, 77)


def found(reviews):
    findings = copied.find(WrittenReviews(PAPERS, reviews))
    return {each.reviewer: (each.other_reviewer, each.is_strong) for each in findings}


def on_form(reviews):
    return [review._replace(text=f"{FORM}\n{review.text}") for review in reviews]


@pytest.mark.parametrize(("every", "is_strong"), [(0, True), (15, True), (6, False)])
def test_both_reviews_of_one_paper_get_a_finding(every, is_strong):
    reviews = on_form(rewritten(REVIEWS, r4c=edited(TEXT_OF["r4a"], every)))
    assert found(reviews) == {"r4a": ("r4c", is_strong), "r4c": ("r4a", is_strong)}


def test_only_the_copies_on_other_papers_are_accused():
    reviews = rewritten(REVIEWS, r1a=edited(TEXT_OF["r9b"], 15), r2a=TEXT_OF["r9b"])
    assert found(reviews) == {"r1a": ("r9b", True), "r2a": ("r9b", True)}


def test_a_copy_in_chinese_is_found():
    reviews = rewritten(REVIEWS, r4c=edited(TEXT_OF["r4a"], 15))
    assert set(found([r._replace(text=invented.in_chinese(r.text)) for r in reviews])) == {
        "r4a",
        "r4c",
    }


@pytest.mark.parametrize("count", [2, 3, 6, 60])
def test_a_long_form_is_not_copying(count):
    assert not found(on_form(REVIEWS[:count]))


def test_a_small_tracks_own_form_is_not_copying():
    assert not found(on_form(REVIEWS[:8]) + REVIEWS[8:])


def test_quoting_the_abstract_and_saying_little_are_not_copying():
    quoting = {name: f"{PAPERS[4].abstract} {TEXT_OF[name]}" for name in ("r4a", "r4b")}
    brief = "A good paper, which I would like to see accepted."
    assert not found(rewritten(REVIEWS, r5a=brief, r6a=brief, **quoting))


@pytest.mark.parametrize(("length", "strengths"), [(36, []), (96, [False] * 3), (600, [True] * 3)])
def test_a_reviewers_stock_paragraph_is_strong_only_if_it_is_most_of_the_review(length, strengths):
    own = [Review(str(p), "me", f"{text(p, 144, 9)} {text(None, length)}") for p in range(3)]
    findings = copied.find(WrittenReviews(PAPERS, REVIEWS + own))
    assert [finding.is_strong for finding in findings] == strengths


def test_one_text_on_every_paper_makes_one_finding_for_each():
    own = [Review(paper.id, "me", text(None, 120)) for paper in PAPERS]
    findings = list(copied.find(WrittenReviews(PAPERS, REVIEWS + own)))
    assert sorted(finding.paper for finding in findings) == sorted(paper.id for paper in PAPERS)


def test_a_finding_keeps_its_id_until_one_of_its_texts_changes():
    def identities(count, every):
        reviews = rewritten(REVIEWS[:count], r1a=edited(TEXT_OF["r0a"], every))
        return [each.identity("copied") for each in copied.find(WrittenReviews(PAPERS, reviews))]

    assert identities(12, 20) == identities(60, 20) != identities(60, 21)


def test_groups_have_the_lowest_share_that_links_them():
    source = TEXT_OF["r1a"]
    most = f"{' '.join(source.split()[:153])} {text(None, 27)}"
    reviews = on_form(rewritten(REVIEWS, r2b=most, r9a=source))
    given = [r[:2] for r in reviews], [r.text for r in reviews], {p.id: p.heading for p in PAPERS}
    assert copying.groups(*given, 0.8) == [([3, 7, 27], pytest.approx(0.85, abs=0.01))]
    assert copying.groups(*given, 0.9) == [([3, 27], 1)]
