"""Refusing names that were decoded wrongly, because a garbled name hides a conflict of interest."""

import re

from peerage.shared.errors import ValidationReport, shown
from peerage.shared.records.kinds import Entry

# Letters of other code pages that are symbols in Windows-1252: Ł is £ there, and ł is ³.
_SYMBOL = "[¡-©¬¯±²³µ¶\xb8¹¼-¿×÷]"
_LETTER = r"[^\W\d_¹²³¼-¾]"
_INSIDE_A_WORD = re.compile(rf"{_SYMBOL}[a-zß-öø-ÿ]")
# Where the encoding is a guess, also a symbol that ends a word, or a word that is all accents.
_LIKELY_GARBLED = re.compile(rf"{_SYMBOL}{_LETTER}|{_LETTER}{_SYMBOL}|[À-ÿ]{{4}}")
_NAMES = "name", "author_names"


def check(entry: Entry, report: ValidationReport) -> None:
    """Reports a fault if a paper or a member, from a file, has a garbled name."""
    place, values = entry
    fields: tuple[str, ...]
    if place.file in report.guessed:
        pattern, fields = _LIKELY_GARBLED, (*_NAMES, "institution", "institutions", "collaborators")
        advice = "name the file's encoding with the `encoding` option, as in --encoding cp1250"
    else:
        pattern, fields = _INSIDE_A_WORD, _NAMES if place.file else ()
        advice = "correct it, or import the original file with its `encoding` (--encoding)"
    for field in fields:
        value = values.get(field) or []
        for name in [value] if isinstance(value, str) else value:
            if not name.isascii() and pattern.search(name):
                report.fault(place, field, f"{shown(name)} seems to be decoded wrongly: {advice}")
