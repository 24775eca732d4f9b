"""Readable names, titles, abstracts and review texts, put together from phrases.toml."""

import re
import tomllib
from importlib.resources import files
from itertools import count
from typing import NamedTuple

import numpy as np

from peerage.shared.numerics.arrays import Floats

# Every abstract ends with this sentence, by which the sample's papers are also recognised.
DISCLAIMER = "This paper is synthetic."

_PHRASES = tomllib.loads(files(__package__).joinpath("phrases.toml").read_text("utf-8"))
_AREAS: dict[str, dict[str, list[str]]] = _PHRASES["areas"]
_GIVEN_NAMES = _PHRASES["given_names"].split()
_FAMILY_NAMES = [
    stem + ending
    for stems, endings in _PHRASES["family_names"]
    for stem in stems.split()
    for ending in endings.split()
]
_NAME_STEP = 77  # shares no factor with the number of family names, so it reaches each once
_FIRST_LETTER = re.compile(r"\b[a-z]")
_TRIES_FOR_A_NEW_TITLE = 50
_SYLLABLES = _PHRASES["syllables"].split()
_INVENTED_NAME_STEP = 2777  # shares no factor with the number of syllables
_POINTS = 6  # of praise or criticism in a review
_SLOT = re.compile(r"\{(\w+)\}")
_SENTENCE_END = re.compile(r"(?<=\.) ")
_TERMS = {"system": re.compile(r"\w+Net\b"), "benchmark": re.compile(r"\w+Bench\b")} | {
    slot: re.compile("|".join(term for area in _AREAS.values() for term in area[slot]))
    for slot in ("method", "task", "obstacle", "data")
}


class Institution(NamedTuple):
    name: str
    domain: str
    region: str


INSTITUTIONS = [
    Institution(
        f"University of {town}" if number % 3 else f"{town} Institute of Technology",
        f"{town.lower()}.example",
        region,
    )
    for region, towns in _PHRASES["towns"].items()
    for number, town in enumerate(towns.split())
]
LABORATORIES = [
    Institution(f"{town} Research Laboratory", f"{town.lower()}.example", region)
    for region, town in _PHRASES["laboratories"].items()
]


def person_name(number: int) -> str:
    """Returns the name of the n-th person. The first 15,000 all differ."""
    family = _FAMILY_NAMES[number * _NAME_STEP % len(_FAMILY_NAMES)]
    return f"{_GIVEN_NAMES[number % len(_GIVEN_NAMES)]} {family}"


def subject_area(topic: int) -> str:
    return list(_AREAS)[topic % len(_AREAS)]


class Writer:
    """Writes titles and abstracts, and avoids using a title twice."""

    def __init__(self, rng: np.random.Generator, titles: str) -> None:
        self._rng = rng
        self._patterns = _PHRASES["titles"][titles]
        self._used: set[str] = set()
        # Submissions take the even names and publications the odd ones, so that none has both.
        self._names = map(_invented_name, count(list(_PHRASES["titles"]).index(titles), 2))

    def paper(self, mixture: Floats) -> dict[str, str]:
        """Returns the title and the abstract of a paper on a mixture of topics."""
        for _ in range(_TRIES_FOR_A_NEW_TITLE):
            slots = self._slots(mixture)
            in_title_case = {name.title(): _title_case(text) for name, text in slots.items()}
            title = self._rng.choice(self._patterns).format(**in_title_case)
            if title not in self._used:
                break
        self._used.add(title)
        slots |= {"system": f"{next(self._names)}Net", "benchmark": f"{next(self._names)}Bench"}
        return {"title": title, "abstract": f"{_abstract(self._rng, slots)} {DISCLAIMER}"}

    def paragraph(self, mixture: Floats, abstract: str) -> str:
        """Returns a paragraph of the main text of the paper with this abstract."""
        terms = terms_in(abstract)
        names = {slot: terms[slot] for slot in ("system", "benchmark")}
        return _abstract(self._rng, self._slots(mixture) | names)

    def _slots(self, mixture: Floats) -> dict[str, str]:
        """Draws a paper's terms from its main area, and a further task from any of its areas."""
        area = _AREAS[subject_area(int(mixture.argmax()))]
        second_area = _AREAS[subject_area(self._rng.choice(len(mixture), p=mixture))]
        terms = {slot: self._rng.permutation(options).tolist() for slot, options in area.items()}
        other_tasks = [task for task in second_area["task"] if task != terms["task"][0]]
        return {slot: options[0] for slot, options in terms.items()} | {
            "other_method": terms["method"][1],
            "other_task": self._rng.choice(other_tasks),
        }


def retitled(abstract: str) -> dict[str, str]:
    """Returns a paper as it is submitted again, with its sentences reordered and a new title."""
    problem, method, result, outlook, _ = _SENTENCE_END.split(abstract)
    terms = terms_in(abstract)
    return {
        "title": f"{terms['system']}: Another Look at {_title_case(terms['task'])}",
        "abstract": " ".join([problem, method, outlook, result, DISCLAIMER]),
    }


def terms_in(text: str) -> dict[str, str]:
    """Returns the first term of each kind in a paper's text, or a general word if it has none."""
    found = {slot: pattern.search(text) for slot, pattern in _TERMS.items()}
    return {slot: match[0] if match else f"the {slot}" for slot, match in found.items()}


def review_sentences(
    title: str, abstract: str, opinion: float, rng: np.random.Generator
) -> list[str]:
    """Returns a short review, with more praise the higher the opinion, which is about -3 to 3."""
    phrases, terms = _PHRASES["review"]["sentences"], terms_in(f"{abstract} {title.lower()}")
    praise = int(np.clip(round(_POINTS / 2 + opinion), 0, _POINTS))
    counts = {
        "opening": 1,
        "summary": 1,
        "praise": praise,
        "criticism": _POINTS - praise,
        "question": 2,
    }
    options = _PHRASES["review"]["slots"] | {slot: [term] for slot, term in terms.items()}
    options |= {"term": list(terms.values()), "title": [title]}
    unused: dict[str, list[str]] = {}

    def drawn(slot: re.Match[str]) -> str:
        if not unused.get(slot[1]):
            unused[slot[1]] = rng.permutation(options[slot[1]]).tolist()
        return unused[slot[1]].pop()

    return [
        _SLOT.sub(drawn, sentence)
        for kind, wanted in counts.items()
        for sentence in rng.choice(phrases[kind], wanted, replace=False)
    ]


def _abstract(rng: np.random.Generator, slots: dict[str, str]) -> str:
    sentences = (rng.choice(each) for each in _PHRASES["abstract"])
    return " ".join(each.format(**slots, number=rng.integers(5, 40)) for each in sentences)


def _invented_name(number: int) -> str:
    """Returns the n-th name for a system or a benchmark. The first 8,000 all differ."""
    base = len(_SYLLABLES)
    digits = np.unravel_index((number + 1) * _INVENTED_NAME_STEP % base**3, (base,) * 3)
    return "".join(_SYLLABLES[digit] for digit in digits).title()


def _title_case(text: str) -> str:
    return _FIRST_LETTER.sub(lambda letter: letter[0].upper(), text)
