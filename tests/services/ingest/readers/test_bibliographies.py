"""BibTeX, RIS and tables of publications, as reference managers and people write them."""

import pytest

from peerage.services.ingest.readers import bibliographies
from peerage.services.ingest.readers.encoding import FileContent
from peerage.shared.errors import ValidationReport
from tests.support.notices import messages, told

BOTH = ["Lund, Edda", "Berg, Hal"]
MOSS = ("Moss on Stone", "It grows. It dries.", 2025, BOTH)
FERNS = "@article{z, title={Ferns}}"
RIS = """\
TY  - JOUR
TI  - Moss on Stone
AU  - Lund, Edda
AU  - Berg, Hal
AB  - It grows. It dries.
PY  - 2025
ER  -
"""


def read(text):
    """Returns each publication's title, abstract, year and authors, and all that was reported."""
    report = ValidationReport()
    entries = bibliographies.read(FileContent("own", text.encode()), "r", report)
    fields = ("title", "abstract", "year", "authors")
    found = [tuple(entry.values[field] for field in fields) for entry in entries]
    flaws = told(report).get("bibliography_flaws", [])
    others = [] if flaws else messages(report)
    return found, [*map(str, report.faults), *flaws, *others]


def entry(before="", more="", **changes):
    fields = {
        "title": "{Moss on Stone}",
        "abstract": "{It grows. It dries.}",
        "author": "{Lund, Edda and Berg, Hal}",
        "year": "2025",
    }
    lines = [f"  {name} = {value}" for name, value in (fields | changes).items() if value]
    return f"{before}\n@article{{k,\n{more}" + ",\n".join(lines) + "\n}\n"


VALID_BIBTEX = {
    "a string defined twice": entry('@string{j = "Moss"}\n@string{j = "M."}', journal="j"),
    "the string as it then was": entry('@string{t="A"}\n@string{T="Moss on Stone"}', title="t")
    + '@string{t = "Later"}',
    "joined names": entry(
        '@string{me = "Lund, Edda"}\n@string{hb = {Berg, Hal}}', author='me # " and " # hb'
    ),
    "a string of strings": entry('@string{a = "Moss "}\n@string{b = a # "on"}', title="b#{ Stone}"),
    "AND": entry(author="{Lund, Edda AND\n Berg, Hal And Others}"),
    "a comment before a field": entry(more="  % checked\n"),
    "a field that is commented out": entry(more="  % title = {Old},\n"),
    "a comment after a value": entry(year="2025 % not 2024"),
    "an entry that is commented out": entry("% @article{old,\n%   title = {Old},\n% }"),
    "a year from the proceedings": entry("@proceedings{P, year=2025}", year="", crossref="{p}"),
    "a field given twice alike": entry(more="  title = {Moss on Stone},\n"),
    "oddities in fields that are not used": entry(month="jan", url="http://x.example/?a=b"),
    "two files joined": "% One\n\ufeff" + entry().lstrip(),
}


@pytest.mark.parametrize("text", VALID_BIBTEX.values(), ids=VALID_BIBTEX)
def test_valid_bibtex_is_read_whole(text):
    found, said = read(text)
    assert ([row for row in found if row[0]], said) == ([MOSS], [])


@pytest.mark.parametrize(
    ("value", "title"),
    [
        (r"{C\# and F# at x = 1}", "C# and F# at x = 1"),
        (r'"G{\"o}del and M\"obius"', "Gödel and Möbius"),
        ('{"Moss" and "Fern"}', '"Moss" and "Fern"'),
        (r"{\texttt{moss} for \LaTeX{} in \mbox{3D}}", "moss for LaTeX in 3D"),
        (r"{\emph{See} \href{http://x.example}{this}}", "See this"),
        (r"{R\&amp;D on Part~2}", "R&D on Part 2"),
    ],
)
def test_a_title_keeps_all_its_words(value, title):
    assert read(entry(title=value)) == ([(title, *MOSS[1:])], [])


def test_a_name_in_braces_is_one_name():
    found, _ = read(entry(author="{{Moss and Fern Society} and E.~Lund}"))
    assert found[0][3] == ["Moss and Fern Society", "E. Lund"]


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        ("@article{k,\n title={Spores}\n year={2024}}", "a comma is missing before 'year'"),
        ('@article{k, title="Spores" pages="1"}', "a comma is missing before 'pages'"),
        ("@article{k, volume=3 author={Lund}, title={Spores}}", "missing before 'author'"),
        ("@article{k, stray title={Spores}}", "'stray title' is not the name of a field"),
        ("@article{k, title={Spores},, year=2024}", "check its braces and commas"),
        ("@article{k, title={Spores}, \x1b[32myear=2024}", "is not the name of a field"),
        ("@article{k, title={Spores, year=2024", "check its braces"),
        ("@article{k title={Spores}, year=2024}", "check its braces"),
    ],
)
def test_a_broken_entry_is_reported_and_costs_only_itself(broken, message):
    found, (said,) = read(f"{FERNS}\n{broken}\n{entry()}")
    assert found == [("Ferns", "", None, []), MOSS]
    assert said.startswith("own, row 2: ")
    assert message in said


def test_an_entry_without_its_at_sign_is_a_comment_and_a_warning():
    report = ValidationReport()
    text = f"{FERNS}\narticle{{k, title={{Spores}}}}"
    entries = bibliographies.read(FileContent("own", text.encode()), "r", report)
    assert ([entry.values["title"] for entry in entries], report.faults) == (["Ferns"], [])
    assert "own, row 2: the title here is outside any entry" in messages(report)[0]


def test_an_entry_without_text_is_a_warning():
    assert read(entry(title="", abstract="")) == (
        [("", "", 2025, BOTH)],
        ["own, row 2: the entry has no title and no abstract"],
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (entry(author="me"), "'me' in the author is neither in braces nor defined"),
        (entry(more="author = {One, Syn},"), "more than one author"),
        (entry(title="{Moss on Stone}}"), "the abstract here is outside any entry"),
    ],
)
def test_an_entry_that_may_be_misread_is_kept_with_a_word(text, message):
    found, (said,) = read(text)
    assert found[0][0] == "Moss on Stone"
    assert message in said


VALID_RIS = {
    "wrapped": RIS.replace("on Stone", "on\n      Stone").replace("grows. ", "grows.\n"),
    "a wrapped name": RIS.replace("Berg, ", "Berg,\n  "),
    "names on lines without a tag": RIS.replace("AU  - Berg", "Berg"),
    "a tag for each paragraph": RIS.replace("grows. ", "grows.\nAB  - "),
    "an empty line in the abstract": RIS.replace("grows. ", "grows.\n\n"),
    "a publisher's header": f"Provider: Synthetic Press\nContent: text/plain\n\n{RIS}",
    "one space": RIS.replace("  -", " -"),
    "a word processor's dashes": RIS.replace("  -", "  –"),
    "indented": RIS.replace("\n", "\n  "),
    "a date": RIS.replace("PY  - 2025", "DA  - 2025/03/01/"),
    "notes and editors": RIS.replace("ER", "N2  - A note\nA2  - Ed, Itor\nKW  - a\nb\nER"),
    "BibTeX in a note": RIS.replace("ER", "N1  - Cite as\n@article{k, title={No}}\nER"),
}


@pytest.mark.parametrize("text", VALID_RIS.values(), ids=VALID_RIS)
def test_ris_is_read_whole(text):
    assert read(f"{text}\n{text}".replace("\n", "\r\n")) == ([MOSS, MOSS], [])


def test_a_wrapped_line_that_looks_like_a_tag_is_text():
    found, _ = read(RIS.replace("It dries.", "For\nAI - it dries."))
    assert found[0][1] == "It grows. For AI - it dries."


def test_a_record_without_its_first_or_last_tag_is_not_lost():
    unended = RIS.replace("ER  -\n", "")
    found, said = read(unended + RIS + RIS.replace("TY  - JOUR\n", "") + unended)
    assert found == [MOSS] * 4
    assert said == [
        f"own, row {row}: the record does not end with ER, and may be cut short" for row in (1, 20)
    ]


def test_a_tag_in_the_middle_of_a_line_is_a_warning():
    _, (said,) = read(RIS.replace("Hal\n", "Hal "))
    assert said.startswith("own, row 1: the tag AB is not at the start of its line")


def test_a_record_without_text_is_a_warning():
    found, said = read(f"TY  - JOUR\nstray\nPY  - 2020\nER  -\n{RIS}")
    assert found == [("", "", 2020, []), MOSS]
    assert said == ["own, row 1: the record has no title (TI) and no abstract (AB)"]


@pytest.mark.parametrize(
    "header",
    [
        "Title,Abstract Note,Publication Year,Author,Date,Publication Title",
        "Article Title,Abstract,Publication Year,Author Full Names,Authors,Source Title",
        "Document Title,Abstract,Year,Authors,Author Affiliations,Date",
    ],
    ids=["Zotero", "Web of Science", "IEEE Xplore"],
)
def test_a_table_is_read_under_its_exporters_headings(header):
    row = 'Moss on Stone,It grows. It dries.,2025,"Lund, Edda; Berg, Hal",1999,1998'
    assert read(f"{header}\n{row}\n") == ([MOSS], [])


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("Lund, Edda (123); Berg, Hal (456)", BOTH),
        ("Lund, Edda and Berg, Hal", BOTH),
        ("Lund E, Berg H", ["Lund E", "Berg H"]),
        ("Edda Lund, Hal Berg, Syn One", ["Edda Lund", "Hal Berg", "Syn One"]),
        ("van Berg, Hal B.", ["van Berg, Hal B."]),
        ("Edda Lund, Hal Berg", ["Edda Lund", "Hal Berg"]),
        ("", []),
    ],
)
def test_a_cell_of_authors_is_split_into_names(cell, names):
    assert read(f'Title,Authors\nMoss,"{cell}"\n') == ([("Moss", "", None, names)], [])


def test_a_column_that_may_be_the_abstract_is_not_dropped_in_silence():
    _, (said,) = read("Title,Abstract (English)\nMoss,It grows.\n")
    assert "'Abstract (English)'. To have one read as the abstract, name it 'abstract'" in said
