"""Drafts as files, for a chair who sends them with a mail program of their own."""

import re
from collections.abc import Iterator, Sequence

from peerage.shared.api.letters import Letter
from peerage.shared.files.spreadsheets import csv_chunks
from peerage.shared.runtime import mail

_UNSAFE = re.compile(r"[^a-z0-9@_+.-]|^\.")


def table(letters: Sequence[Letter]) -> Iterator[bytes]:
    """Yields letters.csv, with a row for each recipient."""
    rows = (
        (each.email, each.name, each.subject, each.body, list(each.facts), name)
        for name, each in _by_file_name(letters).items()
    )
    return csv_chunks(("email", "name", "subject", "body", "papers", "file"), rows)


def messages(letters: Sequence[Letter], sender: str) -> Iterator[tuple[str, list[bytes]]]:
    """Yields the name and the content of each letter's .eml file."""
    return ((name, [mail.message(each, sender)]) for name, each in _by_file_name(letters).items())


def _by_file_name(letters: Sequence[Letter]) -> dict[str, Letter]:
    named: dict[str, Letter] = {}
    for number, letter in enumerate(letters, 1):
        stem = f"letters/{_UNSAFE.sub('_', letter.email)[:150]}"
        named[f"{stem}-{number}.eml" if f"{stem}.eml" in named else f"{stem}.eml"] = letter
    return named
