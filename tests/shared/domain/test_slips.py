"""A score that cannot be on the scale of the others is named, and an ordinary one is not."""

import pytest

from peerage.shared.domain import slips
from peerage.shared.domain.forms import IJCNN, PLAIN, Form
from peerage.shared.domain.scales import Scale

TO_TEN = [1, 3, 4, 4, 5, 5, 5, 6, 6, 7, 8]


def records(field, answers):
    return [{"paper": str(n), "reviewer": "r", field: answer} for n, answer in enumerate(answers)]


@pytest.mark.parametrize(
    ("usual", "honest", "mistyped"),
    [
        (TO_TEN, [10, 0], [44, -9]),
        ([3, 4] * 10, [1, 10], [33, 34, -4]),
        ([4, 5, 6] * 7, [1, 10], [55]),
        ([3] * 12, [5], [33]),
        ([1, 2, 3, 4, 5] * 6, [10], [11]),
        ([1, 2] * 6, [-3], [-22]),
        ([60, 70, 75, 80] * 4, [5, 100], [700]),
        ([0.5, 0.6, 0.7] * 4, [0, 1], [7]),
        ([5, 6, 7, 4, 5], [], [66]),
    ],
)
def test_a_score_is_a_slip_only_if_no_customary_scale_holds_it(usual, honest, mistyped):
    for last in (*honest, *mistyped):
        found = slips.of_reviews(records("score", [*usual, last]), PLAIN)
        assert [slip.paper for slip in found] == [str(len(usual))] * (last in mistyped)


def test_several_slips_do_not_hide_each_other():
    assert len(list(slips.of_reviews(records("score", [*TO_TEN * 2, 44, 55, 66]), PLAIN))) == 3


def test_a_declared_scale_is_trusted():
    form = Form.model_validate({"questions": {"score": {"min": 1, "max": 50}}})
    assert list(slips.of_reviews(records("score", [*TO_TEN, 44]), form)) == []


@pytest.mark.parametrize(
    ("form", "answers", "odd"),
    [
        (PLAIN, [9, 8, "strong accept"], [2]),
        (PLAIN, ["accept", "reject", 2], [2]),
        (PLAIN, ["accept", "reject", -2], []),
        (PLAIN, [9, 4], []),
        (PLAIN, [*TO_TEN, 700], [11]),
        (IJCNN, ["accept", "reject", 2], []),
        (IJCNN, ["accept", "reject", 7, 700], [2, 3]),
    ],
)
def test_meta_reviews_are_on_one_scale(form, answers, odd):
    found = slips.of_meta_reviews(records("recommendation", answers), form, [1])
    assert [int(slip.paper) for slip in found] == odd


def test_a_huge_number_is_on_no_scale():
    with pytest.raises(ValueError, match="too large"):
        Scale({}).check(1e308)


@pytest.mark.parametrize(
    ("answers", "odd"), [([9, 8, 7, 33], ["3"]), ([88], ["0"]), ([9, 1], []), ([90, 75, 40], [])]
)
def test_a_few_meta_reviews_are_held_against_the_reviews(answers, odd):
    found = slips.of_meta_reviews(records("recommendation", answers), PLAIN, TO_TEN)
    assert [slip.paper for slip in found] == odd


def test_a_mistyped_confidence_is_a_slip():
    reviews = [each | {"score": 5} for each in records("confidence", [3, 4, 2, 5, 3, 1, 44])]
    assert [(slip.paper, slip.field) for slip in slips.of_reviews(reviews, PLAIN)] == [
        ("6", "confidence")
    ]


def test_labels_alone_beside_reviews_without_a_plain_score_are_in_order():
    assert list(slips.of_meta_reviews(records("recommendation", ["accept"]), IJCNN, [])) == []
