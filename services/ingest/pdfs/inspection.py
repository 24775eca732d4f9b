"""An inspection: what the checks need to know of a submission's PDF.

It depends on no setting and no other paper. Pages are counted from 1, and lengths are in points
from the top left corner of the unrotated page. Raise `INSPECTOR_VERSION` when any of it changes.
"""

import base64
import json
import zlib
from functools import cache
from typing import Any, Literal, NamedTuple

from peerage.shared.domain.findings import Box


class Heading(NamedTuple):
    text: str  # without its number
    number: str  # such as "3", "3.1", "IV" or "A"
    # A heading has a line and a type of its own, or starts a paragraph. A plain one is a short line
    # or a label in the type of the text, which may be no heading.
    style: Literal["own_line", "run_in", "plain"]
    size: float
    page: int
    box: Box
    lines_before: int  # the lines of text before it on its page
    previous_page: int  # the page of the text before it
    starts_references: bool = False


class PageLayout(NamedTuple):
    """The measures of the paragraphs on one page."""

    page: int
    line_length: float
    height: float  # from the first baseline to the last
    type_size: float
    leading: float  # from one baseline to the next
    box: Box


class Layout(NamedTuple):
    page_width: float
    page_height: float
    columns: int
    pages: list[PageLayout]  # the pages before the references that have enough prose to measure
    heading_space: float | None  # from the line above a section's heading to the line below it
    is_from_word_processor: bool


class HiddenText(NamedTuple):
    """The text that is hidden in one way on one page."""

    how: Literal["pale", "invisible", "tiny", "small", "covered", "off_page"]
    text: str
    word_count: int  # in its lines of prose
    is_in_figure: bool
    page: int
    boxes: list[Box]


class Clue(NamedTuple):
    """Something outside the references that may tell who the authors are."""

    kind: Literal[
        "byline",  # the lines between the title and the abstract
        "address",
        "own_link",  # one that the paper offers as its own work
        "link",
        "thanks",
        "own_work",
        "metadata",
    ]
    text: str
    page: int | None = None
    box: Box | None = None


class Reference(NamedTuple):
    text: str
    page: int
    box: Box
    title_key: str  # empty if the title was not found, or is too short to identify a work
    is_distinctive: bool  # The title is so particular that two works will hardly share it.
    families: str  # the authors' family names, in lower case and with spaces between
    is_abridged: bool  # The authors end in "et al."
    arxiv_id: str
    year: int  # 0 if none was found


class Inspection(NamedTuple):
    page_count: int = 0
    problem: str | None = None  # what kept all or a part of the PDF from being inspected
    is_refused: bool = False  # The file itself is at fault, and none of its text could be read.
    pages_without_text: int = 0
    layout: Layout | None = None
    headings: tuple[Heading, ...] = ()
    hidden: tuple[HiddenText, ...] = ()
    clues: tuple[Clue, ...] = ()
    # The two large parts stay compressed, so that a whole conference's inspections fit in memory.
    packed_references: str = ""
    packed_names: str = ""

    @property
    def has_text(self) -> bool:
        return bool(self.packed_names)

    def references(self) -> list[Reference]:
        return list(map(Reference._make, _unpacked(self.packed_references)))

    def names_by_page(self) -> list[str]:
        """Returns each page's capitalised phrases outside the references, as `searchable` text."""
        return _unpacked(self.packed_names)

    def to_json(self) -> str:
        return json.dumps(self, separators=(",", ":"))

    @staticmethod
    def from_json(content: str) -> "Inspection":
        inspection: Inspection = _parser().validate_json(content)
        return inspection


def packed(items: list[Any]) -> str:
    return base64.b64encode(zlib.compress(json.dumps(items).encode())).decode()


def _unpacked(text: str) -> list[Any]:
    return json.loads(zlib.decompress(base64.b64decode(text))) if text else []


@cache
def _parser() -> Any:
    from pydantic import TypeAdapter  # The sandbox's process starts sooner without it.

    return TypeAdapter(Inspection)
