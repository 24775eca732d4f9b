"""Submissions with no content, and submissions far from all the others."""

import pytest

from peerage.services.scoring.checks import duplicate, off_topic, placeholder
from peerage.services.scoring.checks.submissions import Submission, Submissions
from tests.shared.domain.texts import invented

PAPERS = [Submission(*paper[:3]) for paper in invented.papers(40)]
TITLE = "Counting the Moss on Every Stone in a Very Large and Very Old Forest"
LOREM = "Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor."


def strengths(check, papers):
    return {finding.paper: finding.is_strong for finding in check.find(Submissions(papers))}


@pytest.mark.parametrize(
    ("abstract", "is_strong"),
    [
        ("TBD", True),
        ("This is a test.", True),
        ("待定", True),
        (LOREM, True),
        ("The abstract paragraph should be indented 1/2 inch on both margins of a page.", True),
        (f"{TITLE.lower()}.", False),
        ("We count moss.", False),
        ("", False),
    ],
)
def test_filler_in_place_of_an_abstract(abstract, is_strong):
    assert strengths(placeholder, [*PAPERS, Submission("x", TITLE, abstract)]) == {"x": is_strong}


def test_an_abstract_about_filler_is_no_filler():
    abstract = f"We test how lorem ipsum misleads classifiers. {invented.abstract(50)}"
    assert not strengths(placeholder, [*PAPERS, Submission("x", "Test", abstract)])


def test_a_pdf_decides_whether_there_is_content():
    papers = [
        paper._replace(pdf=paper.id, body=invented.text(1, 300, n))
        for n, paper in enumerate(PAPERS)
    ]
    papers[0] = papers[0]._replace(abstract="TBD")
    papers[1] = papers[1]._replace(abstract="TBD", body="Introduction")
    papers[2] = papers[2]._replace(body="Introduction")
    papers[3] = papers[3]._replace(abstract="", body=None)  # It could not be read.
    papers[4] = papers[4]._replace(abstract="")
    assert strengths(placeholder, papers) == {"0": False, "1": True, "2": False}


@pytest.mark.parametrize("abstract", ["", "A few key words", TITLE])
def test_a_conference_that_gave_no_abstracts_has_no_placeholders(abstract):
    others = [Submission(f"x{n}", TITLE, abstract) for n in range(60)]
    assert not strengths(placeholder, [*PAPERS, *others])


def test_a_paper_of_another_field_is_off_topic_unless_there_are_few_papers():
    stray = Submission("x", "", invented.text(90, 132, general=invented.terms(91)))
    assert strengths(off_topic, [*PAPERS, stray]) == {"x": False}
    assert not strengths(off_topic, [*PAPERS[:10], stray])


@pytest.mark.parametrize("check", [duplicate, off_topic, placeholder])
@pytest.mark.parametrize(
    "papers", [[], PAPERS[:1], [Submission(str(n), "", "") for n in range(40)]]
)
def test_there_is_nothing_to_say_of_no_text(check, papers):
    assert not strengths(check, papers)
