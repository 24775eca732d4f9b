"""The named parts of a review, of which authors get only those that the chair has marked.

A platform's form has fields for the authors and fields for the chairs alone. A review's one text
keeps them apart, each under a line with the field's name.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from peerage.shared.domain.answers import COLUMNS
from peerage.shared.domain.names import fold
from peerage.shared.domain.people import Member

TEXT = "text"  # the name of whatever stands under no field's name

# Whatever looks like a heading ends a part, or a typing mistake would send the next one with it.
_HEADING = re.compile(r"^[ \t]*={2,}[ \t]*([^=\s].*?)[ \t]*={2,}", re.MULTILINE)
_TITLES = r"(?:dr|prof|professor|mr|mrs|ms)\.?\s+"


def joined(fields: Iterable[tuple[str, str]]) -> str:
    """Returns the text of a review whose form has these names and answers."""
    # A reviewer's own heading must not pass for the start of a field.
    own = ((" ".join(name.split()), _HEADING.sub(r"= \1 =", text)) for name, text in fields)
    return "\n\n".join(f"== {name} ==\n{text}" for name, text in own)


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
    """Removes these members' addresses and names from a text, as a review may be signed.

    A part of a name goes only after a title or on a line of its own, as it may be a cited author's.
    """
    text = unicodedata.normalize("NFC", text)
    plain, spellings = _without_accents(text), list[str]()
    lowered = plain.lower()
    for member in members:
        spellings += (re.escape(each) for each in member.addresses if each.lower() in lowered)
        parts = _without_accents(
            unicodedata.normalize("NFC", member.name).replace(",", " ")
        ).split()
        # Compiling a pattern for every paper is slow, and few reviews name anybody.
        if any(part.lower() in lowered for part in (*parts[:1], *parts[-1:])):
            first, last = re.escape(parts[0]), re.escape(parts[-1])
            orders = map(re.escape, parts), (first, last), (last, first)
            spellings += (r"[\s,]+".join(order) for order in orders if len(parts) > 1)
            spellings += (
                f"{_TITLES}(?:{first}\\s+)?{last}",
                rf"^[-–— ]*(?:{first}|{last})\.?(?= *\r?$)",
            )
    if not spellings:
        return text
    pattern = rf"(?im)(?<!\w)(?:{'|'.join(spellings)})(?!\w)"
    for found in reversed(list(re.finditer(pattern, plain))):
        text = f"{text[: found.start()]}[removed]{text[found.end() :]}"
    return text


def _without_accents(text: str) -> str:
    """Returns a text with one plain letter for each of its own, so that positions stay the same."""
    return text if text.isascii() else "".join(unicodedata.normalize("NFD", c)[0] for c in text)
