"""Marks the parts of a text that a finding is about."""

import re
from collections.abc import Sequence
from itertools import groupby

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|\w+")  # Each ideograph counts as a word.
_RUN = 5  # Two texts share a passage if this many words in a row are the same.


def marked(text: str, other: str, phrases: Sequence[str]) -> list[tuple[str, bool]]:
    """Splits a text into parts, each with whether it is one of `phrases` or is in `other` too."""
    is_marked = [False] * len(text)
    spans = [match.span() for match in _WORD.finditer(text)]
    in_other = set(_runs(other))
    shared = [
        (spans[at][0], spans[at + _RUN - 1][1])
        for at, run in enumerate(_runs(text))
        if run in in_other
    ]
    quoted = [
        match.span()
        for phrase in filter(str.strip, phrases)
        for match in re.finditer(r"\s+".join(map(re.escape, phrase.split())), text, re.IGNORECASE)
    ]
    for start, end in (*shared, *quoted):
        is_marked[start:end] = [True] * (end - start)
    parts = groupby(zip(text, is_marked, strict=True), key=lambda letter: letter[1])
    return [("".join(letter for letter, _ in letters), mark) for mark, letters in parts]


def _runs(text: str) -> list[tuple[str, ...]]:
    words = [word.casefold() for word in _WORD.findall(text)]
    return [tuple(words[at : at + _RUN]) for at in range(len(words) - _RUN + 1)]
