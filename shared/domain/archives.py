"""Merging publications into a person's archive without creating duplicates."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from peerage.shared.domain.names import fold, spelling_of

Row = dict[str, Any]
Texts = Mapping[str, tuple[str, str]]  # the title and abstract in each PDF

_WORD = re.compile(r"\w+")
_NOT_IN_WORDS = bytes(code for code in range(128) if not _WORD.match(chr(code)))
_BLANK: Row = {
    "id": None,
    "title": "",
    "abstract": "",
    "year": None,
    "authors": [],
    "excluded": False,
    "pdf": None,
}
_SHARED_WORDS = 0.7  # Abstracts that share more than this part of their words are alike.
_SHORTEST_TITLE = 3  # A title of fewer words cannot identify a PDF as a known publication.


def text_key(title: str, abstract: str) -> str:
    """Returns a hash of a title and an abstract that ignores case and spacing."""
    words = f"{_normalised(title)} \0 {_normalised(abstract)}".strip(" ")
    return hashlib.sha256(words.encode()).hexdigest()[:32]


def _normalised(text: str) -> str:
    """Normalises a text's case, Unicode form and spacing."""
    text = unicodedata.normalize("NFKC", text).casefold()
    has_only_single_spaces = text.isprintable() and "  " not in text
    return text.strip() if has_only_single_spaces else " ".join(text.split())


def publication_key(given: Mapping[str, Any]) -> str:
    """Returns a new publication's key: the hash of its PDF, or else of its text."""
    pdf: str = given.get("pdf", "")
    return pdf[:32] or text_key(given.get("title", ""), given.get("abstract", ""))


def across_copies(one: Mapping[str, Any], other: Mapping[str, Any]) -> Row:
    """Returns the latest year and all the authors of two copies of a publication.

    A preprint and its journal version, or two editorials, each show a collaboration.
    """
    years = [copy["year"] for copy in (one, other) if copy.get("year") is not None]
    authors = list(one.get("authors") or ())
    known = set(map(_author_key, authors))
    authors += [name for name in other.get("authors") or () if _author_key(name) not in known]
    return ({"year": max(years)} if years else {}) | ({"authors": authors} if authors else {})


def _author_key(name: str) -> str:
    return spelling_of(name).exact or fold(name)


class Archive:
    """One person's publications, into which new publications are merged.

    Two publications are duplicates if their titles match, unless their abstracts clearly differ.
    """

    def __init__(self, person: str, stored: Iterable[Row], texts: Texts) -> None:
        self._person = person
        self._texts = texts
        self._rows: dict[str, Row] = {}
        self._by_title: defaultdict[str, list[str]] = defaultdict(list)
        self._by_pdf: dict[str, str] = {}
        self._added: set[str] = set()  # the keys of the rows that `add` has returned
        for row in stored:
            self._store(row)

    def add(self, key: str, given: Row) -> Row:
        """Adds a publication under its `publication_key`. Returns its row, or a duplicate's.

        A duplicate fills that row's blanks, and adds its authors and a later year. But one that is
        imported again under its own key replaces the stored ones, so that they can be corrected.
        """
        values = {field: value for field, value in given.items() if field in _BLANK}
        if key in self._rows:
            filled = {f: v for f, v in values.items() if v or f == "excluded"}
            row = self._rows[key] | filled
            if key in self._added:
                row |= across_copies(row, self._rows[key])
        elif duplicate := self._find_duplicate(new := _BLANK | values):
            row = duplicate | {
                field: value for field, value in values.items() if not duplicate[field]
            }
            row |= across_copies(duplicate, values)
        else:
            row = new
            row.update(person_id=self._person, key=key)
        text = row["title"], row["abstract"]
        is_given = not row["pdf"] and text == (values.get("title", ""), values.get("abstract", ""))
        row["document"] = key if is_given else text_key(*text)
        self._added.add(row["key"])
        return self._store(row)

    def edit(self, key: str, given: Row) -> Row:
        """Sets fields of a stored publication, which keeps its key, and returns its row.

        A title or abstract that was read from the PDF and comes back unchanged is not stored, so
        that it still follows the PDF.
        """
        stored = self._rows[key]
        shown = dict(zip(("title", "abstract"), self._text(stored), strict=True))
        values = {field: value for field, value in given.items() if field in _BLANK}
        row = stored | {f: v for f, v in values.items() if f not in shown or v != shown[f]}
        row["document"] = text_key(row["title"], row["abstract"])
        return self._store(row)

    def _store(self, row: Row) -> Row:
        """Stores a row, indexes it by its title and its PDF, and returns it."""
        if row["key"] not in self._rows:
            self._by_title[_title_key(self._text(row)[0])].append(row["key"])
        if row["pdf"]:
            self._by_pdf[row["pdf"]] = row["key"]
        self._rows[row["key"]] = row
        return row

    def _find_duplicate(self, row: Row) -> Row | None:
        """Returns the stored publication that has the same PDF, or the same title and topic."""
        if row["pdf"] in self._by_pdf:
            return self._rows[self._by_pdf[row["pdf"]]]
        title, abstract = self._text(row)
        keys = (title_key := _title_key(title)) and self._by_title.get(title_key)
        if not keys or (row["pdf"] and len(title.split()) < _SHORTEST_TITLE):
            return None
        same_title = (self._rows[key] for key in keys)
        return next((other for other in same_title if _alike(abstract, self._text(other)[1])), None)

    def _text(self, row: Row) -> tuple[str, str]:
        """Returns a row's title and abstract, taking either from the PDF where it is blank."""
        title, abstract = self._texts.get(row["pdf"], ("", ""))
        return row["title"] or title, row["abstract"] or abstract


def _title_key(title: str) -> str:
    if title.isascii():  # Five times as fast as the pattern.
        return title.lower().encode().translate(None, _NOT_IN_WORDS).decode()
    return "".join(_WORD.findall(title.casefold()))


def _alike(one: str, other: str) -> bool:
    """Returns whether two abstracts share most words. An empty abstract matches any other."""
    words, other_words = (set(_WORD.findall(text.casefold())) for text in (one, other))
    if not words or not other_words:
        return True
    return len(words & other_words) > _SHARED_WORDS * len(words | other_words)
