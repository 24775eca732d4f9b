"""Finds the list of references, and splits it into entries."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from peerage.services.ingest.pdfs import citations
from peerage.services.ingest.pdfs.extraction import one_line
from peerage.services.ingest.pdfs.inspecting.lines import Line, Text, box_around, commonest
from peerage.services.ingest.pdfs.inspection import Heading, Reference

_MOST_REFERENCES = 500
_LONGEST_ENTRY = 3000  # characters that are parsed
_LONGEST_TEXT = 500  # characters that are kept
_MOST_UNDATED = 4  # entries in a row
_LEAST_INDENT = 3  # points
_OPENING_LINES = 25  # A list has years in its first lines, unlike a table of contents.

_HEADING = re.compile(
    r"(?i)(?:main)?references?(?:andnotes|cited)?|bibliography|(?:literature|works)cited"
)
_NEXT_PART = re.compile(r"(?i)appendi|supplement|checklist|contents")
_BRACKETED = re.compile(r"\[[^\]]{1,12}\] ?\S")
_NUMBERED = re.compile(r"([0-9]{1,3})\. ?\D")
_YEAR = re.compile(r"\b(?:19|20)[0-9]{2}")


class ReferenceList(NamedTuple):
    start: int  # the index of its heading's line; the number of lines if there is no list
    end: int
    references: list[Reference]


def find(text: Text, headings: Mapping[int, Heading]) -> ReferenceList:
    lines = text.lines
    named = [i for i, h in headings.items() if _HEADING.fullmatch(h.text.replace(" ", ""))]
    # A figure or a prompt may have the word too, but seldom as a heading on a line of its own.
    for start in sorted(named, key=lambda index: headings[index].style != "own_line"):
        opening = lines[start + 1 : start + 1 + _OPENING_LINES]
        if sum(bool(_YEAR.search(line.text)) for line in opening) < min(2, len(opening) / 4):
            continue
        later = (i for i, h in headings.items() if i > start and _ends_the_list(h, headings[start]))
        end = next(later, len(lines))
        entries = list(_entries(lines[start + 1 : end]))
        if (count := _count_before_prose(entries)) < len(entries):
            end = lines.index(entries[count][0], start)
        kept = entries[: min(count, _MOST_REFERENCES)]
        return ReferenceList(start, end, list(map(_reference, kept)))
    return ReferenceList(len(lines), len(lines), [])


def _ends_the_list(heading: Heading, own: Heading) -> bool:
    if heading.style != "own_line":
        return False
    is_as_large = heading.size > own.size - 0.3
    is_a_name = "," in heading.text or bool(_YEAR.search(heading.text))
    return bool(_NEXT_PART.match(heading.text)) or (is_as_large and not is_a_name)


def _count_before_prose(entries: Sequence[Sequence[Line]]) -> int:
    """Counts the entries before a run with no years, which is an appendix that has no heading."""
    undated = 0
    for index, entry in enumerate(entries):
        is_dated = any(_YEAR.search(line.text) or "http" in line.text for line in entry)
        undated = 0 if is_dated else undated + 1
        if undated == _MOST_UNDATED:
            return index + 1 - undated
    return len(entries)


def _entries(lines: Sequence[Line]) -> Iterator[list[Line]]:
    if not lines:
        return
    size = commonest([line.size for line in lines[: 4 * _OPENING_LINES]], 0.025)
    lines = [line for line in lines if abs(line.size - size) < 0.12 * size]
    entry: list[Line] = []
    for line, is_start in zip(lines, _starts(lines), strict=True):
        if is_start and entry:
            yield entry
            entry = []
        entry.append(line)
    if entry:
        yield entry


def _starts(lines: Sequence[Line]) -> list[bool]:
    """Says of each line whether it starts an entry: by its label, its indent or the gap above."""
    if lines and _BRACKETED.match(lines[0].text):
        return [bool(_BRACKETED.match(line.text)) for line in lines]
    if lines and _NUMBERED.match(lines[0].text):
        starts, expected = [], 1
        for line in lines:
            label = _NUMBERED.match(line.text)
            starts.append(bool(label and int(label[1]) == expected))
            expected += starts[-1]
        return starts
    return [is_start for column in _columns(lines) for is_start in _starts_in_column(column)]


def _columns(lines: Sequence[Line]) -> Iterator[list[Line]]:
    column: list[Line] = []
    for line in lines:
        if column and (line.page != column[-1].page or line.baseline < column[-1].baseline - 30):
            yield column
            column = []
        column.append(line)
    if column:
        yield column


def _starts_in_column(lines: Sequence[Line]) -> list[bool]:
    left = min(line.left for line in lines)
    if any(_LEAST_INDENT < line.left - left < 4 * line.size for line in lines):
        return [line.left - left < _LEAST_INDENT for line in lines]
    steps = [below.baseline - above.baseline for above, below in pairwise(lines)]
    leading = min((step for step in steps if step > lines[0].size / 2), default=0)
    right = max(line.right for line in lines)
    return [True] + [
        step > 1.15 * leading or (above.text.endswith(".") and above.right < right - 5 * above.size)
        for step, above in zip(steps, lines, strict=False)
    ]


def _reference(lines: Sequence[Line]) -> Reference:
    text = one_line([line.text for line in lines], "")[:_LONGEST_ENTRY]
    authors, title = citations.parse(text)
    first = lines[0]
    in_column = takewhile(lambda n: n.page == first.page and n.baseline > first.baseline - 9, lines)
    half = _LONGEST_TEXT // 2
    return Reference(
        text if len(text) <= _LONGEST_TEXT else f"{text[:half]} … {text[-half:]}",
        first.page,
        box_around(in_column),
        citations.title_key(title),
        citations.is_distinctive(title),
        citations.families_in(authors),
        citations.is_abridged(authors),
        citations.arxiv_id(text),
        citations.year(text),
    )
