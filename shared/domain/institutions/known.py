"""Our own table of well-known institutions, and finding their names inside an affiliation."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import dropwhile
from typing import NamedTuple

from peerage.shared.domain.institutions.words import (
    FIELDS,
    GENERIC,
    KINDS,
    QUALIFIERS,
    STREETS,
    WHOLE,
    Phrase,
    Words,
    countries,
    loose_word,
    states,
    words_in,
)

_GUESS = "?"  # follows a name in the table that may as well mean something else
# An address there may end in "China".
_ALSO_IN = {"HK": "CN", "MO": "CN", "TW": "CN"}
_MOST_WORDS_OF_A_TOWN = 3
_AFTER_A_STREET = frozenset("street road rd avenue ave boulevard blvd drive lane way".split())
# After a company's name, these words may as well name something that it has endowed.
_ENDOWED = frozenset("center institute college school chair".split())
_FIELD_ENDINGS = ("ics", "logy", "logie", "logia", "istry", "iatry", "graphy")
_SPREAD = "spread"


class Employer(NamedTuple):
    """An institution that a name or a domain was resolved to."""

    id: str  # its main domain, or else its name
    name: str
    country: str
    part_of: str  # the id of a whole that it belongs to

    def may_be_in(self, country: str) -> bool:
        return are_in_one_country(self.country, country)


def are_in_one_country(one: str, other: str) -> bool:
    """Returns False only for the codes of two different countries."""
    return not (one and other) or other in (one, _ALSO_IN.get(one)) or one == _ALSO_IN.get(other)


class Name(NamedTuple):
    """One of an institution's names, as the table has it."""

    text: str
    employer: Employer


class Mention(NamedTuple):
    """A known name in an affiliation."""

    name: str  # as the table has it
    employers: tuple[Employer, ...]  # all that it may mean
    is_sure: bool  # if so, there is only one employer
    phrases: tuple[Phrase, ...]  # where it stands
    is_whole_phrase: bool


class Table(NamedTuple):
    by_id: dict[str, Employer]
    by_domain: dict[str, list[Employer]]
    by_name: dict[str, list[Name]]  # by `_run` of its words
    by_words: dict[str, list[Name]]  # by `_run` of its words in alphabetical order
    starts: set[str]  # the `_run` of each name's first words
    spread: set[str]  # the ids of those whose staff work all over a country, at other institutions


@cache
def table() -> Table:
    """Reads known.txt."""
    known = Table({}, defaultdict(list), defaultdict(list), defaultdict(list), set(), set())
    country = ""
    for line in files(__package__).joinpath("known.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            country = line.strip("[]")
        elif line and not line.startswith("#"):
            texts, hosts, *whole = map(str.strip, line.split("|"))
            names, domains = texts.split("; "), hosts.split()
            employer = Employer([*domains, *names][0], names[0], country, "".join(whole))
            if employer.part_of == _SPREAD:
                known.spread.add((employer := employer._replace(part_of="")).id)
            known.by_id[employer.id] = employer
            for domain in domains:
                known.by_domain[domain].append(employer)
            for name in names:
                _add(known, Name(name, employer))
    return known


def _add(known: Table, name: Name) -> None:
    tokens, run = list(map(_token, words_in(name.text))), ""
    for token in tokens:
        known.starts.add(run := run + token)
    if all(other.employer != name.employer for other in known.by_name[run]):
        known.by_name[run].append(name)
    known.by_words["".join(sorted(tokens))].append(name)


@lru_cache(maxsize=2**15)
def _token(word: str) -> str:
    """Returns a word as names are compared. Another script stays, as it has many homophones."""
    return loose_word(word).replace(" ", "") if word.isascii() else word


def _run(words: Sequence[str]) -> str:
    """Returns words without spaces, so that "Jiao Tong" equals "Jiaotong"."""
    return "".join(map(_token, words))


def titled(text: str) -> Employer | None:
    """Returns the institution whose main name is exactly this text."""
    names = table().by_name.get(_run(words_in(text)), ())
    return next((name.employer for name in names if name.employer.name == text), None)


def in_another_order(words: Words) -> list[Employer]:
    """Returns the institutions with a name of these very words, as "Yew University" has."""
    names = table().by_words.get("".join(sorted(map(_token, words))), ())
    return [name.employer for name in names] if len(words) > 1 else []


def mentions_in(phrases: Sequence[Phrase], country: str) -> list[Mention]:
    """Returns the known names in an affiliation's phrases."""
    mentions: list[Mention] = []
    for position, phrase in enumerate(phrases):
        spans = _spans(phrase)
        if with_town := _completed(phrase, spans, phrases[position + 1 :]):
            start, names, town = with_town
            is_sure = start == 0 or any(s.start == start and s.is_sure for s in spans)
            mentions.append(_mention(names, is_sure, (phrase, town), start == 0, country))
            spans = tuple(span for span in spans if span.end <= start)
        for span in spans:
            is_whole = span.end - span.start == len(phrase.words)
            mentions.append(_mention(span.names, span.is_sure, (phrase,), is_whole, country))
    return [mention for mention in mentions if mention.employers]


def _mention(
    names: Sequence[Name], is_sure: bool, phrases: tuple[Phrase, ...], is_whole: bool, country: str
) -> Mention:
    """Narrows a name's meanings by the country. A full name in the wrong country is a guess."""
    fitting = [name for name in names if name.employer.may_be_in(country)]
    text = (fitting or names)[0].text
    is_sure = is_sure and len(fitting) == 1 and not text.endswith(_GUESS)
    meant = fitting or (names if " " in text and not text.endswith(_GUESS) else ())
    employers = tuple(name.employer for name in meant)
    return Mention(text.removesuffix(_GUESS), employers, is_sure, phrases, is_whole)


class _Span(NamedTuple):
    """The words of a phrase that spell a known name."""

    start: int
    end: int
    names: Sequence[Name]
    is_sure: bool = False


def _completed(
    phrase: Phrase, spans: Sequence[_Span], later: Sequence[Phrase]
) -> tuple[int, Sequence[Name], Phrase] | None:
    """Finds a name that a later phrase completes, as a campus does "University of California".

    Returns where in the phrase it starts, its meanings, and the later phrase.
    """
    known = table()
    ends = [(0, len(phrase.words)), *((span.start, span.end) for span in spans[-1:])]
    for start, end in dict.fromkeys(ends) if later else ():
        name = phrase.words[start:end]
        if name[1:] == ("university",) and _run(name) not in known.starts:
            name = name[::-1]  # Catalogues write "California Univ., Los Angeles".
        if (run := _run(name)) not in known.starts:
            continue
        for other in later:
            words = list(dropwhile(str.isdigit, other.words))
            counts = [len(words), *range(min(len(words) - 1, _MOST_WORDS_OF_A_TOWN), 0, -1)]
            for count in counts if words else ():
                names = known.by_name.get(run + _run(words[:count]))
                rest = tuple(words[count:])
                is_all = not rest or rest[0] in KINDS or _is_postal(rest)
                # In "Nanjing, University of Yew" the two have nothing to do with each other.
                is_name = phrase.has_kind or phrase.starts_with_acronym
                if names and is_all and (is_name or "," in names[0].text):
                    return start, names, other
    return None


@lru_cache(maxsize=2**15)
def _spans(phrase: Phrase) -> tuple[_Span, ...]:
    """Returns the known names in a phrase, without those that are only part of a longer name."""
    found = list(_longest_names(phrase))
    spans = []
    for number, span in enumerate(found):
        # A neighbouring name ends the context, as in "Google and Stanford University".
        first = found[number - 1].end if number else 0
        last = found[number + 1].start if number + 1 < len(found) else len(phrase.words)
        sides = _starts_here(phrase, span, first), _ends_here(phrase, span, last)
        if False not in sides:
            spans.append(span._replace(is_sure=all(sides)))
    return tuple(spans)


def _longest_names(phrase: Phrase) -> Iterator[_Span]:
    known, words, start = table(), phrase.words, 0
    while start < len(words):
        run, longest = "", None
        for end in range(start + 1, len(words) + 1):
            if (run := run + _token(words[end - 1])) not in known.starts:
                break
            if names := known.by_name.get(run):
                longest = _Span(start, end, names)
        if longest and _is_typed_as_listed(phrase, longest):
            yield longest
            start = longest.end
        else:
            start += 1


def _is_typed_as_listed(phrase: Phrase, span: _Span) -> bool:
    """Returns False for a short acronym in small letters among other words, as the German "mit"."""
    name = span.names[0].text.removesuffix(_GUESS)
    if not name.isupper() or " " in name:
        return True
    if span.end - span.start > 1 and "".join(phrase.words[span.start : span.end]) != name.lower():
        return "*" in name
    return len(name) > 4 or len(phrase.words) == 1 or name in phrase.text.replace(".", "")


def _starts_here(phrase: Phrase, span: _Span, first: int) -> bool | None:
    """Returns whether a name starts at the span, and not earlier. None stands for "perhaps"."""
    before, name = phrase.words[first : span.start], phrase.words[span.start : span.end]
    joint = phrase.joints[span.start]
    is_vague = len(name) == 1 and span.names[0].text.endswith(_GUESS)
    if span.end < len(phrase.words) and phrase.words[span.end] in _AFTER_A_STREET:
        return False
    if not span.start or (before and before[-1].isdigit()):
        return True
    if is_vague and (joint == "of" or not span.names[0].text.isupper()):
        return False
    if joint in ("at", "the") or (joint == "and" and not before):
        return True
    if joint == "of":  # "Sixth Hospital of Yew University" is a part. "Bank of Yew" is no part.
        return not WHOLE.isdisjoint(name) and not KINDS.isdisjoint(before)
    return not before or _ends_a_unit(before, joint, name)


def _ends_a_unit(before: Words, joint: str, name: Words) -> bool | None:
    """Returns whether the words before a name are a department, and not the start of a name."""
    if before[-1] in QUALIFIERS or before[-1] in WHOLE or before[-1] in STREETS:
        return False
    has_unit = not KINDS.isdisjoint(before)
    if before[-1].endswith(_FIELD_ENDINGS):
        return True
    if name[0] in KINDS and not has_unit and len(before) < 3 and not joint:
        return False  # "Education University of Yew" is not the University of Yew.
    if before[-1] in GENERIC or before[-1] in FIELDS:
        return True
    return None if has_unit or joint or len(before) > 2 or len(name) > 2 else False


def _ends_here(phrase: Phrase, span: _Span, last: int) -> bool | None:
    """Returns whether a name ends with the span, and not later. None stands for "perhaps"."""
    after, name = phrase.words[span.end : last], phrase.words[span.start : span.end]
    if span.end == len(phrase.words):
        return True
    joint, is_academic = phrase.joints[span.end], not KINDS.isdisjoint(name)
    if joint == "of" and (is_academic or not after):
        # "Yew University of Technology" is not Yew University.
        return None if _is_postal(after) or after[:1] == ("university",) else False
    if not after:
        return True
    if not is_academic and not WHOLE.isdisjoint(after) and not joint:
        return False
    if len(name) == 1 and span.names[0].text.endswith(_GUESS):  # "Oxford Robotics Institute"
        is_unit = not KINDS.isdisjoint(after) or FIELDS.issuperset(after)
        return (
            None if (is_unit and "hospital" not in after) or phrase.starts_with_acronym else False
        )
    is_endowed = not span.names[0].employer.country and not _ENDOWED.isdisjoint(after)
    if "hospital" in after[:2] or after == ("health",) or joint == "and" or is_endowed:
        return None
    if not is_academic and after == ("college",):
        return None
    is_long_acronym = span.names[0].text.isupper() and len(name[0]) > 3  # as in "EMBL Rome"
    if after[0] in GENERIC or after[0] in FIELDS or not KINDS.isdisjoint(after) or is_long_acronym:
        return True
    if len(span.names) > 1:  # A campus that the table lacks.
        return None if _is_postal(after[:1]) else False
    return True if _is_postal(after) or (is_academic and after[0] in name) else None


def _is_postal(words: Words) -> bool:
    """Returns whether some words end as a postal address does."""
    has_street = any(map(str.isdigit, words)) or not _AFTER_A_STREET.isdisjoint(words)
    return has_street or any(words[-n:] in countries() or words[-n:] in states() for n in (1, 2))
