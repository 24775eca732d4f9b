"""Abstracts on pages that are laid out as publishers' styles lay them out."""

import textwrap

import pymupdf
import pytest

from peerage.services.ingest.pdfs.extraction import extract

FIRST = (
    "Mosses dry out in summer and recover in autumn, but nobody has measured how long they can "
    "wait for the rain to come back to their stones."
)
SECOND = (
    "Our model predicts survival from the depth of cracks in granite, and we show that it beats "
    "three baselines on ten years of field data."
)
BOTH = f"{FIRST} {SECOND}"
BODY = "This sentence is body text, and does not belong to the abstract of the paper. " * 3
AUTHOR = ["Hal Berg", "Fern Institute, Oslo", "hal@fern.example"]
LEFT, RIGHT = 55, 310


class Paper:
    """Sets paragraphs one under another. Its letters are of one width, so lines end alike."""

    def __init__(self, title="Mosses under Drought"):
        self.document = pymupdf.open()
        self.page = self.document.new_page()
        self.page.insert_text((130, 90), title, fontsize=18)
        self.go(LEFT, 220)

    def go(self, left, top):
        self.left, self.top = left, top
        return self

    def turn(self):
        self.page = self.document.new_page()
        return self.go(LEFT, 120)

    def add(self, text, size=9, *, bold=False, gap=9, letters=42, leading=1.2):
        self.top += gap
        for line in textwrap.wrap(text, letters) if isinstance(text, str) else text:
            font = "cobo" if bold else "cour"
            self.page.insert_text((self.left, self.top), line, fontsize=size, fontname=font)
            self.top += leading * size
        return self

    def heading(self, text):
        return self.add(text, 12, bold=True)

    def small_capitals(self, before, capitals, size, *, bold=False):
        self.top += 12
        font = pymupdf.Font("cobo" if bold else "cour")
        writer = pymupdf.TextWriter(self.page.rect)
        writer.append((self.left, self.top), before, font, size)
        writer.append(writer.last_point, capitals, font, 0.8 * size)
        writer.write_text(self.page)
        self.top += 1.2 * size
        return self

    def body(self):
        return self.heading("Why mosses matter").add(BODY)

    def abstract(self):
        return extract(self.document.tobytes()).abstract


def headed():
    return Paper().heading("Abstract").add(FIRST)


def test_a_paragraph_that_starts_in_small_capitals_is_no_footnote():
    paper = Paper().add(f"Abstract: {FIRST}", bold=True)
    paper.small_capitals("We propose ", "MOSSWAITPREDICTOR.", 9, bold=True)
    paper.add(SECOND, bold=True, gap=0).add("Index Terms: moss", bold=True).body()
    assert paper.abstract() == f"{FIRST} We propose MOSSWAITPREDICTOR. {SECOND}"


def test_a_heading_in_small_capitals_ends_the_abstract():
    assert headed().small_capitals("W", "HY MOSSES MATTER", 11.5).add(BODY).abstract() == FIRST


@pytest.mark.parametrize("style", [{"size": 12, "bold": True}, {"bold": True}, {}])
def test_a_heading_ends_an_abstract_that_lacks_its_full_stop(style):
    paper = Paper().heading("Abstract").add(FIRST[:-1])
    assert paper.add("WHY MOSSES MATTER", gap=16, **style).add(BODY).abstract() == FIRST[:-1]


@pytest.mark.parametrize(
    "paragraph",
    [
        "Introduction of new species is rare.",
        "Keyword spotting is easy.",
        "MSCOCO and PACS are hard.",
        "Copyright law is no help.",
        "We thank the Fern Institute.",
    ],
)
def test_a_paragraph_that_starts_like_a_label_is_kept(paragraph):
    paper = headed().add(paragraph).add(SECOND).body()
    assert paper.abstract() == f"{FIRST} {paragraph} {SECOND}"


def test_a_numbered_list_is_not_the_first_section():
    paper = headed().add("1. Depth matters most").add("2. Shade matters least.")
    paper.add("1. Why mosses matter").add(BODY)
    assert paper.abstract() == f"{FIRST} 1. Depth matters most 2. Shade matters least."


@pytest.mark.parametrize("bold", ["Results", "Shade is the smallest of all the effects."])
def test_bold_text_inside_an_abstract_is_no_heading(bold):
    paper = headed().add(bold, bold=True).add(SECOND, gap=0).body()
    assert paper.abstract() == f"{FIRST} {bold} {SECOND}"


def test_an_address_at_the_top_of_the_next_column_is_left_out():
    paper = headed().go(LEFT, 720).add("Proceedings of the Moss Society", 8)
    paper.go(RIGHT + 90, 150).add("hal@fern.example").go(RIGHT, 220).body()
    assert paper.abstract() == FIRST


def test_an_abstract_runs_around_footnotes_authors_and_figures_into_the_next_column():
    paper = Paper().go(LEFT, 600).heading("Abstract").add(FIRST).add(SECOND[:52])
    paper.add("*Edda Lund is with the Moss Society,").add("and her work was paid for by a grant.")
    paper.go(RIGHT + 60, 130).add(AUTHOR, 12).go(RIGHT, 600).add("Figure 1: A stone with moss.")
    assert paper.add(SECOND[53:]).body().abstract() == BOTH


def test_a_footnote_hides_no_heading_in_the_next_column():
    paper = Paper().go(LEFT, 600).heading("Abstract").add(FIRST).add("*Both did the same.", 7)
    paper.go(RIGHT, 600).add(SECOND).body().turn().add(BODY)
    assert paper.abstract() == BOTH


def test_a_heading_beside_its_text_is_left_out_whatever_the_first_word():
    paper = Paper().add("Abstract", bold=True).go(LEFT + 58, 220).add(FIRST.lower(), letters=70)
    assert paper.body().abstract() == FIRST.lower()


def test_an_abstract_runs_on_to_the_next_page_only_from_the_foot_of_the_first():
    full = Paper().go(LEFT, 640).heading("Abstract").add(FIRST)
    assert full.turn().add(SECOND).body().abstract() == BOTH
    assert headed().turn().add(BODY).abstract() == FIRST


@pytest.mark.parametrize("gap", [0, 9])
@pytest.mark.parametrize("address", ["Contact: Hal Berg", "Hal Berg, hal@fern.example"])
def test_an_address_right_under_the_abstract_is_left_out(address, gap):
    assert headed().add(address, gap=gap).body().abstract() == FIRST


def test_a_line_that_juts_into_the_gutter_keeps_the_columns_apart():
    link = "See https://moss.example/code/and/data/of/it/"
    paper = headed().add(SECOND).add([link + "xyz"], gap=0).body()
    paper.go(RIGHT, 220).add(BODY * 2)
    assert paper.abstract() == f"{BOTH} {link}xyz"


@pytest.mark.parametrize("leading", [1.2, 2], ids=["single", "double"])
@pytest.mark.parametrize("after", ["CCS Concepts: Botany", "WHY MOSSES MATTER"])
def test_an_abstract_without_a_heading_is_whole_and_has_no_authors(after, leading):
    paper = Paper().add(["Edda van der Lund and Hal Berg", "1 Moss Labs, Bergen", *AUTHOR[1:]])
    for paragraph in (FIRST, SECOND):
        paper.add(paragraph, letters=80, leading=leading)
    assert paper.add(after).add(BODY, letters=80).abstract() == BOTH


def test_an_abstract_without_a_heading_may_start_with_many_capitals():
    names = "Large Language Models (LLMs), Graph Neural Networks (GNNs) and Gaussian Fields"
    rest = "are tried on moss, which dries out in summer and recovers in the autumn rains."
    paper = Paper().add(AUTHOR).add([names, rest], gap=20).add(SECOND, letters=78).body()
    assert paper.abstract() == f"{names} {rest} {SECOND}"


def test_the_word_abstract_in_the_title_or_the_text_is_no_heading():
    opening = f"Abstract interpretation is hard. {FIRST}"
    paper = Paper("Abstract Mosses").add(AUTHOR).add(opening, gap=20)
    paper.heading("1 Introduction").add(BODY).add(f"Summary. {BODY}")
    assert paper.abstract() == opening


def test_a_paper_without_an_abstract_is_given_none():
    assert Paper().add(AUTHOR).heading("1 Introduction").add(BODY).abstract() == ""
