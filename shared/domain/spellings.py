"""The keys under which different spellings of a person's or an institution's name match."""

import logging
import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from anyascii import anyascii

Value = TypeVar("Value")

_VARIABLE_ENDING = re.compile(r"(?:i[iyj]|y)\b")  # Dmitry, Dmitrii and Dmitriy
# Möller, Moeller and Moller. But Xue is not Xu.
_DIGRAPH = re.compile(r"(?<=[aou])(?<![xy]u)e+|(?<=a)a+")
# An accent, as in \"u and \c{c}, or a letter of its own, as in \ss and \o.
_LATEX_LETTER = re.compile(
    r"\\(?:[\"'`^~=.] ?|[cvuHrkdb](?: |(?=\{)))(?:\{\\?[A-Za-z]\}|\\[ij]\b ?|[A-Za-z])"
    r"|\\(?:ss|ae|AE|oe|OE|aa|AA|dj|DJ|[oOlLij])(?![A-Za-z])(?:\{\}| (?=[a-z]))?"
)

logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)  # It would log people's names.


class Spelling(NamedTuple):
    """A name's keys: for an exact match, for its variants, and for its abbreviations."""

    # Equal for certainly equal names. Empty if the name is too vague for a certain match.
    exact: str
    forms: tuple[str, ...]  # the name, normalised for transliteration and word order
    shortenings: tuple[str, ...] = ()  # the forms of its abbreviations
    initials: str = ""  # the middle initials of a person, which `exact` leaves out


class SpellingIndex(Generic[Value]):
    """An index of values by name. Two names do not match just by sharing an abbreviation."""

    def __init__(self) -> None:
        self._by_exact: defaultdict[str, list[Value]] = defaultdict(list)
        self._by_form: defaultdict[str, list[Value]] = defaultdict(list)
        self._by_shortening: defaultdict[str, list[Value]] = defaultdict(list)

    def add(self, spelling: Spelling, value: Value) -> None:
        if spelling.exact:
            self._by_exact[spelling.exact].append(value)
        for form in spelling.forms:
            self._by_form[form].append(value)
        for shortening in spelling.shortenings:
            self._by_shortening[shortening].append(value)

    def same(self, spelling: Spelling) -> list[Value]:
        """Returns the values whose name matches this one exactly."""
        return self._by_exact.get(spelling.exact, [])

    def similar(self, spelling: Spelling) -> list[tuple[str, list[Value]]]:
        """Returns the values whose name may be this one, grouped by the key that they share."""
        shared = []
        for form in spelling.forms:
            if form in self._by_form:
                shared.append((form, self._by_form[form]))
            if form in self._by_shortening:
                shared.append((form, self._by_shortening[form]))
        for shortening in spelling.shortenings:
            if shortening in self._by_form:
                shared.append((shortening, self._by_form[shortening]))
        return shared


def variants_table(text: str) -> dict[str, str]:
    """Maps each variant to its standard word, from lines that start with the standard word."""
    lines = [line.split() for line in text.strip().splitlines()]
    return {spelling: word for word, *spellings in lines for spelling in spellings}


def without_latex(text: str) -> str:
    """Returns a name with LaTeX's accents as letters, and without its braces."""
    if "\\" not in text and "{" not in text:
        return text
    plain = _LATEX_LETTER.sub(lambda command: _letter(command[0]), text).replace("\\&", "&")
    return plain.replace("{", "").replace("}", "")


@lru_cache(maxsize=2**10)
def _letter(command: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    with suppress(Exception):  # pylatexenc fails in many ways on broken LaTeX, which is kept.
        return unicodedata.normalize("NFC", LatexNodes2Text().latex_to_text(command).strip())
    return command


def without_accents(text: str) -> str:
    """Drops the accents from letters. A distinct letter, such as ł or ø, stays."""
    if text.isascii():
        return text
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def transliterated(text: str) -> str:
    """Returns text in lower-case ASCII, normalised where transliterations differ."""
    plain = (text if text.isascii() else anyascii(text)).lower().replace("'", "")
    return _VARIABLE_ENDING.sub("i", _DIGRAPH.sub("", plain))
