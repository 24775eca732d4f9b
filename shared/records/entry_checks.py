"""Checking the e-mail addresses and the names in an incoming paper or committee member."""

import re

from peerage.shared.domain.addresses import is_address
from peerage.shared.errors import ValidationReport, shown
from peerage.shared.notices import PeopleNotice
from peerage.shared.records.kinds import Entry

_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\ufffd]")  # Parsing turns a zero byte into U+FFFD.
_SPELLED_OUT = re.compile(r"\S\s*[ (\[]at[ )\]]\s*\S+(\.|\sdot\s)\w")

# Letters of other code pages that are symbols in Windows-1252: Ł is £ there, and ł is ³.
_SYMBOL = "[¡-©¬¯±²³µ¶\xb8¹¼-¿×÷]"
_LETTER = r"[^\W\d_¹²³¼-¾]"
_INSIDE_A_WORD = re.compile(rf"{_SYMBOL}[a-zß-öø-ÿ]")
# If the encoding was guessed, also suspect a symbol that ends a word, or four accented letters.
_LIKELY_GARBLED = re.compile(rf"{_SYMBOL}{_LETTER}|{_LETTER}{_SYMBOL}|[À-ÿ]{{4}}")
_NAMES = "name", "author_names"


def check_addresses(entry: Entry, report: ValidationReport) -> None:
    """Refuses an address with a control character. Keeps a malformed address, with a notice.

    An author or an alias may also be a name or a platform's id, so it is checked only if it looks
    like an attempt at an address.
    """
    email = [entry.values["email"]] if entry.values.get("email") else []
    given = {"email": email} | {name: entry.values.get(name, ()) for name in ("aliases", "authors")}
    for field, texts in given.items():
        for text in texts:
            if _CONTROL.search(text) and (field == "email" or "@" in text):
                report.fault(entry.place, field, f"got {shown(text)}: has a control character")
            elif not is_address(text) and (
                field == "email" or "@" in text or _SPELLED_OUT.search(text)
            ):
                report.note(
                    PeopleNotice.ADDRESS_MALFORMED(address=text, place=entry.place, field=field)
                )


def check_names(entry: Entry, report: ValidationReport) -> None:
    """Refuses a name that was decoded wrongly from a file, as it could hide a conflict."""
    place, values = entry
    fields: tuple[str, ...]
    if place.file in report.guessed:
        pattern, fields = _LIKELY_GARBLED, (*_NAMES, "institution", "institutions", "collaborators")
        advice = "name the file's encoding with the `encoding` option, as in --encoding cp1250"
    else:
        pattern, fields = _INSIDE_A_WORD, _NAMES if place.file else ()
        advice = "correct it, or import the original file and name its `encoding` (--encoding)"
    for field in fields:
        value = values.get(field) or []
        for name in [value] if isinstance(value, str) else value:
            if not name.isascii() and pattern.search(name):
                report.fault(place, field, f"{shown(name)} seems to be decoded wrongly: {advice}")
