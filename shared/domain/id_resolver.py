"""The ids of a conference's papers, or of its reviewers."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

from peerage.shared.errors import Place, ValidationReport, shown

WHOLE_NUMBER = re.compile(r"([0-9]+)\.0+")
_USABLE = re.compile(r"[^\0-\x1f\x7f]{1,250}")
_RULE = "an id is required, of up to 250 characters on one line"
_SUGGESTIONS = 20  # Each one searches every id.


class IdResolver:
    """Finds the paper or the reviewer that an id in a record stands for.

    Until some id is declared, any id that a record mentions is added. After that none may be.
    """

    def __init__(
        self, noun: str, stored: Iterable[tuple[str, bool]], report: ValidationReport
    ) -> None:
        self._noun = noun
        self._report = report
        self._spellings: dict[str, str | None] = {}  # None where two ids share a spelling
        self._numbers: dict[str, str | None] = {}  # the same, without leading zeros
        self._suggestions_left = _SUGGESTIONS
        self.closed = False
        self.lenient = False
        self.ids: set[str] = set()
        self.mentioned: list[str] = []
        for name, declared in stored:
            self._add(name, declared=declared)

    @classmethod
    def of(cls, ids: Iterable[str]) -> "IdResolver":
        """Returns a resolver of these ids, for `spelling_of`."""
        return cls("record", ((name, True) for name in ids), ValidationReport())

    def spelling_of(self, name: str) -> str:
        """Returns the id that a name is another spelling of, or else the name.

        A number stands for the one id that differs from it only by leading zeros, as a spreadsheet
        drops those.
        """
        if name in self.ids:
            return name
        loose = _loose_spelling(name)
        return self._spellings.get(loose) or self._numbers.get(_without_zeros(loose)) or name

    def keep_only(self, ids: Iterable[str]) -> None:
        """Forgets all other ids, and takes no new ones."""
        self.ids, self._spellings, self._numbers, self.closed = set(), {}, {}, True
        for name in ids:
            self._add(name, declared=True)

    def declare(self, name: str) -> None:
        """Adds an id from the list of papers or reviewers, which closes it to mere mentions."""
        self._add(name, declared=True)

    def knows(self, name: str) -> bool:
        """Says whether a name is an id, or another spelling of exactly one."""
        return name in self.ids or bool(self._spellings.get(_loose_spelling(name)))

    def resolve(self, name: str, place: Place, field: str | None) -> str | None:
        """Returns the id that `name` stands for.

        If there is none, it reports that and returns None. It is reported as a fault, or as a
        warning if the resolver is lenient.
        """
        if name in self.ids:
            return name
        if not self.closed:
            if not _USABLE.fullmatch(name):
                self._report.fault(place, field, f"got {shown(name)}: {_RULE}")
                return None
            self._add(name, declared=False)
            self.mentioned.append(name)
            return name
        if known := self._spellings.get(_loose_spelling(name)):
            return known
        if self.lenient:
            self._report.skip(place.file, "row", f"the {self._noun} is not in the conference")
            return None
        message = f"{shown(name)} is not the id of any {self._noun} in the list of {self._noun}s"
        self._report.fault(place, field, message + self._suggestion(name))
        return None

    def _add(self, name: str, *, declared: bool) -> None:
        self.closed |= declared
        if name not in self.ids:
            self.ids.add(name)
            spelling = _loose_spelling(name)
            self._spellings[spelling] = None if spelling in self._spellings else name
            if spelling.isdecimal():
                number = _without_zeros(spelling)
                self._numbers[number] = None if number in self._numbers else name

    def _suggestion(self, name: str) -> str:
        self._suggestions_left -= 1
        if self._suggestions_left < 0 or name.isdigit():
            return ""
        close = difflib.get_close_matches(name, self.ids, n=1, cutoff=0.8)
        return f"; did you mean {shown(close[0])}?" if close else ""


def _without_zeros(name: str) -> str:
    return name[:-1].lstrip("0") + name[-1:]


def _loose_spelling(name: str) -> str:
    """Returns an id without what spreadsheets and file systems change.

    That is its case, the encoding of its accents, and a final .0.
    """
    whole = WHOLE_NUMBER.fullmatch(name)
    return whole[1] if whole else unicodedata.normalize("NFC", name).casefold()
