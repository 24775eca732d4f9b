"""Addresses that cannot be any. They are kept as they were typed, but never in silence."""

import re

from peerage.shared.domain.addresses import is_address
from peerage.shared.errors import ValidationReport, shown
from peerage.shared.notices import PeopleNotice
from peerage.shared.records.kinds import Entry

_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\ufffd]")  # A zero byte has become the last by now.
_SPELLED_OUT = re.compile(r"\S\s*[ (\[]at[ )\]]\s*\S+(\.|\sdot\s)\w")


def check(entry: Entry, report: ValidationReport) -> None:
    """Refuses an address that has a control character, and notes one that is malformed.

    An author or an alias may also be a name or a platform's id, so only those that look like an
    attempt at an address are held to be one.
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
