"""The vocabulary of institutions' names: standard spellings, and what each word signifies."""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache

from anyascii import anyascii
from rapidfuzz import process
from rapidfuzz.distance import OSA

from peerage.shared.domain.spellings import transliterated, variants_table, without_accents

Words = tuple[str, ...]

_STANDARD_WORDS = variants_table(
    """
    university u uni univ universidad universidade universita universitaet universitas universitat
    university universitatea universite universiteit universitesi universitet universiteti
    university universitaria universitario univerza univerzitet univerziteta universytet
    university uniwersytetu univerzity universitas universitate sveuciliste tudomanyegyetem
    university университет университета університет
    university universitetet universiti univerzita uniwersytet yliopisto egyetem
    institute inst institut instituto istituto instituut institutes instytut institutet
    institute instituttet институт
    technology tech technol technologie technologies tecnologia tecnologico
    technology tecnologica
    technical technische technischen technique tecnica teknik tekniska
    national nat natl nacional nationale nazionale
    international int intl
    autonomous autonoma
    catholic catolica cattolica catholique katholieke
    federal federale
    free freie libre vrije
    science sci sciences ciencias scienze ciencia
    engineering eng engg
    computer comp comput
    informatics informatica informatik informatique
    hospital hosp hopital hospitals klinikum ospedale
    laboratory lab labs laboratoire laboratories laboratorio
    department departments departament
    department dep depart departamento departement dept dipartimento fachbereich
    faculty facolta facultat faculteit fac facultad faculdade faculte fakultat fakultaet
    center centers centres cent centre centro centrum ctr zentrum
    unit unidad unite equipe servicio abteilung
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
    d van ag co corp corporation gmbh inc incorporated limited llc ltd plc pte pvt
    """.split()
)
# What a filler says of the words around it.
_JOINTS = dict.fromkeys("of for de del della di du des da do der fur fuer".split(), "of")
_JOINTS |= dict.fromkeys("and und y et".split(), "and") | {"at": "at", "the": "the"}
# Words that mark a name as a whole institution, as a unit within one, or as either.
WHOLE = frozenset("university academy polytechnic hochschule".split())
UNIT = frozenset("department faculty division chair program programme section unit".split())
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
# Further subjects, after which whole institutions and companies are named too.
FIELDS = SUBJECTS | frozenset(
    """
    aerospace agriculture anatomy anesthesiology animal anthropology architecture arts astronomy
    astrophysics basic behavior behavioral biochemistry bioengineering bioinformatics biological
    biophysics bioscience biosciences biostatistics biotechnology brain cancer cardiology
    cardiovascular care cell cellular chemical clinical dentistry dermatology design development
    developmental disease diseases earth ecology education energy environment environmental
    epidemiology evolution evolutionary experimental food genetics genome genomics geography geology
    geosciences global health history human humanities imaging immunology industrial infection
    infectious integrative internal law life linguistics marine materials microbiology molecular
    natural neurobiology neurology neurosciences neurosurgery nursing nutrition oncology
    ophthalmology pathology pediatrics pharmaceutical pharmacology pharmacy philosophy physical
    physiology plant population psychiatry public radiology social sociology structural studies
    surgery theoretical translational veterinary virology zoology
    """.split()
)
# Words that do not distinguish one institution from another.
GENERIC = KINDS | SUBJECTS | {"state", "national", "technical", "medical", "international"}
# Words that make another institution of a name: Northern Yew University, Yew Normal University.
QUALIFIERS = frozenset(
    """
    north south east west northern southern eastern western central northeast northwest southeast
    southwest new city state national federal free open technical medical normal agricultural
    polytechnic catholic autonomous metropolitan international american chinese saint womens
    """.split()
)
STREETS = frozenset(
    """
    street road rd avenue ave av avenida boulevard blvd drive lane way rue via viale calle rua
    strasse str box po bp caixa postal postfach apartado cedex building bldg floor room suite campus
    """.split()
)
# Other languages' names for a town, and short names that are not made of initials.
_ALSO_KNOWN_AS = variants_table(
    """
    munich munchen muenchen
    cologne koln koeln
    vienna wien
    milan milano
    turin torino
    rome roma
    naples napoli
    genoa genova
    venice venezia
    seville sevilla
    nuremberg nurnberg nuernberg
    hannover hanover
    brussels bruxelles brussel
    bangalore bengaluru
    calcutta kolkata
    padua padova
    florence firenze
    lisbon lisboa
    geneva geneve
    copenhagen kobenhavns
    gothenburg goteborgs
    warsaw warszawski warszawska
    prague praha praze
    catalonia catalunya cataluna
    bombay mumbai
    madras chennai
    jiao_tong jiaotong
    technology technical technological
    technology_university tu
    university_applied_science hochschule
    pennsylvania penn
    """
)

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
    joints: Words  # for each word as typed: "of", "and", "at" or "the" if such a filler precedes it
    starts_with_acronym: bool
    was_corrected: bool  # whether a word had a typo, as "Univeristy" has
    typed_initials: str  # the initials as typed, if they differ from those of `words`
    cut_from: "Phrase | None" = None  # the phrase as typed, if `words` lacks its department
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
    typed, standard, joints, joint = _typed_words(text), [], [], ""
    for word in typed:
        if own := _standard(word):
            standard.append(own)
            joints.append(joint)
        joint = "" if own else joint or _JOINTS.get(word.lower(), "")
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
    return Phrase(
        text.strip(), words, tuple(joints), is_acronym, words != tuple(standard), initials
    )


def words_in(text: str) -> Words:
    """Returns a text's standard words, as its phrase would have them."""
    return tuple([_corrected(word) for word in map(_standard, _typed_words(text)) if word])


def _typed_words(text: str) -> list[str]:
    undotted = _DOTTED_ACRONYM.sub(_undotted, text) if "." in text else text
    plain = without_accents(undotted).replace("'", "").replace("’", "").replace("&", " and ")
    return _WORD.findall(plain)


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


@lru_cache(maxsize=2**15)
def loose_word(word: str) -> str:
    """Returns a word normalised across languages and scripts. A short name may give several."""
    plain = transliterated(_ALSO_KNOWN_AS.get(word, word).replace("_", " "))
    return plain if word.isascii() else plain.replace("daxue", "universiti")  # "daxue" is 大学.


def loose(words: Words) -> Words:
    """Returns the words normalised across languages and scripts."""
    return tuple(" ".join(map(loose_word, words)).split()) or words


def key_of(words: Words) -> str:
    """Returns a key that is equal for the same words in any order, language and script."""
    return " ".join(sorted(loose(words)))


@cache
def loose_generic_words() -> frozenset[str]:
    return frozenset(loose(tuple(GENERIC)))


@cache
def countries() -> dict[Words, str]:
    """Returns the code of each country, by the words of its names."""
    import pycountry

    informal = {
        "AE": "UAE",
        "BR": "Brasil",
        "CH": "Schweiz, Suisse",
        "CN": "PRC, PR China, P. R. China",
        "HK": "Hong Kong SAR",
        "IT": "Italia",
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
