"""Finds the lines that are headings, or that start with one."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Literal

from peerage.services.ingest.pdfs.inspecting.lines import PROSE_CHARACTERS, Line, Text
from peerage.services.ingest.pdfs.inspection import Heading

_MOST_HEADINGS = 400
_MOST_WORDS = 12
_MOST_RUN_IN_WORDS = 8
_MOST_PLAIN_WORDS = 5
_LEAST_SIZE = 0.85  # of the body's; smaller type belongs to figures, tables and footnotes
_LARGER = 1.08

_NUMBERED = re.compile(
    r"(?:((?:[0-9]{1,2}|[A-Z]|[IVX]{2,5})(?:\.[0-9]{1,2}){0,3})\.? )?([^\W\d_a-z].*)"
)
_CAPTION = re.compile(r"(?i)(?:figure|fig\.|table|algorithm|theorem|lemma|definition|proof)\b")
_PLAIN_LABEL = re.compile(r"([A-Z][A-Za-z]+(?: [A-Za-z]+){0,3})(?::|\.?—) ?\S")
_CAPITALS_LABEL = re.compile(r"([A-Z]{4,}(?: [A-Z]+){0,4})\.? [A-Z][a-z]")
_FORMULA = re.compile(r"[=<>+∈∑|]")

Style = Literal["own_line", "run_in", "plain"]


def find(text: Text) -> dict[int, Heading]:
    """Returns the headings by the index of their line."""
    found: dict[int, Heading] = {}
    start, previous_page = 0, 1
    for page, group in groupby(text.lines, lambda line: line.page):
        lines = list(group)
        for index, line in enumerate(lines):
            words, style = _heading_in(line, lines[index - 1] if index else None, text.body_size)
            parts = _NUMBERED.fullmatch(words)
            if not parts or _CAPTION.match(parts[2]) or _FORMULA.search(words):
                continue
            if sum(map(str.isalpha, parts[2])) < 3 or _is_in_a_row(line, lines, text.body_size):
                continue
            before = sum(_is_before(other, line) for other in lines[:index])
            place = page, line.box, before, page if before else previous_page
            name, size = parts[2].rstrip(".:— "), round(line.largest, 1)
            found[start + index] = Heading(name, parts[1] or "", style, size, *place)
        start, previous_page = start + len(lines), page
    if len(found) > _MOST_HEADINGS:
        kept = sorted(found, key=lambda index: found[index].style != "own_line")[:_MOST_HEADINGS]
        return {index: found[index] for index in sorted(kept)}
    return found


def _heading_in(line: Line, above: Line | None, body_size: float) -> tuple[str, Style]:
    """Returns the words with which a line may be a heading, or no words."""
    if line.largest < _LEAST_SIZE * body_size:
        return "", "plain"
    word_count = line.text.count(" ") + 1
    is_all_lead = line.lead == line.text
    is_apart = above is None or not 0 <= line.baseline - above.baseline < 1.35 * body_size
    if word_count <= _MOST_WORDS:
        is_large = line.size > _LARGER * body_size
        is_marked = is_all_lead or line.text.isupper()
        if is_large or (is_marked and is_apart and not line.text.endswith((".", ":", ","))):
            return line.text, "own_line"
    if not (is_apart or above is None or above.text.endswith((".", "?", "!", ")", "]"))):
        return "", "plain"
    is_closed = line.lead.endswith((".", ":")) or line.text[len(line.lead) :][:1] in ".:—"
    if line.lead and line.lead.count(" ") < _MOST_RUN_IN_WORDS and (line.is_bold or is_closed):
        return line.lead, "run_in"
    if label := _CAPITALS_LABEL.match(line.text) or _PLAIN_LABEL.match(line.text):
        return label[1], "plain"
    is_short = word_count <= _MOST_PLAIN_WORDS and not line.text.endswith((".", ","))
    return line.text if is_short else "", "plain"


def _is_in_a_row(line: Line, lines: Sequence[Line], body_size: float) -> bool:
    """Returns whether a short line has short lines beside it, as in a table or its contents."""
    if line.is_prose:
        return False
    beside = [o for o in lines if abs(o.baseline - line.baseline) < 1 and o is not line]
    if line.largest > _LARGER * body_size:  # A table's cells are seldom so large.
        return any(other.text.isdecimal() and other.left > line.right for other in beside)
    if not beside:
        return False
    middle = (min(o.left for o in lines) + max(o.right for o in lines)) / 2
    has_columns = sum(len(o.text) >= PROSE_CHARACTERS and o.left > middle for o in lines) > 3
    return any(
        not other.is_prose and (not has_columns or (other.left > middle) == (line.left > middle))
        for other in beside
    )


def _is_before(other: Line, line: Line) -> bool:
    """Returns whether a line with words is above another, or in the column to its left."""
    is_earlier = other.baseline < line.baseline - 1 or other.right < line.left
    return is_earlier and any(map(str.isalpha, other.text))
