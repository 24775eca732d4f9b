"""Parsing references, and the references that are impossible or contradicted."""

import pytest

from peerage.services.ingest.checks.known_works import Work
from peerage.services.ingest.pdfs import citations
from tests.services.ingest.checks.papers import Typesetter, found, inspection_of

TITLE = "Counting the spores of moss on wet stones"
KEY = citations.title_key(TITLE)
RIGHT = f"Ada Quill, Cy Moss, and Jan van Dijk. {TITLE}. In Proc. Heath, 2020."
WRONG = f"Tam Oakes and Mei Lin. {TITLE}. In Proc. Heath, 2020."


def citing(*entries, own=0):
    other = f"Eli Fern. The ferns of plot {own} in the north. Heath, 2019."
    return Typesetter().prose(5).references(other, *entries).pdf()


@pytest.mark.parametrize(
    "entry",
    [
        RIGHT,
        f"Ada B. Quill, Cy Moss, and Jan van Dijk. 2020. {TITLE}. In Heath. 1–9.",
        f"[7] A. B. Quill, C. Moss, and J. van Dijk, “{TITLE},” in Proc. Heath, 2020, pp. 1–9.",
        f"7. Quill, A.B., Moss, C., van Dijk, J.: {TITLE}. In: Heath. pp. 1–9 (2020)",
        f"Quill, A. B., Moss, C., & van Dijk, J. (2020a). {TITLE}. Heath, 3(2), 1–9.",
        f"Quill, Ada, Moss, Cy, and van Dijk, Jan K. {TITLE}. In Heath, 2020.",
        f"Quill AB, Moss C, van Dijk J. {TITLE}. Heath. 2020;3:1–9.",
        f"Ada Quill, Cy Moss, Jan van Dijk, et al. {TITLE}, 2020.",
    ],
)
def test_the_common_styles_are_parsed(entry):
    authors, title = citations.parse(entry)
    assert citations.families_in(authors) == "quill moss dijk"
    assert (citations.title_key(title), citations.year(entry)) == (KEY, 2020)


@pytest.mark.parametrize("label", ["", "[{}] ", "{}. "])
def test_a_list_is_split_across_pages_and_ends_at_the_appendix(label):
    entries = [label.format(number) + RIGHT for number in range(1, 31)]
    setter = Typesetter().prose(5).references(*entries).heading("A Proofs").prose(9)
    assert [reference.text for reference in inspection_of(setter.pdf()).references()] == entries


@pytest.mark.parametrize(
    ("authors", "ending", "strengths"),
    [
        ("Ada Quill", "arXiv:2413.04321, 2024.", [True]),
        ("Ada Quill", "arXiv:2611.04321, 2026.", [True]),
        ("Ada Quill", "arXiv preprint arXiv:2401.XXXXX, 2024.", [True]),
        ("Ada Quill", "arXiv:2401.4321, 2024.", [False]),
        ("Ada Quill", "Heath, 2041.", [True]),
        ("John Doe and Jane Smith", "Heath, 2020.", [True]),
        ("Ada Quill", "arXiv:1412.6980, 2014.", []),
        ("Ada Quill", "Heath, pp. 2041, 2027.", []),
        ("Anonymous", "Under review, 2026.", []),
    ],
)
def test_an_impossible_reference_needs_no_other_source(authors, ending, strengths):
    findings = found("reference", citing(f"{authors}. {TITLE}. {ending}"))
    assert [finding.is_strong for finding in findings] == strengths


def among_others(entry, witnesses):
    return {"odd": citing(entry)} | {str(n): citing(RIGHT, own=n + 1) for n in range(witnesses)}


def test_other_submissions_contradict_the_authors_and_are_not_quoted():
    [weak], [strong] = (found("reference", among_others(WRONG, count)) for count in (2, 3))
    assert (weak.is_strong, strong.is_strong, strong.paper) == (False, True, "odd")
    assert (strong.text, strong.other_text, strong.grounds) == (WRONG, "", weak.grounds)
    assert "Quill" not in strong.evidence


@pytest.mark.parametrize(
    "authors", ["A. Quill et al", "Quill, A., Moß, C., and Dijk, J", "Moss Team"]
)
def test_another_spelling_of_the_authors_is_no_finding(authors):
    assert found("reference", among_others(f"{authors}. {TITLE}. Heath, 2020.", 3)) == []


def test_an_arxiv_id_that_others_give_to_another_work_is_weak():
    preprint = "arXiv:2001.04321, 2020."
    pdfs = {str(n): citing(f"Ada Quill and Cy Moss. {TITLE}. {preprint}", own=n) for n in range(2)}
    pdfs["odd"] = citing(f"Tam Oakes and Mei Lin. Sedge roots in deep peat. {preprint}")
    assert [(f.paper, f.is_strong) for f in found("reference", pdfs)] == [("odd", False)]


@pytest.mark.parametrize("source", ["archives", "dblp"])
def test_a_bibliography_tells_which_of_two_submissions_is_wrong(source):
    sources = {source: {KEY: [Work("quill moss dijk", "the right entry")]}}
    [finding] = found("reference", among_others(WRONG, 1), sources=sources)
    assert (finding.paper, finding.is_strong) == ("odd", True)
    assert finding.other_text == "the right entry"


def test_references_that_dblp_lacks_are_one_weak_finding():
    entries = [RIGHT.replace("stones", f"stones {number}") for number in range(5)]
    [finding] = found("reference", citing(*entries), sources={"dblp": {}})
    assert (finding.is_strong, finding.text) == (False, "\n\n".join(entries))
