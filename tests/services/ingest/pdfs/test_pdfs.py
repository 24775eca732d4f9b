from contextlib import closing

import pymupdf
import pytest

from benchmarks.pdfs import agree
from peerage.services.ingest.pdfs.extraction import extract
from peerage.services.ingest.pdfs.sandbox import Sandbox
from peerage.shared.synthetic.typesetting import typeset
from tests.support.folders import read_csv, reference

GOOD = typeset("Synthetic moss", "We study moss.", ["Moss grows."] * 3)


def review_copy(gap):
    """Two columns that are drawn row by row, with line numbers and running heads."""
    letters, expected, number = "abcdefghijkl", [], 0
    with pymupdf.open() as document:
        for name in "wxyz":
            page = document.new_page()
            page.insert_text(
                (200, 40), f"Submitted to Synthetic Letters, page {page.number + 1}", fontsize=8
            )
            if not page.number:
                page.insert_text((120, 110), "A Synthetic Review Copy", fontsize=18)
            columns = [
                [f"{side} column of {name} has line {row} here" for row in letters]
                for side in ("left", "right")
            ]
            expected += columns[0] + columns[1]
            for row, lines in enumerate(zip(*columns, strict=True)):
                for side, (left, line) in enumerate(zip((70, 330), lines, strict=True)):
                    page.insert_text(
                        (left - gap, 150 + 12 * row),
                        f"{number + row + 12 * side + 100} ",
                        fontsize=7,
                    )
                    page.insert_text((left, 150 + 12 * row), line, fontsize=10)
            number += 24
        return document.tobytes(), " ".join(expected)


@pytest.mark.parametrize("gap", [14, 35])
def test_columns_are_read_in_order_without_numbers_or_heads(gap):
    data, body = review_copy(gap)
    assert extract(data) == ("A Synthetic Review Copy", "", body, 4, None, "")


def test_words_are_plain_and_references_are_left_out():
    with pymupdf.open() as document:
        page, font = document.new_page(), pymupdf.Font("tiro")
        writer = pymupdf.TextWriter(page.rect)
        lines = [
            "Abstract",
            "Moss classi\ufb01cation by optimi-",
            "zation is state-of-the-",
            "art.",
            "1 Introduction",
            "Moss grows.",
            "References",
            "[1] Cited.",
        ]
        writer.append((70, 90), "A Synthetic Title", font, 18)
        for row, line in enumerate(lines):
            writer.append((70, 130 + 12 * row), line, font, 10)
        writer.write_text(page)
        found = extract(document.tobytes())
    assert found.abstract == "Moss classification by optimization is state-of-the-art."
    assert found.body == "1 Introduction Moss grows."


def test_what_is_wrong_with_a_file_is_said():
    with pymupdf.open(stream=GOOD) as document, pymupdf.open() as scan:
        locked = document.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret")
        scan.new_page().insert_image(document[0].rect, pixmap=document[0].get_pixmap(dpi=20))
        files = {
            "encrypted": locked,
            "scan": scan.tobytes(),
            "cut short": GOOD[:-300],
            "not a PDF": b"moss",
        }
    assert [cause in extract(data).error for cause, data in files.items()] == [True] * 4


def test_a_file_that_takes_too_long_costs_only_itself(tmp_path):
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_text((70, 70), "x")
        document.update_stream(page.get_contents()[0], b"q Q\n" * 20_000_000)
        (tmp_path / "slow").write_bytes(document.tobytes(deflate=True))
    (tmp_path / "good").write_bytes(GOOD)
    with closing(Sandbox(0.7, 2**31)) as sandbox:
        assert "more than 0.7 seconds" in sandbox.extract(tmp_path / "slow").error
        assert sandbox.extract(tmp_path / "good").title == "Synthetic moss"


@pytest.fixture(scope="module")
def icml_2013():
    """Each paper's extraction, by its id."""
    files = (reference("icml2013") / "pdfs").glob("*.pdf")
    return {file.stem: extract(file.read_bytes()) for file in files}


@pytest.mark.parametrize(("field", "least"), [("title", 47), ("abstract", 46)])
def test_icml_2013s_titles_and_abstracts_are_those_published(icml_2013, field, least):
    rows = read_csv(reference("icml2013-published.csv"))
    assert sum(agree(getattr(icml_2013[row["id"]], field), row[field]) for row in rows) >= least


def test_no_icml_2013_abstract_holds_an_address(icml_2013):
    assert len(icml_2013) == 48
    assert [paper for paper, found in icml_2013.items() if "@" in found.abstract] == []
