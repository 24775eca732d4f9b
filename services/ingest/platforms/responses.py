"""A review as a platform exports it, and what the wording of its questions and answers means."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from peerage.shared.domain.answers import is_abstention
from peerage.shared.domain.forms import FormQuestion
from peerage.shared.domain.names import fold
from peerage.shared.domain.scales import Scale
from peerage.shared.errors import Place

_NUMBER = re.compile(
    r"\s*([-+−]?[0-9]{1,9}(?:[.,][0-9]+)?(?:[eE][-+]?[0-9]{1,2})?)\s*(?:$|[-–—:.()=]\s*\D)"
)

_WORDING = {
    "confidence": ["confiden", "expertise", "^revexp"],
    "recommendation": ["overall", "^ovemer", "recommend", "final|decision", "rating|score|evaluat"],
    "relevance": ["relevan"],
    "technical": ["technical"],
    "novelty": ["novel|original"],
    "presentation": ["presentation|clarity"],
    "award": ["award"],
}
_VERDICTS = (
    (r"strong(ly)? accept|award", 3),
    (r"strong(ly)? reject", -3),
    (r"(weak|probabl|lean|borderline).*accept", 1),
    (r"(weak|probabl|lean|borderline).*reject", -1),
    (r"border|maybe|discuss|undecided|neutral", 0),
    (r"reject", -2),
    (r"accept|oral|poster|spotlight", 2),
)


class ReviewAnswer(NamedTuple):
    """The answer to one question of a review form."""

    label: str
    code: str = ""  # The platform's number for it, if it gives one beside the label.

    def __bool__(self) -> bool:
        """Whether the question was answered: neither left blank nor marked as N/A."""
        return bool(self.label or self.code) and not is_abstention(self.label)

    @property
    def number(self) -> float | None:
        """Returns the number that the code or the label starts with, as in "3: Good"."""
        match = _NUMBER.match(unicodedata.normalize("NFKC", self.code or self.label))
        return float(match[1].replace(",", ".").replace("−", "-")) if match else None

    def on(self, scale: Scale) -> str | None:
        """Returns the label as the scale spells it, or None if the scale lacks it."""
        try:
            checked = scale.check(self.label)
        except ValueError:
            return None
        return checked if isinstance(checked, str) else None


class Response(NamedTuple):
    """One review or meta-review, before its questions are matched to the conference's form."""

    place: Place
    paper: str
    reviewer: str
    answers: Mapping[str, ReviewAnswer]  # by heading
    text: str = ""
    earlier: Mapping[str, ReviewAnswer] = {}  # its first answers, where an export still has them


def choices_in(responses: Iterable[Response]) -> dict[str, set[ReviewAnswer]]:
    """Returns the distinct answers to each multiple-choice or numeric question, by heading."""
    given: dict[str, set[ReviewAnswer]] = {}
    for response in responses:
        for heading, answer in (*response.answers.items(), *response.earlier.items()):
            answers = given.setdefault(heading, set())
            if answer:
                answers.add(answer)

    def is_choice(answers: Collection[ReviewAnswer]) -> bool:
        brief = all(len(answer.label) < 40 and not answer.label.endswith(".") for answer in answers)
        return all(answer.number is not None for answer in answers) or (
            brief and len(answers) <= 15
        )

    return {
        heading: answers for heading, answers in given.items() if answers and is_choice(answers)
    }


def headings_for(choices: Collection[str], questions: Mapping[str, FormQuestion]) -> dict[str, str]:
    """Matches each question of the form to the heading in which its keywords come earliest.

    Questions that name their `column` are matched first, and then confidence and award.
    """
    headings: dict[str, str] = {}

    def turn(name: str) -> tuple[bool, bool]:
        return not questions[name].column, name not in ("confidence", "award")

    for name in sorted(questions, key=turn):
        question = questions[name]
        patterns = [re.escape(name.replace("_", " ")), *_WORDING.get(name, ())]
        if name in ("score", "recommendation"):
            patterns = _WORDING["recommendation"]
        if question.column:
            patterns = [rf"(?<!\w){re.escape(fold(question.column))}(?!\w)"]
        for pattern in patterns:
            free = (heading for heading in choices if heading not in headings.values())
            hits = [
                (hit.start(), heading)
                for heading in free
                if (hit := re.search(pattern, fold(heading)))
            ]
            if near := [hit for hit in hits if hit[0] < 80 or question.column]:
                headings[name] = min(near, key=lambda hit: hit[0])[1]
                break
    return headings


def guess_overall_heading(
    choices: Mapping[str, Collection[ReviewAnswer]], taken: str | None
) -> str | None:
    """Returns the only heading with answers like "accept", or else the only heading left."""
    others = [heading for heading in choices if heading != taken]
    worded = [
        heading
        for heading in others
        if all(score_of_label(answer.label) is not None for answer in choices[heading])
    ]
    if len(worded) == 1:
        return worded[0]
    return others[0] if len(others) == 1 else None


def score_of_label(label: str) -> int | None:
    """Returns the score from -3 to 3 that words such as "weak accept" stand for, or None."""
    start = fold(label)[:40]
    return next((value for pattern, value in _VERDICTS if re.search(pattern, start)), None)
