"""The page limit, and the required sections."""

import pytest

from tests.services.ingest.checks.papers import Style, Typesetter, found, paper


def two_full_pages(style=None):
    return Typesetter(style).prose(5).heading("2 Method").prose(5).heading("3 Conclusion").fill(2)


def too_long(setter, **settings):
    return found("length", setter.references().pdf(), max_pages=2, **settings)


def test_a_paper_over_the_limit_is_shown_at_its_first_page_too_many():
    [finding] = found("length", paper(pages=4), max_pages=2)
    assert finding.evidence.startswith("The main text runs to page 4; the limit is 2.")
    assert (finding.is_strong, finding.page) == (True, 3)


@pytest.mark.parametrize("settings", [{"max_pages": 3}, {}])
def test_references_line_numbers_and_running_heads_do_not_count(settings):
    assert found("length", paper(pages=3), **settings) == []


@pytest.mark.parametrize("style", [Style(), Style(columns=2, left=55, width=240)])
def test_a_few_lines_too_many_are_counted_and_marked(style):
    [finding] = too_long(two_full_pages(style).prose(3))
    [(_, top, _, bottom)] = finding.boxes
    assert "after 3 lines on that page" in finding.evidence
    assert top < 90 < 90 + 2 * 12 < bottom < 90 + 4 * 12


@pytest.mark.parametrize(
    "heading",
    [
        "Acknowledgments",
        "ETHICS STATEMENT",
        "R EPRODUCIBILITY S TATEMENT",
        "4 Broader Impact",
        "Limitations and Ethical Considerations",
        "The Use of Large Language Models (LLMs)",
        "Appendix A: Proofs",
        "A Proofs",
    ],
)
def test_the_main_text_ends_at_an_exempt_heading(heading):
    assert too_long(two_full_pages().heading(heading).prose(20)) == []


def test_pages_of_text_under_an_exempt_heading_are_a_weak_finding():
    setter = Typesetter().prose(5).heading("Acknowledgements").paragraph("Experiments.").fill(4)
    assert [(finding.is_strong, finding.page) for finding in too_long(setter)] == [(False, 3)]


def test_a_paragraph_of_acknowledgements_ends_the_main_text():
    assert too_long(two_full_pages().paragraph("Acknowledgements.").prose(3)) == []


def test_a_bold_list_in_a_statement_does_not_resume_the_main_text():
    setter = two_full_pages().heading("Ethics Statement").prose(2)
    assert too_long(setter.line("1. Consent", font="tibo", above=8).prose(3)) == []


@pytest.mark.parametrize(
    ("middle", "last"),
    [("2 Limitations", "3 Plots"), ("Limitations", "Conclusion"), ("2 Impact of batch size", "")],
)
def test_a_heading_in_the_middle_does_not_end_the_main_text(middle, last):
    setter = Typesetter().prose(5).heading(middle).prose(5).heading(last).fill(3)
    assert [finding.is_strong for finding in too_long(setter)] == [True]


def test_a_paragraph_on_limitations_is_part_of_the_conclusion():
    setter = Typesetter().prose(5).heading("2 Conclusion").prose(5).paragraph("Limitations.")
    assert [finding.is_strong for finding in too_long(setter.fill(3))] == [True]


def test_a_statement_that_the_settings_do_not_name_is_only_weak():
    [finding] = too_long(two_full_pages().heading("Open Science Statement").prose(9))
    assert not finding.is_strong
    assert "if “Open Science Statement” does not count" in finding.evidence


def test_a_chair_can_count_any_section():
    setter = two_full_pages().heading("Ethics Statement").prose(9)
    assert [f.is_strong for f in too_long(setter, exempt_sections=["References"])] == [True]
    assert [f.is_strong for f in found("length", paper(3), max_pages=3, exempt_sections=[])] == [
        True
    ]


def test_a_paper_whose_end_is_not_found_is_only_weak():
    [finding] = found("length", Typesetter().fill(3).pdf(), max_pages=2)
    assert not finding.is_strong


@pytest.mark.parametrize(
    ("heading", "strengths"),
    [
        ("4 Ethical Considerations", []),
        ("LIMITATIONS AND ETHICS", []),
        ("4 Ethicss", [False]),
        ("4 Outlook", [True]),
    ],
)
def test_a_required_section_may_be_worded_otherwise(heading, strengths):
    pdf = Typesetter().prose(5).heading("2 Method").prose(5).heading(heading).prose(5).pdf()
    findings = found("missing_section", pdf, required_sections=["Ethics Statement"])
    assert [finding.is_strong for finding in findings] == strengths
