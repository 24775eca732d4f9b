"""Matching the paper and reviewer ids in incoming records to a conference's known ids."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping

from peerage.shared.errors import Place, ValidationReport, listed, shown

WHOLE_NUMBER = re.compile(r"([0-9]+)\.0+")
_USABLE = re.compile(r"[^\0-\x1f\x7f]{1,250}")
_RULE = "an id is required, of up to 250 characters on one line"
_SUGGESTIONS = 20  # how many faults get a "did you mean", as each searches every id


class IdResolver:
    """Finds the paper or the reviewer that an id in a record stands for.

    While no list of papers or reviewers has been declared, any id that a record mentions is added.
    Once a list is declared, the resolver is `closed` and refuses unknown ids.
    """

    def __init__(
        self, noun: str, stored: Iterable[tuple[str, bool]], report: ValidationReport
    ) -> None:
        self._noun = noun
        self._report = report
        self._spellings: dict[str, str | None] = {}  # None where two ids share a spelling
        self._numbers: dict[str, str | None] = {}  # the same, without leading zeros
        self._suggestions_left = _SUGGESTIONS
        # Returns the ids of the members who have a name or an address, each with a text that
        # means that member alone.
        self.bearers: Callable[[str], Mapping[str, str]] = lambda _: {}
        # Returns the id of somebody who is admitted without being added, such as a prospect.
        self.guest: Callable[[str], str | None] = lambda _: None
        self.closed = False
        self.lenient = False
        self.ids: set[str] = set()
        self.mentioned: list[str] = []
        for name, declared in stored:
            self._add(name, declared=declared)

    @classmethod
    def of(cls, ids: Iterable[str]) -> "IdResolver":
        """Returns a closed resolver over these ids, for callers that only need `spelling_of`."""
        return cls("record", ((name, True) for name in ids), ValidationReport())

    def spelling_of(self, name: str) -> str:
        """Returns the known id that `name` is a variant spelling of, or else `name` itself.

        Spreadsheets drop leading zeros, so a number also matches an id that differs only by leading
        zeros, if there is just one such id.
        """
        if name in self.ids:
            return name
        loose = _loose_spelling(name)
        return self._spellings.get(loose) or self._numbers.get(_without_zeros(loose)) or name

    def keep_only(self, ids: Iterable[str]) -> None:
        """Forgets every id but these, and closes the resolver to unknown ids."""
        self.ids, self._spellings, self._numbers, self.closed = set(), {}, {}, True
        for name in ids:
            self._add(name, declared=True)

    def declare(self, name: str) -> None:
        """Adds an id from the list of papers or reviewers, and closes the resolver."""
        self._add(name, declared=True)

    def knows(self, name: str) -> bool:
        """Returns whether a name is a known id, or a variant spelling of exactly one known id."""
        return name in self.ids or bool(self._meant_by(name))

    def admit(self, name: str) -> str | None:
        """Returns the id that `name` stands for, or None. An open resolver adds a new id."""
        if " " in name and len(self.bearers(name)) > 1:  # It may be the id of one namesake.
            return None
        if name in self.ids:
            return name
        if guest := self.guest(name):
            return guest
        if self.closed:
            return self._meant_by(name)
        if not _USABLE.fullmatch(name):
            return None
        self._add(name, declared=False)
        self.mentioned.append(name)
        return name

    def resolve(self, name: str, place: Place, field: str | None) -> str | None:
        """Returns the id that `name` stands for, or reports it as unknown and returns None.

        An unknown id is a fault, or only a skipped row if the resolver is `lenient`.
        """
        if known := self.admit(name):
            return known
        if len(several := self.bearers(name)) > 1:
            choices = listed(map(shown, several.values()))
            self._report.fault(
                place, field, f"{shown(name)} may be several: write one of {choices}"
            )
            return None
        if not self.closed:
            self._report.fault(place, field, f"got {shown(name)}: {_RULE}")
            return None
        if self.lenient:
            self._report.skip(place.file, "row", f"the {self._noun} is not in the conference")
            return None
        message = f"{shown(name)} is not the id of any {self._noun} in the list of {self._noun}s"
        self._report.fault(place, field, message + self._suggestion(name))
        return None

    def _meant_by(self, name: str) -> str | None:
        if known := self._spellings.get(_loose_spelling(name)):
            return known
        return next(iter(bearers)) if len(bearers := self.bearers(name)) == 1 else None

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
        if (padded := self.spelling_of(name)) != name:
            return f"; did you mean {shown(padded)}? A spreadsheet drops leading zeros"
        if self._suggestions_left < 0 or name.isdigit():
            return ""
        close = difflib.get_close_matches(name, self.ids, n=1, cutoff=0.8)
        return f"; did you mean {shown(close[0])}?" if close else ""


def _without_zeros(name: str) -> str:
    return name[:-1].lstrip("0") + name[-1:]


def _loose_spelling(name: str) -> str:
    """Normalises what spreadsheets and file systems change in an id: case, accents, a final .0.

    Accents are kept, in one Unicode form. A number may be typed in full-width digits.
    """
    name = unicodedata.normalize("NFKC", name) if name.isdecimal() else name
    whole = WHOLE_NUMBER.fullmatch(name)
    return whole[1] if whole else unicodedata.normalize("NFC", name).casefold()
