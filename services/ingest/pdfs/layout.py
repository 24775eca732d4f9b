"""Joins a page's text boxes into whole lines, and compares the positions of lines."""

from collections.abc import Sequence
from typing import NamedTuple

from peerage.services.ingest.pdfs import wording
from peerage.services.ingest.pdfs.pages import TextBox

_FORMULA = 4  # The parts of a formula can step back up the page by this many lines.


class Lines(NamedTuple):
    whole: list[TextBox]
    ends: list[int]  # for each line, the position after its last text box


def lines_of(boxes: Sequence[TextBox]) -> Lines:
    """Joins the text boxes of known font size into lines.

    MuPDF splits a line at a wide space or a formula. The abstract's heading stays apart from the
    text beside it.
    """
    groups: list[list[TextBox]] = []
    ends: list[int] = []
    heading = next((p for p in boxes if wording.ABSTRACT_HEADING.fullmatch(p.text)), None)
    for end, box in enumerate(boxes, 1):
        if groups and groups[-1][-1] is not heading and _continues_the_line(box, groups[-1][-1]):
            groups[-1].append(box)
            ends[-1] = end
        elif box.size:
            groups.append([box])
            ends.append(end)
    return Lines([_joined(group) for group in groups], ends)


def _continues_the_line(box: TextBox, last: TextBox) -> bool:
    level = last.top < (box.top + box.bottom) / 2 < last.bottom
    return level and same_block(box, last) and -last.size < box.left - last.right < 2 * last.size


def _joined(boxes: list[TextBox]) -> TextBox:
    if len(boxes) == 1:
        return boxes[0]
    return max(boxes, key=lambda box: len(box.text))._replace(
        left=boxes[0].left,
        right=boxes[-1].right,
        text=" ".join(box.text for box in boxes),
        largest=max(box.largest for box in boxes),
    )


def same_block(line: TextBox, other: TextBox) -> bool:
    return (line.page, line.block) == (other.page, other.block)


def same_column(line: TextBox, earlier: TextBox) -> bool:
    """Returns whether a line follows an earlier line with no column or page break between."""
    return line.page == earlier.page and line.bottom > earlier.top - _FORMULA * earlier.size


def rest_of_block(lines: Sequence[TextBox], start: int) -> Sequence[TextBox]:
    """Returns the lines from `start` to the end of its block."""
    end = start + 1
    while end < len(lines) and same_block(lines[end], lines[start]):
        end += 1
    return lines[start:end]


def width(line: TextBox) -> float:
    return line.right - line.left
