"""Parses people's names into keys, so that different spellings of one name match."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from anyascii import anyascii

from peerage.shared.domain.nicknames import formal_names
from peerage.shared.domain.spellings import (
    Spelling,
    transliterated,
    variants_table,
    without_accents,
    without_latex,
)

LONGEST = 200  # characters; a longer text is not a name

_BRACKET = re.compile(r"([()\[\]<>\uff08\uff09])")
_WORD = re.compile(r"[^\W_]+")
# Apostrophes, footnote marks and DBLP's numbers, which are not part of a name.
_MARKS = re.compile(r"['’\u02bc`]|(?<=[^\W\d])[0-9]+|^0[0-9]{3}$")
_GLUED_NUMBER = re.compile(r"(?<=[^\W\d])[0-9]+")
_DIGITS = frozenset("0123456789")
_TITLES = frozenset("dr prof professor mr mrs ms phd jr sr ii iii habil".split())
_LONG_TITLES = re.compile(r"Ph\. ?D\b|Dr\.?-Ing\b|rer\. nat\b| et al\b|Assoc\. |Asst\. ")
_PARTICLES = frozenset("al da de del della den der di dos du el la le ten ter van von zu".split())
_EAST_ASIAN = re.compile("[\u3400-\u9fff\uac00-\ud7af]{2,4}")
# One syllable of a Chinese or Korean name in Latin letters.
_SYLLABLE = re.compile(r"(?:[zcst]h|[ht]s|[b-df-hj-np-tw-z])?[yw]?[aeiou]{1,3}(?:ng?)?")
# Korean family names have customary spellings, which no system of transliteration gives.
_KOREAN_FAMILIES = {"김": "kim", "이": "lee", "박": "park", "최": "choi", "조": "cho", "강": "kang"}
_KOREAN_FAMILIES |= {"임": "lim", "오": "oh", "신": "shin", "권": "kwon", "안": "ahn"}
_SAME_NAMES = variants_table(
    """
    mohamed mohammed mohammad mohamad muhammad muhammed muhamad mohd md
    ahmed ahmad
    yusuf youssef yousef yousuf
    mustafa mostafa moustafa
    hussein hussain husain hossein
    khaled khalid
    tariq tarek tarik
    abdullah abdallah
    alexander aleksandr alexandr aleksander oleksandr
    chowdhury choudhury chaudhury chaudhuri
    lu lv lyu
    """
)
# Letters that differ between transliterations of one sound: Hyeon and Hyun, Sergey and Sergei.
_SAME_SOUNDS = {"eo": "u", "oo": "u", "ou": "u", "ks": "x", "kh": "h", "ss": "s", "y": "i"}
_VARIABLE = re.compile(r"[aou]e|aa|i[ij]|eo|o[ou]|k[sh]|ss|y")  # every sequence that is normalised
_SOUND = re.compile(r"eo|oo|ou|ks|kh|ss|(?<=.)y")


def fold(text: str) -> str:
    """Returns a text with its case and spacing normalised, for comparing."""
    return " ".join(text.casefold().split())


@lru_cache(maxsize=2**17)
def spelling_of(name: str) -> Spelling:
    """Returns a name's keys: an exact key for a full name, and loose keys for its variants.

    "Quill, Ada B." matches "Ada Quill" exactly. "A. Quill" and "Ada Beth Quill" match it loosely.
    """
    given, _, family = name.partition(" ")
    if (one := _plain_word(given)) and (other := _plain_word(family)):  # the usual case
        return _two_words(one, other)
    name = without_latex(name)
    if name.startswith("~"):  # An OpenReview profile id, which ends in a number for namesakes.
        return spelling_of(name_in_identifier(name))._replace(exact="")
    if not name.isascii() and _EAST_ASIAN.fullmatch(compact := "".join(name.split())):
        return _east_asian(compact)
    spelling = _spelling_of_words(words_of(name))
    has_digit = not _DIGITS.isdisjoint(name[:LONGEST])
    if numbers := has_digit and " ".join(_GLUED_NUMBER.findall(split_remarks(name[:LONGEST])[0])):
        # "Vale1" may be Vale with a footnote mark, but "Author1" is not "Author2".
        numbered = tuple(f"{form} {numbers}" for form in spelling.forms)
        return Spelling(spelling.exact and f"{spelling.exact} {numbers}", numbered, spelling.forms)
    return spelling


def _plain_word(text: str) -> str:
    """Returns a capitalised ASCII word in lower case, and "" for any other text."""
    is_plain = text.isalpha() and text.isascii() and text.istitle() and 1 < len(text) < LONGEST
    return word if is_plain and (word := text.lower()) not in _TITLES else ""


def _spelling_of_words(words: tuple[str, ...]) -> Spelling:
    if len(words) == 2 and len(words[0]) > 1 and len(words[1]) > 1:
        return _two_words(*words)
    full = [word for word in words if len(word) > 1 or word.isdigit()]
    if len(full) == len(words):
        return _in_full(full) if len(full) > 1 else _one_word(full)
    initials = [word for word in words if word not in full]
    named = [word for word in full if word not in _PARTICLES] or full
    if len(named) < 2 and (words[0] == initials[0] or len(full) < 2):
        return Spelling("", tuple(_abbreviated(initials[0], word) for word in named))
    spelling = _in_full(full)
    if words[0] != initials[0]:
        return Spelling(spelling.exact, spelling.forms, spelling.shortenings, initials[0])
    # In "A. García López" and "J. Robert Smith" alike, the first name is not known.
    abbreviated = [_abbreviated(words[0], word) for word in named]
    return Spelling(spelling.exact, (*spelling.forms, *abbreviated), (), initials[0])


def name_in_identifier(identifier: str) -> str:
    """Returns the name that ada.quill@ or ~Ada_Quill1 spells out, or else ""."""
    local = identifier.lstrip("~").partition("@")[0].partition("+")[0].rstrip("0123456789")
    words = local.replace("_", " ").replace(".", " ").split()
    if len(words) == 1:
        words = local.split("-")
    is_name = sum(len(word) > 1 for word in words) > 1
    is_name = is_name and all(word.replace("-", "").replace("'", "").isalpha() for word in words)
    return " ".join(words).title() if is_name else ""


def split_remarks(text: str) -> tuple[str, list[str]]:
    """Returns a text without its brackets, and the content of each outermost bracket."""
    if not _BRACKET.search(text):
        return text, []
    outside: list[str] = []
    remarks: list[list[str]] = []
    depth = 0
    for piece in _BRACKET.split(text):
        if piece in ("(", "[", "<", "\uff08"):
            depth += 1
            if depth == 1:
                remarks.append([])
                continue
        elif piece in (")", "]", ">", "\uff09"):
            depth = max(0, depth - 1)
            if not depth:
                continue
        (remarks[-1] if depth else outside).append(piece)
    return " ".join(outside), ["".join(remark) for remark in remarks]


def words_of(name: str) -> tuple[str, ...]:
    """Returns a name's words and initials in lower case. Any part before a comma comes last."""
    name = without_latex(name[:LONGEST])
    is_shouted = name.isupper()
    if not name.replace(" ", "").isalpha():  # Most names have no punctuation to look at.
        family, _, given = _LONG_TITLES.sub(" ", split_remarks(name)[0]).partition(",")
        name = f"{given} {family}"
    words: tuple[str, ...] = ()
    for token in name.split():
        words += _words_in(token, is_shouted)
    return words


@lru_cache(maxsize=2**16)
def _words_in(token: str, is_shouted: bool) -> tuple[str, ...]:
    """Returns the words in one space-separated token. Initials such as "JK" are split."""
    if token.isascii() and token.isalpha() and token[1:].islower():
        return () if token.lower() in _TITLES else (token.lower(),)
    words: list[str] = []
    for word in _WORD.findall(_MARKS.sub("", without_accents(token))):
        if word.lower() in _TITLES:
            continue
        is_capitals = word.isupper() and word.isascii() and len(word) <= 3 and not is_shouted
        is_name = word in ("NG", "OH", "AHN", "AN", "LV") or not set("AEIOU").isdisjoint(word[1:])
        words += word.lower() if is_capitals and not is_name else [word.casefold()]
    return tuple(words)


def _one_word(words: Sequence[str]) -> Spelling:
    """Returns the keys of a single word, which is a full name only in a script without spaces."""
    if words and max(words[0]) >= "\u0e00":
        return Spelling(words[0], (words[0],))
    return Spelling("", ())


def _east_asian(name: str) -> Spelling:
    family = _KOREAN_FAMILIES.get(name[0]) or anyascii(name[0]).lower()
    spelling = _two_words(anyascii(name[1:]).lower(), family)
    return spelling._replace(exact=name)


def _two_words(one: str, other: str) -> Spelling:
    """Returns the keys of a given and a family name, in either order."""
    exact = _pair(one, other)
    if one.isdigit() or other.isdigit():
        return Spelling(exact, (exact,))
    one, other = _loose(one), _loose(other)
    forms: tuple[str, ...] = (_pair(one, other),)
    if one in _formal_names():
        forms += _with_formal_names(one, other)
    return Spelling(exact, forms, (f"{one[0]}. {other}", f"{other[0]}. {one}"))


def _with_formal_names(given: str, family: str) -> tuple[str, ...]:
    """Returns the forms of the names that a nickname may be short for."""
    return tuple([_pair(formal, family) for formal in _formal_names()[given]])


@cache
def _formal_names() -> dict[str, list[str]]:
    table: dict[str, list[str]] = {}
    for nickname, formal in formal_names():
        table.setdefault(_loose(nickname), []).append(_loose(formal))
    return table


def _in_full(words: list[str]) -> Spelling:
    """Returns the keys of a name of several words. Either end may be the family name."""
    if len(words) == 2:
        return _two_words(*words)
    exact = " ".join(sorted(words))
    if any(map(str.isdigit, words)):  # Member 1 is not Member 2, and neither is Member.
        return Spelling(exact, (exact,))
    named = [word for word in words if word not in _PARTICLES]
    first, *middle, last = loose = [_loose(word) for word in (named if named[1:] else words)]
    # Xiao Ming Li is Xiaoming Li, and Jan van Dijk is Jan Vandijk.
    given, family = _loose("".join(words[:-1])), _loose("".join(words[1:]))
    forms = (" ".join(sorted(loose)), _pair(given, last), _pair(first, family))
    # Ana García López may be Ana García, and Ada Beth Quill may be Ada Quill.
    shortenings = [f"{last[0]}. {first}", f"{family[0]}. {first}"]
    # But the middle of Xue Bin Peng is half of a given name, and no name of its own.
    is_split = len(middle) == 1 and all(map(_SYLLABLE.fullmatch, words))
    for word in (last,) if is_split else (*middle, last):
        shortenings += (_pair(first, word), f"{first[0]}. {word}")
        shortenings += _with_formal_names(first, word) if first in _formal_names() else ()
    if middle and not is_split:
        shortenings.append(_pair(middle[0], last))  # Ada Beth Quill may go by Beth Quill.
    if len(middle) > 1:  # Ana María García López may be Ana María García, or Ana García López.
        shortenings += [" ".join(sorted(loose[:n] + loose[n + 1 :])) for n in (1, len(loose) - 1)]
    return Spelling(exact, forms, tuple(shortenings))


@lru_cache(maxsize=2**16)
def _loose(word: str) -> str:
    """Returns a word normalised so that its different transliterations are equal."""
    plain = word if word.isascii() else anyascii(word).lower().replace(" ", "").replace("'", "")
    plain = _SAME_NAMES.get(plain, plain)
    if plain.startswith("ye") and len(plain) > 5:  # Yevgeny is Evgeny.
        plain = plain[1:]
    if plain.startswith("el") and len(plain) > 6:  # Elsayed is Alsayed.
        plain = f"al{plain[2:]}"
    if len(plain) > 1 and _VARIABLE.search(plain):
        plain = _SOUND.sub(lambda sound: _SAME_SOUNDS[sound[0]], transliterated(plain))
    return plain or word


def _pair(one: str, other: str) -> str:
    return f"{one} {other}" if one < other else f"{other} {one}"


def _abbreviated(initial: str, family: str) -> str:
    return f"{_loose(initial)[0]}. {_loose(family)}"
