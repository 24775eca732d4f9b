"""Joins a page's pieces into whole lines, and says how lines stand to each other."""

from collections.abc import Sequence
from typing import NamedTuple

from peerage.services.ingest.pdfs import wording
from peerage.services.ingest.pdfs.pages import Piece

_FORMULA = 4  # lines, by which the order of a formula's parts may step back up


class Lines(NamedTuple):
    whole: list[Piece]
    ends: list[int]  # for each line, the position after its last piece


def lines_of(pieces: Sequence[Piece]) -> Lines:
    """Returns the lines whose type is known. MuPDF splits one at a wide space or at a formula.

    The abstract's heading stays apart from the text beside it.
    """
    groups: list[list[Piece]] = []
    ends: list[int] = []
    heading = next((p for p in pieces if wording.ABSTRACT_HEADING.fullmatch(p.text)), None)
    for end, piece in enumerate(pieces, 1):
        if groups and groups[-1][-1] is not heading and _continues_the_line(piece, groups[-1][-1]):
            groups[-1].append(piece)
            ends[-1] = end
        elif piece.size:
            groups.append([piece])
            ends.append(end)
    return Lines([_joined(group) for group in groups], ends)


def _continues_the_line(piece: Piece, last: Piece) -> bool:
    level = last.top < (piece.top + piece.bottom) / 2 < last.bottom
    return (
        level and same_block(piece, last) and -last.size < piece.left - last.right < 2 * last.size
    )


def _joined(pieces: list[Piece]) -> Piece:
    if len(pieces) == 1:
        return pieces[0]
    return max(pieces, key=lambda piece: len(piece.text))._replace(
        left=pieces[0].left,
        right=pieces[-1].right,
        text=" ".join(piece.text for piece in pieces),
        largest=max(piece.largest for piece in pieces),
    )


def same_block(line: Piece, other: Piece) -> bool:
    return (line.page, line.block) == (other.page, other.block)


def same_column(line: Piece, earlier: Piece) -> bool:
    """Returns whether a line follows an earlier one without a turn to the next column or page."""
    return line.page == earlier.page and line.bottom > earlier.top - _FORMULA * earlier.size


def rest_of_block(lines: Sequence[Piece], start: int) -> Sequence[Piece]:
    """Returns the lines from `start` to the end of its block."""
    end = start + 1
    while end < len(lines) and same_block(lines[end], lines[start]):
        end += 1
    return lines[start:end]


def width(line: Piece) -> float:
    return line.right - line.left
