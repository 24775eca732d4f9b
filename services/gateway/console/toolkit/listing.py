"""Searching, sorting and paging a table in Python, so that every database behaves alike."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from typing import Annotated, Any, TypeVar
from urllib.parse import urlencode

from anyascii import anyascii
from fastapi import Depends, Query, Request

from peerage.services.gateway.console.toolkit.rendering import own_query

Item = TypeVar("Item")

ROWS, MOST_ROWS = 50, 500

_DIGITS = re.compile("[0-9]+")


@dataclass
class Listing:
    """One page of a table, as the query string asks for it."""

    request: Request
    q: Annotated[str, Query(max_length=1000)] = ""
    sort: str = ""  # a column's name, with a minus before it for descending order
    page: int = 1
    size: Annotated[int, Query(ge=1, le=MOST_ROWS)] = ROWS

    def load(self, rows: Iterable[Any], sorts: Sequence[str], searched: Sequence[str] = ()) -> None:
        """Keeps the requested page, or the last page. The first of `sorts` is the default order."""
        self.sorts = [name.lstrip("-") for name in sorts]
        self.searched = bool(searched)
        if self.sort.removeprefix("-") not in self.sorts:
            self.sort = sorts[0]
        found = matching(rows, self.q, searched)
        self.total = len(found)
        self.page = max(min(self.page, -(-self.total // self.size)), 1)
        self.first = (self.page - 1) * self.size
        self.rows = _sorted(found, self.sort)[self.first : self.first + self.size]

    def link(self, **changes: object) -> str:
        """Returns this query string with some changes. It leads to page 1 unless one is named."""
        return "?" + urlencode({**own_query(self.request), "page": 1, **changes})


def plain_letters(text: str) -> str:
    """Returns a text without case and accents, as somebody would type it to find it."""
    return (text if text.isascii() else anyascii(text)).lower()


def matching(rows: Iterable[Item], words: str, columns: Sequence[str]) -> list[Item]:
    """Returns the rows that have each of the words somewhere in these columns."""
    if not words.split() or not columns:
        return list(rows)
    foreign = [word for word in words.split() if not (word.isascii() or _has_latin(word))]
    latin = plain_letters(" ".join(word for word in words.split() if word not in foreign)).split()

    def has_all(row: Any) -> bool:
        text = " ".join([getattr(row, column) or "" for column in columns])
        plain = plain_letters(text)
        return all(word in plain for word in latin) and all(
            _has_foreign(text, plain, word) for word in foreign
        )

    return [row for row in rows if has_all(row)]


def _has_latin(word: str) -> bool:
    return any("LATIN" in unicodedata.name(letter, "") for letter in word)


def _has_foreign(text: str, plain: str, word: str) -> bool:
    """Returns whether a text has a word of another script, or its whole transliteration.

    So "Иванов" finds Ivanov, but "Σ" does not find every S.
    """
    if not text.isascii() and _unaccented(word) in _unaccented(text):
        return True
    spelled = plain_letters(word)
    return len(spelled) > 1 and re.search(rf"\b{re.escape(spelled)}\b", plain) is not None


def _unaccented(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _sorted(rows: list[Any], sort: str) -> list[Any]:
    """Sorts rows by one column, with empty values last in either direction."""
    column = attrgetter(sort.removeprefix("-"))
    values: list[Any] = [_text_key(v) if isinstance(v, str) else v for v in map(column, rows)]
    filled = [at for at, value in enumerate(values) if value is not None]
    filled.sort(key=values.__getitem__, reverse=sort.startswith("-"))
    return [rows[at] for at in (*filled, *(at for at, v in enumerate(values) if v is None))]


@lru_cache(2**16)
def _text_key(text: str) -> str | None:
    """Returns a key that puts "adam" before "Zoë", and paper 2 before paper 10."""
    return _DIGITS.sub(lambda number: number[0].zfill(20), plain_letters(text[:100])) or None


ListingDep = Annotated[Listing, Depends()]
