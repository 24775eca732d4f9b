"""Matches a table's headings to the columns that a reader wants."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from peerage.shared.domain.fields import keyword

NUMBER = "#"

# Matches the spelling of a file, sheet or column that holds conflicts of interest.
CONFLICT_WORDS = "^(?!.*cleared).*(conflict|(?<![a-z])cois?(?![a-z]))"

_SYNONYMS = {"paper_id": "paper", "reviewer_id": "reviewer"}
_NOT_IN_A_KEY = re.compile(r"[^\w#]|_")
_POSITION = re.compile(r"column([0-9]{1,4})")
_AS_A_FORM_ASKS = re.compile("^(what_is_|please_[a-z]+_)?your_(current_|full_)?")
_LAST_RANK = 10**6
_LONGEST = 2000  # characters; CMT's headings are whole questions


def spelling(heading: str) -> str:
    """Writes a heading in lower case, with underscores between its words. "#" stays as it is."""
    bare = heading[:_LONGEST].strip().lstrip("\ufeff")
    return NUMBER if bare == "#" else str(keyword(bare.lstrip("#").strip(":*?")))


@lru_cache(maxsize=2**12)
def key_of(heading: str) -> str:
    """Returns a key that is equal for headings which differ in spaces, case or punctuation.

    A "#" counts unless it comes first: EasyChair's "member #" is not the member's name.
    """
    plain = _NOT_IN_A_KEY.sub("", unicodedata.normalize("NFKC", heading).casefold())
    return plain.lstrip(NUMBER) or plain


def by_position(index: int) -> str:
    """Returns what the user calls a column that has no heading."""
    return f"column {index + 1}"


def is_position(heading: str) -> bool:
    return bool(_POSITION.fullmatch(key_of(heading)))


@dataclass(frozen=True)
class Columns:
    """The columns that a reader wants from a table, and other headings that mean the same."""

    required: Sequence[str]
    optional: Sequence[str] = ()
    synonyms: Mapping[str, str] = field(default_factory=dict)
    others: bool = False  # Keep the other columns too, under their headings as they are.
    used: str = ".*"  # matches the other columns that the reader uses
    redundant: str = ""  # matches the other columns that are left unread without a notice
    # For a required column, the columns of which any one may stand in for it.
    fallbacks: Mapping[str, Sequence[str]] = field(default_factory=dict)
    mapped: Mapping[str, str] = field(default_factory=dict)  # the user's own synonyms, which win
    must_read: str = ""  # matches the headings that are a fault if left unread by accident
    patterns: Mapping[str, str] = field(default_factory=dict)  # synonyms, as regular expressions
    kind: str = ""  # the name of the table, if it is one of a conference folder's

    def with_mapping(self, mapping: Mapping[str, str]) -> "Columns":
        """Adds the user's `column` options that name one of these columns, or ignore a heading."""
        known = {key_of(name): name for name in ("", *self.required, *self.optional)}
        chosen = {key_of(spelling(old)): known.get(key_of(new)) for old, new in mapping.items()}
        return replace(self, mapped={old: new for old, new in chosen.items() if new is not None})

    @property
    def positions(self) -> dict[int, str]:
        """The columns that the user has named by their position, which counts from 0 here."""
        numbered = ((_POSITION.fullmatch(key), name) for key, name in self.mapped.items())
        return {int(number[1]) - 1: name for number, name in numbered if number and name}

    def with_positions(self, header: Sequence[str]) -> list[str]:
        """Fills in each empty heading whose column the user has named by its position."""
        named = self.positions
        return [
            by_position(at) if at in named and not cell.strip() else cell
            for at, cell in enumerate(header)
        ]

    def named_in(self, header: Sequence[str]) -> list[str | None]:
        """Returns the column that each header cell names, or None for a cell that names none."""
        spelled = [spelling(cell) for cell in header]
        meanings = self.meanings_of(spelled)
        return [meanings.get(heading) or None for heading in spelled]

    def meanings_of(self, spellings: Collection[str]) -> dict[str, str]:
        """Maps the headings that are recognised to columns, with one heading for each column."""
        candidates = defaultdict(list)
        for heading in spellings:
            plain = _AS_A_FORM_ASKS.sub("", heading)
            known = self._meanings.get(key_of(heading)) or self._meanings.get(key_of(plain), [])
            for rank, usual, name in known:
                candidates[rank, name].append((heading != usual, heading))
            for pattern, name in self.patterns.items():
                if re.fullmatch(pattern, heading):
                    candidates[_LAST_RANK, name].append((False, heading))
        meanings: dict[str, str] = {}
        for (_, name), alike in sorted(candidates.items()):
            if not name or name not in meanings.values():
                meanings.setdefault(min(alike)[1], name)
        return meanings

    @cached_property
    def _meanings(self) -> dict[str, list[tuple[int, str, str]]]:
        """By key, each heading that may be read: its rank, its usual spelling and its column."""
        known = {name: name for name in (*self.required, *self.optional)}
        meanings = defaultdict(list)
        in_order = [*self.mapped.items(), *known.items(), *{**_SYNONYMS, **self.synonyms}.items()]
        for rank, (heading, name) in enumerate(in_order):
            if not name or name in known:
                meanings[key_of(heading)].append((rank, heading, name))
        return meanings

    def missing_from(self, named: Collection[str | None]) -> list[str]:
        return [
            name
            for name in self.required
            if not any(each in named for each in (name, *self.fallbacks.get(name, ())))
        ]
