"""Comparing people's names."""

import re
import unicodedata
from collections.abc import Iterable

_WORD = re.compile(r"[^\W\d_]+")


def fold(text: str) -> str:
    return " ".join(text.casefold().split())


def name_key(name: str) -> str:
    """Equal for "Quill, Ada B." and "ada quill". An address is its own key.

    Empty for a name too short to tell anyone by, such as "A. Quill".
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
    keys = "|".join(filter(None, map(name_key, names)))
    return keys and f"|{keys}|"
