"""The vocabulary of institutions' names: standard spellings, and what each word signifies."""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache

from anyascii import anyascii
from rapidfuzz import process
from rapidfuzz.distance import OSA

from peerage.shared.domain.spellings import variants_table, without_accents

Words = tuple[str, ...]

_STANDARD_WORDS = variants_table(
    """
    university u uni univ universidad universidade universita universitaet universitas universitat
    university universitatea universite universiteit universitesi universitet universiteti
    university universitetet universiti univerzita uniwersytet yliopisto egyetem
    institute inst institut instituto istituto instituut institutes instytut
    technology tech technol technologie technologies tecnologia tecnologico
    technical technische technischen technique tecnica teknik tekniska
    national nat natl nacional nationale nazionale
    international int intl
    autonomous autonoma
    catholic catolica cattolica catholique katholieke
    federal federale
    free freie libre vrije
    science sci sciences ciencias
    engineering eng engg
    computer comp comput
    informatics informatica informatik informatique
    laboratory lab labs laboratoire laboratories laboratorio
    department dep depart departamento departement dept dipartimento fachbereich
    faculty fac facultad faculdade faculte fakultat fakultaet
    center cent centre centro centrum ctr zentrum
    college coll
    academy acad academia akademie
    research res
    school sch ecole escuela scuola
    hochschule fachhochschule
    saint st
    polytechnic polytech politecnica politecnico polytechnique politechnika
    medical med medizinische
    """
)
_FILLERS = frozenset(
    """
    the of for and in at de del della degli studi di du des la le da do der fur fuer und zu y et i
    ag co corp corporation gmbh inc incorporated limited llc ltd plc pte pvt
    """.split()
)
# Words that mark a name as a whole institution, as a unit within one, or as either.
WHOLE = frozenset("university academy polytechnic hochschule".split())
UNIT = frozenset("department faculty division chair program programme section".split())
EITHER = frozenset("institute college school laboratory center research group hospital".split())
KINDS = WHOLE | UNIT | EITHER
# The subjects that departments are named after.
SUBJECTS = frozenset(
    """
    ai applied artificial automation biology biomedical business chemistry civil cognitive
    communication communications computational computer computing control cs csail cse cyber data
    ece economics ee eecs electrical electronic electronics engineering graduate informatics
    information intelligence intelligent key language learning machine management mathematical
    mathematics mechanical medicine neuroscience pattern physics processing psychology recognition
    robotics science security software statistics systems technology telecommunications vision
    """.split()
)
# Words that do not distinguish one institution from another.
GENERIC = KINDS | SUBJECTS | {"state", "national", "technical", "medical", "international"}

_OFTEN_MISTYPED = """
    university institute technology department laboratory college engineering academy national
    technical universidad universitat hochschule polytechnic
    """.split()
_SHORTEST_CORRECTED = 6  # letters
_LONGEST_ACRONYM = 8  # letters
_DOTTED_ACRONYM = re.compile(r"\b(?:[A-Z]\.){2,}(?:[A-Z]\b)?")
_WORD = re.compile(r"[^\W_]+")
_LAST_LATIN_LETTER = "\u024f"


@dataclass(eq=False, slots=True)
class Phrase:
    """The text between two commas of an affiliation. Instances are cached, so never change one."""

    text: str  # as it was typed
    words: Words  # in their standard spelling, without fillers such as "of"
    starts_with_acronym: bool
    was_corrected: bool  # whether a word had a typo, as "Univeristy" has
    typed_initials: str  # the initials as typed, if they differ from those of `words`
    has_kind: bool = field(init=False)  # whether it has a word such as "institute"
    is_distinctive: bool = field(init=False)  # whether it has a word that is not generic
    is_whole: bool = field(init=False)  # whether it names a whole institution, and not a unit

    def __post_init__(self) -> None:
        self.has_kind = not KINDS.isdisjoint(self.words)
        self.is_distinctive = not GENERIC.issuperset(self.words)
        is_technical = "institute" in self.words and "technology" in self.words
        self.is_whole = not WHOLE.isdisjoint(self.words) or (is_technical and self.is_distinctive)


@lru_cache(maxsize=2**15)
def phrase_of(text: str) -> Phrase:
    """Parses a text into a phrase of standard words."""
    undotted = _DOTTED_ACRONYM.sub(_undotted, text) if "." in text else text
    typed = _WORD.findall(without_accents(undotted).replace("'", "").replace("’", ""))
    standard = [word for word in map(_standard, typed) if word]
    words = tuple(map(_corrected, standard))
    first = typed[0] if words else ""
    capitals = sum(map(str.isupper, first))
    # In "MAPLE UNIVERSITY", the capitals do not signal an acronym.
    is_shouted = text.isupper() and len(typed) > 1 and len(first) > 3
    is_acronym = capitals > 1 and 2 * capitals >= len(first) and len(first) <= _LONGEST_ACRONYM
    is_acronym = is_acronym and not is_shouted and words[0] == first.lower()
    initials = "".join([word[0] for word in typed if _standard(word)]).lower()
    if initials == "".join([word[0] for word in words]):
        initials = ""
    return Phrase(text.strip(), words, is_acronym, words != tuple(standard), initials)


def _undotted(acronym: re.Match[str]) -> str:
    return acronym[0].replace(".", "") + " "


@lru_cache(maxsize=2**15)
def _standard(typed: str) -> str:
    """Returns a word's standard spelling, which is empty for a filler."""
    word = anyascii(typed).lower() if max(typed) <= _LAST_LATIN_LETTER else typed.casefold()
    return "" if word in _FILLERS else _STANDARD_WORDS.get(word, word)


@lru_cache(maxsize=2**15)
def _corrected(word: str) -> str:
    if len(word) < _SHORTEST_CORRECTED or word in GENERIC:
        return word
    near = process.extractOne(word, _OFTEN_MISTYPED, scorer=OSA.distance, score_cutoff=1)
    return _standard(near[0]) if near else word


@cache
def countries() -> dict[Words, str]:
    """Returns the code of each country, by the words of its names."""
    import pycountry

    informal = {
        "AE": "UAE",
        "CN": "PRC, PR China, P. R. China",
        "DE": "Deutschland",
        "ES": "España",
        "GB": "UK, England, Scotland, Wales",
        "KR": "Korea, Republic of Korea",
        "RU": "Russia",
        "TR": "Turkey",
        "US": "US, USA",
    }
    codes = {phrase_of(n).words: code for code, own in informal.items() for n in own.split(",")}
    for country in pycountry.countries:
        for kind in ("name", "common_name", "official_name"):
            codes[phrase_of(getattr(country, kind, country.name)).words] = country.alpha_2
    return codes


@cache
def states() -> frozenset[Words]:
    """Returns the states and provinces that postal addresses name, in full and by their codes."""
    import pycountry

    areas = [area for area in pycountry.subdivisions if area.country_code in ("AU", "CA", "US")]
    return frozenset(phrase_of(name).words for area in areas for name in (area.name, area.code[3:]))
