"""Turns MuPDF's spans into whole lines, without line numbers, page numbers and running heads.

The lines stay in the order in which they were drawn, which for TeX and Word is the reading order.
"""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, groupby, pairwise, takewhile
from typing import NamedTuple

from peerage.services.ingest.pdfs.pages import SeenPage
from peerage.services.ingest.pdfs.visibility import Span, is_unpainted
from peerage.shared.domain.findings import Box

PROSE_CHARACTERS = 30  # A line of a paragraph has at least this many.

_FEWEST_LINE_NUMBERS = 16
_HEAD_GAP = 1.4  # type sizes, at least, between the baselines of a running head and of the text
_WORD_GAP = 1.6  # type sizes; pieces of a line that are further apart are cells or columns
_NUMBER_GAP = 3.7  # type sizes, between a heading's number and its words
_ITALIC, _BOLD = 2, 16  # flags of PyMuPDF's spans
_BOLD_FONT = re.compile(r"(?i)bold|black|demi|-medi|cmbx|sfbx|cmb10|(?-i:TB$)|caps|csc|sfcc")
_LABEL = re.compile(r"\[?(?:[0-9]{1,3}|[A-Z]|[IVX]+)(?:\.[0-9]+)*[.\]]?")
_DIGITS = re.compile(r"[0-9]+")
_SURROGATE_OR_NULL = re.compile("[\0\ud800-\udfff]")


class Line(NamedTuple):
    text: str
    page: int
    left: float
    right: float
    baseline: float
    size: float  # of most of the line
    largest: float
    lead: str  # the bold words that it starts with, or else the italic ones
    is_bold: bool  # whether `lead` is bold
    is_painted: bool

    @property
    def box(self) -> Box:
        top, bottom = self.baseline - 0.85 * self.largest, self.baseline + 0.25 * self.largest
        return round(self.left), round(top), round(self.right), round(bottom)

    @property
    def is_prose(self) -> bool:
        text = self.text
        return len(text) >= PROSE_CHARACTERS and sum(map(str.islower, text)) > 0.55 * len(text)


class Text(NamedTuple):
    lines: list[Line]
    body_size: float


def of(pages: Sequence[SeenPage]) -> Text | None:
    """Returns a document's lines, or None if it has no upright text."""
    rows_by_page = [
        [line["spans"] for block in page.blocks for line in block["lines"] if line["dir"][0] > 0.99]
        for page in pages
    ]
    line_numbers = _line_numbers(rows_by_page)
    by_page = [_joined(_pieces(rows, line_numbers, n)) for n, rows in enumerate(rows_by_page, 1)]
    lines = list(_without_running_heads(by_page))
    # An appendix can be longer than the paper, and in another size.
    sizes = [line.size for line in lines if line.page <= 8 and len(line.text) >= PROSE_CHARACTERS]
    return Text(lines, commonest(sizes or [lines[0].size], 0.025)) if lines else None


def commonest(values: Sequence[float], tolerance: float) -> float:
    """Returns the median of the largest group of values that are within a share of one value."""
    counts = Counter(round(value, 1) for value in values)

    def support(centre: float) -> int:
        return sum(n for value, n in counts.items() if abs(value - centre) <= tolerance * centre)

    centre = max((value for value, _ in counts.most_common(20)), key=support)
    return statistics.median(v for v in values if abs(v - centre) <= tolerance * abs(centre) + 0.06)


def box_around(lines: Iterable[Line]) -> Box:
    lefts, tops, rights, bottoms = zip(*(line.box for line in lines), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def clean(text: str) -> str:
    """Returns a text with single spaces, and without the characters that cannot be stored."""
    return " ".join(_SURROGATE_OR_NULL.sub("", text).split())


def _pieces(rows: list[list[Span]], line_numbers: set[int], page: int) -> Iterator[Line]:
    """Yields MuPDF's lines, which end at every wide space."""
    for row in rows:
        spans = [span for span in row if id(span) not in line_numbers]
        if not (inked := [span for span in spans if span["text"].strip()]):
            continue
        main = max(inked, key=lambda span: len(span["text"]))
        last = inked[-1]
        trailing_space = 0.25 * last["size"] if last["text"].endswith(" ") else 0
        is_bold = _is_bold(inked[0])
        yield Line(
            clean("".join([span["text"] for span in spans])),
            page,
            inked[0]["bbox"][0],
            last["bbox"][2] - trailing_space,
            main["origin"][1],
            main["size"],
            max([span["size"] for span in inked]),
            _lead(spans, _is_bold if is_bold else _is_italic),
            is_bold,
            not is_unpainted(main),
        )


def _lead(spans: list[Span], is_marked: Callable[[Span], bool]) -> str:
    marked = takewhile(lambda span: is_marked(span) or span["text"].isspace(), spans)
    text = "".join([span["text"] for span in marked])
    return text and clean(text)


def _is_bold(span: Span) -> bool:
    return bool(span["flags"] & _BOLD or _is_bold_font(span["font"]))


@lru_cache(maxsize=1024)
def _is_bold_font(name: str) -> bool:
    return bool(_BOLD_FONT.search(name))


def _is_italic(span: Span) -> bool:
    return bool(span["flags"] & _ITALIC)


def _line_numbers(rows_by_page: Sequence[list[list[Span]]]) -> set[int]:
    """Returns the ids of the spans that count up the pages in a column, in ones or fives."""
    columns = defaultdict(list)
    for row in filter(None, chain.from_iterable(rows_by_page)):
        for span in row[:1] + row[1:][-1:]:
            digits = span["text"].strip()
            if digits.isdecimal() and len(digits) <= 5:
                columns["left", round(span["bbox"][0]), round(span["size"])].append(span)
                columns["right", round(span["bbox"][2]), round(span["size"])].append(span)
    found: set[int] = set()
    for spans in columns.values():
        numbers = [int(span["text"].strip()) for span in spans]
        steps = sum(later - earlier in (1, 5) for earlier, later in pairwise(numbers))
        # The numbers of sections count up too, but hardly so far, and have no leading zeros.
        fewest = 2 if spans[0]["text"].startswith("00") else _FEWEST_LINE_NUMBERS
        if steps >= max(fewest, 0.7 * len(spans)):
            found.update(map(id, spans))
    return found


def _joined(pieces: Iterable[Line]) -> list[Line]:
    lines: list[Line] = []
    for piece in pieces:
        if not piece.text:
            continue
        if not lines or not _continues(piece, lines[-1]):
            lines.append(piece)
            continue
        start = lines[-1]
        is_all_lead = start.lead == start.text and start.is_bold == piece.is_bold
        is_label = bool(_LABEL.fullmatch(start.text))
        goes_on = piece.lead and (is_all_lead or is_label)
        lines[-1] = max(start, piece, key=lambda line: len(line.text))._replace(
            text=f"{start.text} {piece.text}",
            left=start.left,
            right=piece.right,
            largest=max(start.largest, piece.largest),
            lead=f"{start.text} {piece.lead}" if goes_on else start.lead,
            is_bold=piece.is_bold if is_label else start.is_bold,
        )
    return lines


def _continues(piece: Line, start: Line) -> bool:
    if abs(piece.baseline - start.baseline) > 0.3 * piece.size:
        return False
    widest = _NUMBER_GAP if _LABEL.fullmatch(start.text) else _WORD_GAP
    return -piece.size < piece.left - start.right < widest * piece.largest


def _without_running_heads(pages: list[list[Line]]) -> Iterator[Line]:
    """Drops what recurs at one height in the outermost rows of the pages, but for its numbers."""
    outermost = [_outermost(lines) for lines in pages]
    seen = Counter(key for keys in outermost for key in set(keys.values()))
    often = max(2, min(len(pages) // 4, 4))
    for lines, keys in zip(pages, outermost, strict=True):
        yield from (line for line in lines if line not in keys or seen[keys[line]] < often)


def _outermost(lines: list[Line]) -> dict[Line, tuple[str, int]]:
    ordered = sorted(lines, key=lambda line: line.baseline)
    rows = [list(row) for _, row in groupby(ordered, lambda line: round(line.baseline / 2))]
    return {
        line: (_DIGITS.sub("", line.text).strip(), round(line.baseline / 2))
        for row in _set_apart(rows) + _set_apart(rows[::-1])
        for line in row
    }


def _set_apart(rows: list[list[Line]]) -> list[list[Line]]:
    """Returns the first row or two, if a gap parts them from the rest. A page number needs none."""
    for count in (2, 1):
        if len(rows) <= count:
            return rows
        last, following = rows[count - 1][0], rows[count][0]
        if abs(following.baseline - last.baseline) > _HEAD_GAP * last.size:
            return rows[:count]
    return [[line for line in rows[0] if line.text.isdecimal()]]
