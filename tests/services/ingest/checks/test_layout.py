"""The learned template, and the layouts that gain room."""

import pytest

from peerage.services.ingest.jobs.pdf_checks import notices
from tests.services.ingest.checks.papers import A4, Typesetter, found, paper, submissions

TWO_COLUMNS = {"columns": 2, "left": 55, "width": 240}


def conference(odd, usual=5, **style):
    return {f"usual{n}": paper(**style) for n in range(usual)} | {"odd": odd}


def codes(*arguments, **settings):
    return [notice.code for notice in notices(submissions(*arguments, max_pages=9, **settings))]


@pytest.mark.parametrize(
    ("style", "fact"),
    [
        ({"width": 440}, "pt long (template: 39"),
        ({"top": 66, "height": 676}, "672 pt high (template: 636 pt)"),
        ({"size": 9}, "the type is 9.0 pt (template: 10.0 pt)"),
        ({"leading": 11}, "the lines are 11.0 pt apart (template: 12.0 pt)"),
        (TWO_COLUMNS, "the text has two columns"),
    ],
)
def test_a_layout_that_gains_room_is_strong(style, fact):
    [finding] = found("layout", conference(paper(**style)))
    assert (finding.paper, finding.is_strong, len(finding.boxes)) == ("odd", True, 1)
    assert fact in finding.evidence


@pytest.mark.parametrize(
    "style",
    [
        {"page": A4},
        {"has_line_numbers": False},
        {"left": 130},
        {"size": 11, "leading": 14, "width": 380},
        {"size": 9.4, "leading": 11.28, "width": 372, "height": 600},  # shrunk to fit its paper
    ],
    ids=str,
)
def test_a_layout_that_gains_nothing_is_no_finding(style):
    assert found("layout", conference(paper(**style))) == []


def test_a_long_paper_among_short_ones_has_no_taller_text_block():
    short = Typesetter().prose(70).references().pdf()
    pdfs = {f"short{n}": short for n in range(8)} | {"long": paper(4)}
    assert found("layout", pdfs) == []


def test_a_template_of_two_columns_is_learned():
    pdfs = conference(paper(2, **TWO_COLUMNS | {"width": 255}), pages=2, **TWO_COLUMNS)
    assert [(f.paper, f.is_strong) for f in found("layout", pdfs)] == [("odd", True)]
    assert codes(pdfs) == ["template_learned"]


def test_slightly_tighter_lines_are_weak():
    assert [f.is_strong for f in found("layout", conference(paper(leading=11.6)))] == [False]


def test_with_few_papers_nothing_is_strong_until_the_chair_names_one():
    pdfs = conference(paper(width=440), usual=2)
    assert [f.is_strong for f in found("layout", pdfs)] == [False]
    assert codes(pdfs) == ["template_unclear"]
    assert [f.is_strong for f in found("layout", pdfs, template_paper="usual0")] == [True]


def test_the_named_paper_wins_over_the_majority():
    findings = found("layout", conference(paper(), width=440), template_paper="odd")
    assert {f.paper for f in findings if f.is_strong} == {f"usual{n}" for n in range(5)}


def test_an_unknown_template_paper_is_warned_of():
    pdfs = conference(paper(width=440))
    assert codes(pdfs, template_paper="77") == ["template_paper_unusable", "template_learned"]
    assert [f.is_strong for f in found("layout", pdfs, template_paper="77")] == [True]


def test_a_layout_that_many_share_may_be_a_second_template():
    pdfs = conference(paper(), usual=8) | {f"wide{n}": paper(width=440) for n in range(5)}
    assert [f.is_strong for f in found("layout", pdfs)] == [False] * 5


def test_a_finding_stays_the_same_when_the_template_moves_a_little():
    odd = paper(width=440)
    [first], [later] = (found("layout", conference(odd, width=width)) for width in (396, 400))
    [changed] = found("layout", conference(paper(width=460)))
    assert first.grounds == later.grounds != changed.grounds
