"""Parses affiliations into institutions, with keys under which different spellings match.

A cell is split into affiliations, and each affiliation into phrases at its commas. A phrase is then
an institution, a unit of an institution, or the town or country of the phrase before it.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from peerage.shared.domain.institutions.words import (
    EITHER,
    FIELDS,
    GENERIC,
    KINDS,
    QUALIFIERS,
    STREETS,
    SUBJECTS,
    UNIT,
    WHOLE,
    Phrase,
    Words,
    countries,
    key_of,
    loose,
    phrase_of,
    states,
)
from peerage.shared.domain.spellings import Spelling, without_latex

_BETWEEN_AFFILIATIONS = re.compile(r"[;|\n\uff1b]|/(?:(?<=\w\w/)(?=\w\w)|(?<=\s/)|\s)")
_CONJUNCTION = re.compile(r"( (?:and|AND|&|\+) )")
_BETWEEN_PHRASES = re.compile(
    r"[,()\[\]:—•·\uff0c\uff08\uff09]| (?:--?|–|@) |(?<!University) (?:at|AT) "
    r"|\b(?:of (?:the )?)?Ministry of Education\b"  # It funds the laboratory named before it.
    r"| (?=(?:[A-Z]{1,2}-)?\d{4,6} \w|[A-Z]{1,2}\d\w? \d[A-Z]{2}\b)"  # A postcode.
    r"|(?<=[a-z]{8})\. "  # A longer word's full stop marks no abbreviation.
    r"|(?<=[A-Za-z]) \d\d? (?=,|[A-Z][a-z])"  # A footnote's number, in place of a comma.
)
# A footnote's mark before a name, and what some catalogues have for a tab or a line break.
_MARKS = re.compile(r"^[\d*†‡§¹²³⁴]{1,2} ?(?=[A-Z][a-z]{3})|#(?:TAB|N|R)#")
_SYLLABLE = "(?:[zcs]h|[b-df-hj-np-tw-z])(?:[iu]?[aeo](?:ng?|[iou])?|[iu](?:ng?|[iu])?)"
_TWO_SYLLABLES = re.compile(f"({_SYLLABLE})({_SYLLABLE})")
# A URL, an address, and the department that Chinese and Japanese write straight after "university".
_NO_PART_OF_A_NAME = re.compile(r"https?://\S*|(?<!\S)[^\s@]+@[^\s@.]+\.\S+|(?<=\w\w大学)\w+")
_STREET_ENDS = ("strasse", "weg", "platz", "laan", "straat", "vej", "gatan", "vagen")
_LONGEST = 500  # characters; a longer text is not an affiliation
_PLACEHOLDER = re.compile(
    r"(independent|freelancer?|self employed|self|unaffiliated|retired|private|individual|anonymous"
    r"|stealth( (ai |mode )?start ?up| mode)?|start ?up|consultant|privat|high school( student)?"
    r"|industry|personal|other|home|unknown|tbd|tba|none|null|nil|nan|na"
    r"|n a|not (applicable|available|affiliated|specified)|no (affiliation|institution)|university)"
    r"( (researcher|research|scholar|scientist|consultant|contributor|institution))?"
)
_JOB_TITLE = re.compile(
    r"((assistant|associate|full|senior|principal|staff|visiting|research|phd|graduate|doctoral"
    r"|postdoctoral|masters?|undergraduate) )*"
    r"(student|candidate|professor|lecturer|postdoc|researcher|scientist|engineer|fellow|intern)"
)
# The words of names such as "Indian Institute of Technology", which need a town to be complete.
_CHAINS = frozenset("indian national international institute information technology".split())
# Words that a company's name has on some papers and lacks on others.
_OPTIONAL_WORDS = frozenset("research laboratory ai group technology systems platforms com".split())


@dataclass(frozen=True, eq=False, slots=True)
class Institution:
    """One institution that a cell names. Cells with the same spelling mostly share an instance."""

    head: Phrase  # the phrase that has its name
    text: str  # its name as it was typed
    spelling: Spelling
    wordings: tuple[str, ...]  # the possible readings of its name, which are searched for typos
    # Town and country are empty for a company, whose offices all count as one place.
    town: str = ""
    country: str = ""
    is_unit: bool = False  # whether it may be a unit of another institution in the same affiliation

    @property
    def full_name(self) -> str:
        """The exact name with the town, which some people write as part of the name."""
        name = self.spelling.exact
        return name if name.endswith(self.town) else f"{name} {self.town}"


@dataclass(frozen=True, eq=False, slots=True)
class Affiliation:
    """One item of a cell. Instances are cached."""

    phrases: tuple[Phrase, ...]  # without the country, job titles and placeholders
    country: str
    institutions: tuple[Institution, ...]

    @property
    def is_plain_list(self) -> bool:
        """Whether it is too short to be a postal address."""
        return len(self.phrases) == 2 and not self.country


def affiliations_in(cell: str) -> list[Affiliation]:
    """Returns each affiliation in a cell."""
    text = _NO_PART_OF_A_NAME.sub(" ", without_latex(html.unescape(cell) if ";" in cell else cell))
    items = _BETWEEN_AFFILIATIONS.split(text)
    return [affiliation for item in items for affiliation in _affiliations(item.strip()[:_LONGEST])]


def institutions_in(cell: str) -> list[Institution]:
    """Returns each institution that a cell names. A placeholder such as "None" names none."""
    return [each for affiliation in affiliations_in(cell) for each in affiliation.institutions]


@lru_cache(maxsize=2**15)
def _affiliations(item: str) -> tuple[Affiliation, ...]:
    affiliations = []
    for text in _split_joined(_MARKS.sub(" ", item)):
        phrases, country = [], ""
        for phrase in _without_placeholders(_phrases(text)):
            if code := _country_named(phrase):
                country = code
            else:
                phrases.append(phrase)
        institutions = tuple(_institutions(phrases, country))
        affiliations.append(Affiliation(tuple(phrases), country, institutions))
    return tuple(affiliations)


def _country_named(phrase: Phrase) -> str:
    """Returns the code of the country that a phrase is. "Georgia" is more often the state."""
    words = phrase.words
    if words[0].isdigit() or words[-1].isdigit():
        words = tuple(word for word in words if not word.isdigit())
    return "" if words == ("georgia",) else countries().get(words, "")


def _split_joined(text: str) -> Iterator[str]:
    """Splits "Maple University and Vetch Labs", but not "College of Arts and Sciences"."""
    left, *rest = _CONJUNCTION.split(text)
    for conjunction, right in zip(rest[::2], rest[1::2], strict=True):
        if _are_separate(_phrases(left), _phrases(right)):
            yield left
            left = right
        else:
            left += conjunction + right
    yield left


def _are_separate(left: list[Phrase], right: list[Phrase]) -> bool:
    """Returns whether the two sides of an "and" are each an affiliation."""
    if not left or not right or not any(map(_is_complete, left)):
        return False
    last, first = left[-1], right[0]
    if first.starts_with_acronym or (first.has_kind and first.is_distinctive):
        return True
    if first.words[0] in KINDS:
        return len(first.words) > 1
    if last.words[0] == "university" and last.is_distinctive and len(first.words) > 1:
        return first.is_distinctive
    is_closed = last.words[-1] in KINDS or last.starts_with_acronym or last.words in countries()
    return is_closed and (first.is_distinctive or len(right) > 1)


def _is_complete(phrase: Phrase) -> bool:
    is_unit = _starts_as_unit(phrase) and phrase.words[0] != "hospital"
    is_named = phrase.has_kind and phrase.is_distinctive and not is_unit
    is_acronym = phrase.starts_with_acronym and phrase.is_distinctive and len(phrase.words[0]) > 2
    return is_named or is_acronym or (phrase.is_whole and phrase.is_distinctive)


def _phrases(text: str) -> list[Phrase]:
    phrases = (phrase_of(part.strip()) for part in _BETWEEN_PHRASES.split(text))
    return [phrase for phrase in phrases if phrase.words]


def _institutions(typed: list[Phrase], country: str) -> Iterator[Institution]:
    phrases = [named for phrase in typed if (named := _without_department(phrase))]
    phrases = [phrase for phrase in phrases if not FIELDS.issuperset(phrase.words)] or phrases
    if len(phrases) == 1:
        yield _institution(phrases[0], (), country)
        return
    heads = _heads(phrases)
    for position, phrase in enumerate(phrases):
        if position in heads:
            end = min((head for head in heads if head > position), default=len(phrases))
            yield _institution(phrase, tuple(phrases[position + 1 : end]), country)
        elif phrase.has_kind or position < heads[0]:
            yield _unit(phrase)


def _without_placeholders(phrases: list[Phrase]) -> Iterator[Phrase]:
    """Yields the phrases that are neither a job title nor a placeholder such as "None"."""
    for position, phrase in enumerate(phrases):
        words = " ".join(phrase.words) if len(phrase.words) <= 3 else ""
        if _PLACEHOLDER.fullmatch(words):
            names_a_place = any(_is_complete(p) and p.words not in countries() for p in phrases[1:])
            if not position and words != "university" and not names_a_place:
                return  # What follows "Independent Researcher" is where the person lives.
        elif not _JOB_TITLE.fullmatch(words):
            yield phrase


@lru_cache(maxsize=2**15)
def _without_department(phrase: Phrase) -> Phrase | None:
    """Cuts off a department that no comma sets apart. Returns None for a department alone."""
    words = phrase.words
    rest = _after_subjects(words) if _starts_as_unit(phrase) else words
    if rest != words and _has_own_kind(rest):
        words = rest
    elif words[0] in UNIT and "university" in words[:-1]:
        start = words.index("university")
        words = words[start - (words[start - 1] in QUALIFIERS) :]
    for position, word in enumerate(words[2:], 2):
        is_unit = word in UNIT or (word == "school" and words[position + 1 :])
        if is_unit and "university" in words[:position]:
            words = words[:position]
            break
    named = phrase if words == phrase.words else replace(phrase, words=words, cut_from=phrase)
    if SUBJECTS.issuperset(words) or not (named.is_whole or UNIT.isdisjoint(words)):
        return None
    return named


def _starts_as_unit(phrase: Phrase) -> bool:
    """Returns whether a phrase starts like "Department of Physics" or "School of Computing"."""
    first = phrase.words[0]
    return first in UNIT or first in EITHER or phrase.words[:2] == ("graduate", "school")


def _after_subjects(words: Words) -> Words:
    """Returns what follows a start such as "School of Computer Science", if there is one."""
    for position, word in enumerate(words):
        if word not in FIELDS and word not in UNIT and word not in EITHER and word != "state":
            return words[position:] if FIELDS.intersection(words[:position]) else words
    return words


def _has_own_kind(words: Words) -> bool:
    return not KINDS.isdisjoint(words) and not GENERIC.issuperset(words)


def _heads(phrases: list[Phrase]) -> list[int]:
    """Returns the positions of the phrases that are institutions of their own."""
    if wholes := [position for position, phrase in enumerate(phrases) if phrase.is_whole]:
        return wholes
    if named := [position for position, phrase in enumerate(phrases) if _is_complete(phrase)]:
        # In "Vetch, Teasel Research Center" the company comes first.
        return [0] if _is_company(phrases[0]) else named[:1]
    if not phrases or phrases[0].words[0] in ("institute", "college"):  # A town may follow.
        return [0]
    return [position for position, phrase in enumerate(phrases) if _is_company(phrase)][:1] or [0]


def _is_company(phrase: Phrase) -> bool:
    return phrase.is_distinctive and not phrase.has_kind


@lru_cache(maxsize=2**15)
def _unit(phrase: Phrase) -> Institution:
    """Returns an institution that may be a unit of its neighbour, or else a second employer."""
    institution = replace(_institution(phrase, (), ""), is_unit=True)
    if phrase.is_distinctive and not _starts_as_unit(phrase):
        return institution
    return replace(institution, spelling=Spelling("", (key_of(phrase.words),)), wordings=())


@lru_cache(maxsize=2**15)
def _institution(head: Phrase, after: tuple[Phrase, ...], country: str) -> Institution:
    """Returns the institution `head`. The phrases `after` it give a campus, town or acronym."""
    is_postal = bool(country) or any(word.isdigit() for each in after for word in each.words)
    institution = _without_country(head, after, is_postal)
    if country and (_is_academic(head) or head.starts_with_acronym):
        return replace(institution, country=country)
    return institution


@lru_cache(maxsize=2**15)
def _without_country(head: Phrase, after: tuple[Phrase, ...], is_postal: bool) -> Institution:
    name, town = head.words, _town(head, after) if after else None
    # "University of Sorrel, Teasel" is one campus of several. "Maple University, Teasel" is not.
    # In a postal address, any university is followed by a town.
    is_campus = bool(town) and _may_have_campuses(head) and not (is_postal and name[0] in WHOLE)
    with_town = (*name, *_town_words(town)) if town else name
    exact = with_town if is_campus else name
    forms, shortenings, wordings = _keys((exact, with_town, *_other_wordings(head, exact)))
    shortenings += tuple([key_of(phrase.words) for phrase in after if not phrase.has_kind])
    if head.typed_initials:
        shortenings += (head.typed_initials, key_of((head.typed_initials[:-1], name[-1])))
    shortenings += tuple(map(key_of, _names_within(head)))
    if is_campus:
        shortenings += (key_of(name), *_abbreviations(name))
    return Institution(
        head.cut_from or head,
        f"{head.text}, {town.text}" if town and is_campus else head.text,
        # A name with a corrected typo never matches exactly, only as a suspicion.
        Spelling(" ".join(exact) + ("?" if head.was_corrected else ""), forms, shortenings),
        wordings,
        " ".join(with_town[len(name) :]) if _is_academic(head) else "",
    )


def _is_academic(head: Phrase) -> bool:
    return head.is_whole or not {"institute", "college", "school"}.isdisjoint(head.words)


def _town(head: Phrase, after: tuple[Phrase, ...]) -> Phrase | None:
    """Returns the first phrase after a name that may be a town, unless the name contains it."""
    for phrase in after:
        words = _town_words(phrase)
        is_acronym = phrase.starts_with_acronym and len(words) == 1 and not head.text.isupper()
        is_acronym = is_acronym or "".join(words) in _abbreviations(head.words)
        is_college_town = phrase.text.title() in ("College Park", "College Station")
        is_unit = phrase.has_kind and not is_college_town
        is_street = not STREETS.isdisjoint(phrase.words) or phrase.words[-1].endswith(_STREET_ENDS)
        if words and not (is_unit or is_acronym or is_street or words in states()):
            return None if set(words) <= set(head.words) else phrase
    return None


def _town_words(phrase: Phrase) -> Words:
    """Returns a town's words, without a postcode or a country that no comma sets apart."""
    words = tuple(filter(str.isalpha, phrase.words))
    return words[:-1] if words[-1:] in countries() else words


def _may_have_campuses(head: Phrase) -> bool:
    if head.words[0] == "university":
        return len(head.words) <= 3
    return _CHAINS.issuperset(head.words) or (head.starts_with_acronym and len(head.words) == 1)


def _other_wordings(head: Phrase, name: Words) -> Iterator[Words]:
    """Yields the possible readings of a name that runs into other text without a comma."""
    names = [name]
    rest = _after_subjects(name)
    if rest != name and (len(name) - len(rest) > 1 or head.starts_with_acronym) and rest[1:]:
        names.append(rest)
    elif not UNIT.isdisjoint(name):  # Nothing shows where the department ends.
        names += [name[start:] for start in range(2, min(len(name) - 1, 8))]
    for length in (1, 2):
        if name[-length:] in countries() and not _is_of_country(head, length):
            names += [words[:-length] for words in names if not _is_vague(words[:-length])]
    yield from names
    if len(halves := _CONJUNCTION.split(head.text)) == 3:  # As in "Vetch and Maple University".
        left, right = phrase_of(halves[0]), phrase_of(halves[2])
        if _is_company(left) and _is_complete(right):
            yield from (left.words, right.words)
    if head.starts_with_acronym and GENERIC.issuperset(name[1:]) and WHOLE.isdisjoint(name):
        yield name[:1]
    if not head.is_whole:
        yield tuple(word for word in names[-1] if word not in _OPTIONAL_WORDS) or name


def _names_within(head: Phrase) -> Iterator[Words]:
    """Yields what a university may be called, where no commas part it from a unit or a street."""
    typed = head.cut_from or head
    words = typed.words
    if "university" not in words or len(words) < 3:
        return
    at = words.index("university")
    after, has_unit_before = words[at + 1 :], not KINDS.isdisjoint(words[:at])
    if at and after and not typed.joints[at + 1] and after[0] != "hospital":  # "Yew University"
        starts, ends = range(max(at - 3, 0), at), [at + 1]
    else:  # "University of Yew" and "Yew University of Arts" do not show where they end.
        is_postal = words[-1:] in countries() or words[-1:] in states()
        is_run_on = is_postal or not UNIT.isdisjoint(words) or not EITHER.isdisjoint(after[1:])
        starts = range(max(at - 3, 0), at + 1)
        ends = [*range(at + 2, min(at + 5, len(words)) if is_run_on else 0), len(words)]
    for start in starts if has_unit_before else [0]:
        if not (start and words[start - 1] in QUALIFIERS) and words[start] not in KINDS - WHOLE:
            names = (words[start:end] for end in ends if end - start < len(words))
            yield from (name for name in names if not _is_vague(name))


def _is_vague(words: Words) -> bool:
    return all(word in GENERIC or word in FIELDS or word in QUALIFIERS for word in words)


def _is_of_country(head: Phrase, length: int) -> bool:
    """Returns whether a final country is part of the name, as in "City University of Hong Kong"."""
    return head.text.lower().split()[-length - 1 : -length] in (["of"], ["de"])


@lru_cache(maxsize=2**15)
def _keys(wordings: tuple[Words, ...]) -> tuple[Words, Words, Words]:
    """Returns a name's forms, its shortenings, and its normalised wordings."""
    forms, shortenings, texts = [], [], []
    for words in dict.fromkeys(wordings):
        plain = loose(words)
        forms += [key_of(words), "".join(plain)]
        shortenings += [*_abbreviations(words), *_short_names(words)]
        texts.append(" ".join(plain))
    return tuple(dict.fromkeys(forms)), tuple(dict.fromkeys(shortenings)), tuple(texts)


def _short_names(words: Words) -> Iterator[str]:
    """Yields "stanford" for Stanford University; "google" and "deepmind" for Google DeepMind."""
    if not all(map(str.isalpha, words)):  # Institute 1 is not Institute 2, and not Institute.
        return
    core = tuple(word for word in words if word not in ("university", "institute", "college"))
    if core != words and not GENERIC.issuperset(core):
        yield key_of(core)
    elif WHOLE.isdisjoint(words) and len(words) > 1:
        names = words if len(words) == 2 else words[:1]
        yield from (key_of((word,)) for word in names if not _is_vague((word,)))
    if words[0] == "university" and len(words) == 3 and not _is_vague(words[:2]):
        yield key_of(words[:2])  # The last word may be a campus or a town.


@lru_cache(maxsize=2**15)
def _abbreviations(words: Words) -> tuple[str, ...]:
    """Returns "ucsd" and "uc san diego" for University of California, San Diego."""
    orders = {words: None, loose(words): None}
    if words[1:2] == ("university",) and len(words) > 2:  # Other languages put it first.
        orders[(words[1], words[0], *words[2:])] = None
    keys = []
    for order in orders:
        initials = "".join(word[0] for word in order)
        counts = range(max(2, len(order) - 2), len(order) + 1)
        keys += [key_of((initials[:count], *order[count:])) for count in counts]
    if "university" in words[2:-1]:  # "lmu" for Ludwig-Maximilians-Universität München
        keys.append(key_of(("".join(w[0] for w in words[: words.index("university") + 1]),)))
    if syllables := _with_syllables(words):
        keys.append(key_of((syllables,)))
    if words[0] == "university" and len(words) == 2:
        keys.append(f"uo{words[1][0]}")
    return tuple(keys)


def _with_syllables(words: Words) -> str:
    """Returns "gdut" for Guangdong University of Technology, and "" unless it starts in pinyin."""
    syllables = _TWO_SYLLABLES.fullmatch(words[0]) if "university" in words[1:] else None
    return "".join(part[0] for part in (*syllables.groups(), *words[1:])) if syllables else ""
