"""Readable names, titles, abstracts and review texts, put together from phrases.toml."""

import re
import tomllib
from importlib.resources import files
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

    def paper(self, mixture: Floats) -> dict[str, str]:
        """Returns the title and the abstract of a paper on a mixture of topics."""
        for _ in range(_TRIES_FOR_A_NEW_TITLE):
            slots = self._slots(mixture)
            in_title_case = {name.title(): _title_case(text) for name, text in slots.items()}
            title = self._rng.choice(self._patterns).format(**in_title_case)
            if title not in self._used:
                break
        self._used.add(title)
        return {"title": title, "abstract": f"{_abstract(self._rng, slots)} {DISCLAIMER}"}

    def paragraph(self, mixture: Floats) -> str:
        return _abstract(self._rng, self._slots(mixture))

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


def review_text(title: str, opinion: float, rng: np.random.Generator) -> str:
    """Returns a short review, with more praise the higher the opinion, which is about -3 to 3."""
    phrases, praise = _PHRASES["review"], int(np.clip(round(2 + opinion), 0, 4))
    points = [
        *rng.choice(phrases["praise"], praise, replace=False),
        *rng.choice(phrases["criticism"], 4 - praise, replace=False),
    ]
    sentences = [rng.choice(phrases["summary"]), *points, rng.choice(phrases["question"])]
    filled = [_fill(sentence, rng, {"title": title}) for sentence in sentences]
    return " ".join([*filled, "This review is synthetic."])


def _abstract(rng: np.random.Generator, slots: dict[str, str]) -> str:
    return " ".join(_fill(rng.choice(each), rng, slots) for each in _PHRASES["abstract"])


def _fill(sentence: str, rng: np.random.Generator, slots: dict[str, str]) -> str:
    """Fills in a sentence. Its random numbers keep reviews from looking copied from each other."""
    start = rng.integers(10, 600)
    lines = f"lines {start} to {start + rng.integers(2, 30)}"
    return sentence.format(
        **slots, number=rng.integers(5, 40), digit=rng.integers(2, 7), lines=lines
    )


def _title_case(text: str) -> str:
    return _FIRST_LETTER.sub(lambda letter: letter[0].upper(), text)
