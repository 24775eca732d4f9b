"""Measures the text block, the type size and the leading of a paper's paragraphs."""

import re
import statistics
from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise
from typing import Any

from peerage.services.ingest.pdfs.inspecting.lines import Line, Text, box_around, commonest
from peerage.services.ingest.pdfs.inspection import Heading, Layout, PageLayout

_MOST_PAGES = 30
_FEWEST_LINES = 10  # of paragraphs, for a page to be measured
_FEWEST_HEADINGS = 3
_SIZE_TOLERANCE = 0.025  # pdfTeX stretches letters to fill a line, which changes their size.
_SAME_LENGTH = 0.03
_FULL_LINE = 0.85  # of the line length
_WORD_PROCESSOR = re.compile(r"Word|Writer|Office|Pages|Google Docs|WPS")


def measure(document: Any, text: Text, headings: Mapping[int, Heading], end: int) -> Layout | None:
    """Measures the lines before `end`. A scan, and a paper with too little prose, give None."""
    lines = [line for line in text.lines[:end] if line.page <= _MOST_PAGES and line.is_painted]
    prose = [line for line in lines if line.is_prose]
    if not prose:
        return None
    sheet = document[prose[len(prose) // 2].page - 1].cropbox
    in_body = [line for line in prose if _has_size(line, text.body_size)]
    on_the_right = sum(line.left > 0.47 * sheet.width for line in in_body)
    columns = 2 if on_the_right > 0.2 * len(in_body) else 1
    longest = sheet.width / columns
    pages = [
        measured
        for _, own in groupby(lines, lambda line: line.page)
        if (measured := _page_layout([n for n in own if n.right - n.left < longest], text))
    ]
    if not (pages := _without_tables(pages, text.body_size)):
        return None
    makers = " ".join(document.metadata.get(field) or "" for field in ("creator", "producer"))
    space = _heading_space(text, {index: h for index, h in headings.items() if index < end})
    is_from_word = bool(_WORD_PROCESSOR.search(makers))
    return Layout(round(sheet.width), round(sheet.height), columns, pages, space, is_from_word)


def _without_tables(pages: list[PageLayout], body_size: float) -> list[PageLayout]:
    """Drops the pages whose prose has both another size and another line length than the body."""
    in_body = [p for p in pages if abs(p.type_size / body_size - 1) <= _SIZE_TOLERANCE]
    if not in_body:
        return pages
    length = commonest([page.line_length for page in in_body], _SAME_LENGTH)
    return [p for p in pages if p in in_body or abs(p.line_length / length - 1) <= _SAME_LENGTH]


def _page_layout(lines: Sequence[Line], text: Text) -> PageLayout | None:
    pairs = [pair for pair in pairwise(lines) if _are_in_a_paragraph(*pair)]
    # Where the body's type is on the page, smaller type is that of captions, tables or footnotes.
    in_body = [pair for pair in pairs if _has_size(pair[0], text.body_size)]
    if len(in_body) >= _FEWEST_LINES:
        pairs = in_body
    elif len(pairs) < 2 * _FEWEST_LINES:
        return None
    lengths = sorted(above.right - above.left for above, _ in pairs)
    line_length = lengths[int(0.8 * len(lengths))]
    full = [pair for pair in pairs if pair[0].right - pair[0].left > _FULL_LINE * line_length]
    size = commonest([above.size for above, _ in full], _SIZE_TOLERANCE)
    steps = [below.baseline - above.baseline for above, below in full if _has_size(above, size)]
    members = [line for pair in pairs if _has_size(pair[0], size) for line in pair]
    if len(steps) < _FEWEST_LINES / 2:
        return None
    baselines = [line.baseline for line in members]
    measures = line_length, max(baselines) - min(baselines), size, commonest(steps, 0.01)
    return PageLayout._make((lines[0].page, *(round(m, 2) for m in measures), box_around(members)))


def _are_in_a_paragraph(above: Line, below: Line) -> bool:
    is_next = 0.7 * above.size < below.baseline - above.baseline < 2.5 * above.size
    is_aligned = abs(above.left - below.left) < 4 * above.size
    return is_next and is_aligned and _has_size(below, above.size) and above.is_prose


def _has_size(line: Line, size: float) -> bool:
    return abs(line.size - size) <= _SIZE_TOLERANCE * size


def _heading_space(text: Text, headings: Mapping[int, Heading]) -> float | None:
    """Returns the usual room that a numbered section's heading takes between two paragraphs."""
    spaces = []
    for index, heading in headings.items():
        if heading.style == "own_line" and heading.number.isdecimal() and index:
            around = text.lines[index - 1 : index + 2 : 2]
            is_between = len(around) == 2 and around[0].page == around[1].page
            if is_between and all(_has_size(line, text.body_size) for line in around):
                space = around[1].baseline - around[0].baseline
                spaces += [space] if space > 0 and around[1].is_prose else []
    return round(statistics.median(spaces), 1) if len(spaces) >= _FEWEST_HEADINGS else None
