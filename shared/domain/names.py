"""Comparing people's names."""

import re
import unicodedata
from collections.abc import Iterable

_WORD = re.compile(r"[^\W\d_]+")


def fold(text: str) -> str:
    """Returns a text with its case and spacing evened out, for comparing."""
    return " ".join(text.casefold().split())


def name_key(name: str) -> str:
    """Returns a key that is equal for two spellings of a name: "Quill, Ada B." and "ada quill".

    An address is its own key. The key is empty for a name too short to tell anyone by, such as
    "A. Quill".
    """
    if "@" in name or name.startswith("~"):
        return name.lower()
    if not name.isascii():
        name = "".join(
            c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c)
        )
    words = [word for word in _WORD.findall(name.lower()) if len(word) > 1]
    return " ".join(sorted(words)) if len(words) > 1 or not "".join(words).isascii() else ""


def searchable(names: Iterable[str]) -> str:
    """Joins the keys of some names as "|one|other|", so that a search can match a whole key."""
    keys = "|".join(filter(None, map(name_key, names)))
    return f"|{keys}|" if keys else ""
