"""Keys under which the spellings of one name, a person's or an institution's, find each other."""

import re
import unicodedata
from collections import defaultdict
from typing import Generic, NamedTuple, TypeVar

from anyascii import anyascii

Value = TypeVar("Value")

_VARIABLE_ENDING = re.compile(r"(?:i[iyj]|y)\b")  # Dmitry, Dmitrii and Dmitriy
_DIGRAPH = re.compile(r"(?<=[aou])e+|(?<=a)a+")  # Möller, Moeller and Moller


class Spelling(NamedTuple):
    """A name, as the keys of what it is and of what it may stand for."""

    exact: str  # Equal names have this equal. It is empty for one that cannot be sure of itself.
    forms: tuple[str, ...]  # what it is, however it was transliterated or arranged
    shortenings: tuple[str, ...] = ()  # the forms that it has when written more briefly
    initials: str = ""  # the middle initials of a person, which `exact` leaves out


class SpellingIndex(Generic[Value]):
    """Values by name. Two names that can merely be shortened alike do not find each other."""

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
        """Returns the values whose name is surely this one."""
        return self._by_exact.get(spelling.exact, [])

    def similar(self, spelling: Spelling) -> list[tuple[str, list[Value]]]:
        """Returns the values whose name may be this one, under each key that they share with it."""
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
    """Returns a word by each of its other spellings, from lines that have it first."""
    lines = [line.split() for line in text.strip().splitlines()]
    return {spelling: word for word, *spellings in lines for spelling in spellings}


def without_accents(text: str) -> str:
    """Drops the marks from letters. A letter of its own, such as ł or ø, stays."""
    if text.isascii():
        return text
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def transliterated(text: str) -> str:
    """Returns text in lower-case ASCII, evened out where transliterations differ."""
    plain = (text if text.isascii() else anyascii(text)).lower().replace("'", "")
    return _VARIABLE_ENDING.sub("i", _DIGRAPH.sub("", plain))
