"""Guesses from the letters of a domain which institutions' names it may stand for.

A domain's label is its first part, such as "uni-oxlip". It is mostly made of a name's initials, or
of a distinctive word with something short before or after it.
"""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache

from rapidfuzz.distance import Prefix

from peerage.shared.domain.institutions.words import (
    QUALIFIERS,
    Words,
    loose_generic_words,
    loose_word,
)

# Countries' endings that are sold to anybody, and those that are not the country's code.
_NO_COUNTRY = frozenset("ai cc co eu fm gg io ly me ml sh so su to tv".split())
_COUNTRY_OF_ENDING = {"uk": "GB", "cat": "ES", "eus": "ES", "gal": "ES", "gov": "US", "mil": "US"}
_COMMERCIAL = frozenset("com co ai io".split())
# What stands before a name's distinctive word: "university" in some form, or a few initials.
_PREFIXES = [
    re.compile(prefix)
    for prefix in (
        "universi(?:ty|te|teit|dad|tat)(?:of)?|univ|uof|poli|the|get",
        "uni|u",
        "[tfhcm]u|u[a-z]|th|hs|fh|i?i[ts]|nit",
    )
]
# Parts of a label that need stand for no word of the name.
_FILLING = re.compile(r"universi(?:ty|te|teit|dad|tat)|univ|uni|the|get|of|hq|inc|corp|labs?|ai|u")
_STEM = 4  # letters
_UNIVERSITY = loose_word("university")
_LONGEST_LABEL = 40  # letters
_MOST_WORDS = 7


class Fit(IntEnum):
    NONE = 0
    WEAK = 1  # initials, or shortened words
    STRONG = 2  # a distinctive word in full


def country_of(domain: str) -> str:
    """Returns the code of the country that a domain's ending shows, if it shows one."""
    *_, second, ending = f".{domain}".split(".")
    is_national = len(ending) == 2 and (ending not in _NO_COUNTRY or second == "edu")
    return _COUNTRY_OF_ENDING.get(ending, ending.upper() if is_national else "")


def is_academic(domain: str) -> bool:
    return not {"edu", "ac"}.isdisjoint(domain.split(".")[1:])


def is_commercial(domain: str) -> bool:
    return not _COMMERCIAL.isdisjoint(domain.split(".")[1:2]) and not is_academic(domain)


@lru_cache(maxsize=2**14)
def label_of(domain: str) -> str:
    """Returns a domain's first part as names are compared: "univyew" for univ-yew2.fr."""
    first = domain.partition(".")[0]
    parts = (first.rstrip("0123456789") if first.startswith(("uni", "u-")) else first).split("-")
    label = "".join(loose_word(part) if len(part) > 2 else part for part in parts)
    return label.replace(" ", "")[:_LONGEST_LABEL]


def forms_of(domain: str) -> tuple[str, ...]:
    """Returns the short names that a domain may be: its label, and "yew" for uni-yew.de."""
    label = label_of(domain)
    town = re.fullmatch(r"(?:uni|univ|u)-([a-z]{3})\..*", domain)  # too short to have a stem
    return (label, *(town.groups() if town else ())) if len(label) > 1 else ()


def stems_of_domain(domain: str) -> set[str]:
    """Returns the starts of the words that a domain's label may be built around."""
    label = label_of(domain)
    cores = {label, *(label[found.end() :] for p in _PREFIXES if (found := p.match(label)))}
    cores.update(map(loose_word, domain.partition(".")[0].split("-")[1:]))
    stems = {core[:_STEM] for core in cores if len(core) >= _STEM} - {"univ"}
    if shortened := re.fullmatch(r"(?:uni|u)([a-z]{2,3})", label):  # as in "unibo" and "udel"
        stems.add(f"u {shortened[1][:2]}")
    return stems


@lru_cache(maxsize=2**15)
def stems_of_name(wording: str) -> tuple[str, ...]:
    """Returns the starts of a name's first distinctive word, and of its town."""
    words = wording.split()
    own = [word for word in words if word not in loose_generic_words()]
    if not own or not all(map(str.isalpha, words)):
        return ()
    stems = [word[:_STEM] for word in ("".join(own), _anchor(words)) if len(word) >= _STEM]
    if len(words) == 2 and words[0] == _UNIVERSITY:
        stems.append(f"u {own[0][:2]}")
    return tuple(dict.fromkeys(stems))


@lru_cache(maxsize=2**15)
def fit(label: str, wording: str) -> Fit:
    """Returns how well a label can be put together from the starts of a name's words."""
    words = tuple(wording.split())
    own = [word for word in words if word not in loose_generic_words()]
    best = Fit.NONE
    is_plain = own and len(set(words)) == len(words) <= _MOST_WORDS  # or the search may explode
    for used in _pieces(label, words) if is_plain else ():
        rest = {word for word in words if word not in used}
        # "Yew Normal University" and "Yew State University" are not at yew.edu.
        if _UNIVERSITY in words and not QUALIFIERS.isdisjoint(rest):
            continue
        if any(used.get(word) == len(word) > 2 for word in (own[0], _anchor(words))):
            if _UNIVERSITY not in words or not (rest - {_UNIVERSITY}) & loose_generic_words():
                return Fit.STRONG
            best = Fit.WEAK  # "Yew University of Technology" may be.
        elif rest.isdisjoint(own) and len(rest) <= 1:
            best = Fit.WEAK
    return best


def _anchor(words: Sequence[str]) -> str:
    """Returns the first distinctive word after "university", which is mostly its town."""
    after = words[words.index(_UNIVERSITY) :] if _UNIVERSITY in words else ()
    return next((word for word in after if word not in loose_generic_words()), "")


def _pieces(label: str, words: Words, fillings: int = 2) -> Iterator[dict[str, int]]:
    """Yields each way to spell a label, as how many first letters it takes of which words."""
    if not label:
        yield {}
        return
    if fillings and (filling := _FILLING.match(label)):
        yield from _pieces(label[filling.end() :], words, fillings - 1)
    for position, word in enumerate(words):
        if word[0] != label[0]:
            continue
        shared = Prefix.similarity(word, label)
        # Only generic words may stand out of order, as in "tu-yew" for Yew Technical University.
        generic = loose_generic_words()
        before = tuple(w for w in words[:position] if w in generic or word in generic)
        others = before + words[position + 1 :]
        for length in {1, shared}:
            for rest in _pieces(label[length:], others, fillings):
                yield {word: length, **rest}
