"""Typesets synthetic papers, and runs a check on them."""

import importlib
import random
from dataclasses import dataclass
from datetime import date
from functools import cache

import pymupdf

from peerage.services.ingest.checks.submissions import Submissions
from peerage.services.ingest.pdfs.extraction import extract
from peerage.services.ingest.pdfs.inspecting import inspect
from peerage.services.ingest.pdfs.inspection import Inspection
from peerage.shared.api.settings.checks import CheckSettings
from peerage.shared.domain.people import Paper

TODAY = date(2026, 5, 1)
LETTER, A4 = (612, 792), (595, 842)

_WORDS = """moss grows on the north side of wet stones and we count its spores in each season so
that a graph of all plots shows how far water runs down from heath to fen""".split()
_FONT = pymupdf.Font("tiro")


@dataclass(frozen=True)
class Style:
    page: tuple[int, int] = LETTER
    left: float = 108
    width: float = 396
    top: float = 90
    height: float = 640
    size: float = 10
    leading: float = 12
    columns: int = 1
    has_line_numbers: bool = True


@cache
def _lines_of_prose(characters):
    """Returns lines of nearly one length, as a justified paragraph has."""
    rng, lines = random.Random(0), []
    while len(lines) < 8:
        line = ""
        while _FONT.text_length(line, 1) < 0.99 * characters:
            line = f"{line} {rng.choice(_WORDS)}".strip()
        if _FONT.text_length(line, 1) <= characters:
            lines.append(line)
    return lines


class Typesetter:
    """Sets lines one below the other, under a running head and over a page number."""

    def __init__(self, style=None, byline=("Anonymous authors",)):
        self.style = style or Style()
        self._pages, self._line_number = [], 0
        self.new_page()
        self.line("A Synthetic Study of Moss", size=17, font="tibo", above=8)
        for text in byline:
            self.line(text, above=4)
        self.heading("Abstract").prose(4).heading("1 Introduction")

    def new_page(self):
        self._pages.append([(108, 40, "Under review at the Heath Conference", 10, "tiro")])
        self._pages[-1].append((300, self.style.page[1] - 30, str(len(self._pages)), 10, "tiro"))
        self._column, self._y = 0, self.style.top
        return self

    def line(self, text, size=None, font="tiro", above=0, indent=0, lead=""):
        style = self.style
        self._y += above
        if self._y > style.top + style.height:
            self._column, self._y = self._column + 1, style.top
            if self._column == style.columns:
                self.new_page()
        x = style.left + indent + self._column * (style.width + 20)
        if style.has_line_numbers and not self._column:
            self._line_number += 1
            self._pages[-1].append((style.left - 30, self._y, f"{self._line_number:03}", 7, "helv"))
        if lead:
            self._pages[-1].append((x, self._y, lead, style.size, "tibo"))
            x += pymupdf.get_text_length(f"{lead} ", "tibo", style.size)
        self._pages[-1].append((x, self._y, text, size or style.size, font))
        self._y += style.leading
        return self

    def heading(self, text):
        return self.line(text, size=12, font="tibo", above=12)

    def paragraph(self, lead):
        return self.line("moss grows on the north side of wet stones", above=6, lead=lead)

    def prose(self, count):
        lines = _lines_of_prose(self.style.width / self.style.size)
        for number in range(count):
            self.line(lines[(number + len(self._pages)) % len(lines)])
        return self

    def fill(self, pages):
        """Adds prose until so many pages are full."""
        style = self.style
        while (len(self._pages), self._column) < (pages, style.columns - 1):
            self.prose(1)
        return self.prose(int((style.top + style.height - self._y) / style.leading) + 1)

    def references(self, *entries):
        self.heading("References")
        for entry in entries or [f"Ada Quill. Moss in plot {n}. Heath, 2020." for n in range(4)]:
            words = entry.split()
            for start in range(0, len(words), 9):
                text = " ".join(words[start : start + 9])
                self.line(text, indent=10 * bool(start), above=0 if start else 4)
        return self

    def pdf(self, edit=None):
        """Returns the PDF, after giving its document to `edit`."""
        with pymupdf.open() as document:
            for texts in self._pages:
                page = document.new_page(width=self.style.page[0], height=self.style.page[1])
                shape = page.new_shape()
                for x, y, text, size, font in texts:
                    shape.insert_text((x, y), text, fontsize=size, fontname=font)
                shape.commit()
            if edit:
                edit(document)
            return document.tobytes(no_new_id=True)


@cache
def paper(pages=3, **style):
    """Returns a paper whose main text fills so many pages, with the references after them."""
    setter = Typesetter(Style(**style)).prose(9).heading("2 Method").prose(9)
    return setter.heading("3 Conclusion").fill(pages).references().pdf()


@cache
def inspection_of(pdf):
    pages = []
    return Inspection.from_json(inspect(pdf, extract(pdf, pages), pages).to_json())


def record(name, **fields):
    blank = Paper(name, "", "", [], [], [], [], [], "", None, None)
    return blank._replace(**fields)


def submissions(pdfs, records=(), sources=None, **settings):
    """Takes PDFs by paper, or one PDF, which is paper 1's."""
    pdfs = pdfs if isinstance(pdfs, dict) else {"1": pdfs}
    papers = {name: record(name) for name in pdfs} | {each.id: each for each in records}
    inspections = {name: inspection_of(pdf) for name, pdf in pdfs.items()}
    return Submissions(papers, inspections, CheckSettings(**settings), TODAY, **sources or {})


def found(check, *arguments, **options):
    module = importlib.import_module(f"peerage.services.ingest.checks.{check}")
    return list(module.find(submissions(*arguments, **options)))
