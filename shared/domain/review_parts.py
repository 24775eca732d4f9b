"""The named parts of a review, of which authors get only those that the chair has marked.

A platform's form has fields for the authors and fields for the chairs alone. A review's one text
keeps them apart, each under a line with the field's name.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from peerage.shared.domain.answers import COLUMNS
from peerage.shared.domain.names import fold
from peerage.shared.domain.people import Member

TEXT = "text"  # the name of whatever stands under no field's name

_HEADING = re.compile(r"^== (.+) ==$", re.MULTILINE)


def joined(fields: Iterable[tuple[str, str]]) -> str:
    """Returns the text of a review whose form has these names and answers."""
    return "\n\n".join(f"== {' '.join(name.split())} ==\n{text}" for name, text in fields)


def parts_of(review: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Returns the name and the content of each answer and field that a review has filled in."""
    answers = {name: review[name] for name in (*COLUMNS, "confidence")} | review["answers"]
    given = [(name, f"{a:g}" if isinstance(a, float) else a) for name, a in answers.items()]
    unnamed, *rest = _HEADING.split(review["text"])
    fields = [(TEXT, unnamed), *zip(rest[::2], rest[1::2], strict=True)]
    return [
        (name, str(part).strip()) for name, part in (*given, *fields) if part and str(part).strip()
    ]


def for_authors(review: Mapping[str, Any], marked: Sequence[str]) -> str:
    """Returns the marked parts of a review, each after its name."""
    wanted = set(map(fold, marked))
    return "\n\n".join(
        part if name == TEXT else f"{_title(name)}:{chr(10) if len(part) > 60 else ' '}{part}"
        for name, part in parts_of(review)
        if fold(name) in wanted
    )


def _title(name: str) -> str:
    return name[0].upper() + name[1:].replace("_", " ")


def without_names(text: str, members: Sequence[Member]) -> str:
    """Removes these members' full names and addresses from a text, as a review may be signed."""
    spellings: list[str] = []
    for member in members:
        spellings += map(re.escape, member.addresses)
        if len(words := [re.escape(word) for word in member.name.replace(",", " ").split()]) > 1:
            orders = words, [words[0], words[-1]], [words[-1], words[0]]
            spellings += (r"[\s,]+".join(order) for order in orders)
    # Compiling a pattern for every paper is slow, and few reviews name anybody.
    clues = (c for m in members for c in (*m.addresses, *m.name.replace(",", " ").split()[-1:]))
    if not any(clue.casefold() in text.casefold() for clue in clues) or not spellings:
        return text
    return re.sub(
        rf"(?<!\w)(?:{'|'.join(spellings)})(?!\w)", "[removed]", text, flags=re.IGNORECASE
    )
