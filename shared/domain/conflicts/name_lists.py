"""Splits a list of authors into names, where one item may hold several names."""

import re
from collections.abc import Sequence
from functools import lru_cache

from peerage.shared.domain.names import LONGEST, spelling_of, split_remarks, words_of
from peerage.shared.domain.spellings import without_latex

# Characters and words that may separate names, or are not part of a name.
_NOT_ONLY_A_NAME = re.compile(r"[,;|&/\n、\uff0c\uff1b(\[<\uff080-9\\{]| (?:and|AND|und) ")
_FAMILY_THEN_GIVEN = re.compile(r"[^\W\d]+, [^\W\d]+(?: [A-Z])?\.?")
_BETWEEN_PEOPLE = re.compile(r"[;|&/\n、\uff0c\uff1b]|\s(?:and|AND|und)\s")
_FOOTNOTE_MARKS = re.compile(r"(?<=[^\W\d])[0-9]+(?:,[0-9]+)*(?=\W*$|\s*[,;&*]|\s+and\s)")


def split_names(items: Sequence[str]) -> list[str]:
    """Returns the names in a list of authors. An address or a profile id stays as it is."""
    names: list[str] = []
    for item in items:
        if _NOT_ONLY_A_NAME.search(item) and not _is_one_inverted(item):
            names += _names_in(without_latex(item), len(items) == 1)
        elif len(item) <= LONGEST:
            names.append(item)
    return names


def _is_one_inverted(item: str) -> bool:
    return item.isascii() and _FAMILY_THEN_GIVEN.fullmatch(item) is not None


@lru_cache(maxsize=2**14)
def _names_in(item: str, is_whole_list: bool) -> tuple[str, ...]:
    if item.startswith("~") or ("@" in item and " " not in item):
        return (item,)
    plain = split_remarks(item)[0]
    is_byline = "," in plain or _BETWEEN_PEOPLE.search(plain)
    texts = _BETWEEN_PEOPLE.split(_FOOTNOTE_MARKS.sub("", plain) if is_byline else plain)
    names = [name for text in texts for name in _split_at_commas(text, is_whole_list)]
    return tuple(" ".join(name.split()) for name in names if 0 < len(name) <= LONGEST)


def _split_at_commas(text: str, is_whole_list: bool) -> list[str]:
    """Splits "Ada Quill, Ben Moss", but not "Quill, Ada"."""
    parts = [part.strip() for part in text.split(",")]
    if len(parts) > 1:
        parts = [part for part in parts if words_of(part)]  # A part with no words is a title.
    if len(parts) % 2:
        return parts
    inverted = [f"{one}, {other}" for one, other in zip(parts[::2], parts[1::2], strict=True)]
    # In a list that is already split into items, a single comma is inside a name.
    if (len(parts) == 2 and not is_whole_list) or not all(spelling_of(p).forms for p in parts):
        return inverted
    # "García López, Ana María" may be one person or two.
    return parts + inverted if len(parts) == 2 else parts
