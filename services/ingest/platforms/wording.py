"""Tells what a review question asks, and what an answer says, from their words."""

import re
from collections.abc import Collection, Iterable, Mapping

from peerage.services.ingest.platforms.responses import Response, ReviewAnswer
from peerage.shared.domain.forms import FormQuestion
from peerage.shared.domain.names import fold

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


def choices_in(responses: Iterable[Response]) -> dict[str, set[ReviewAnswer]]:
    """Returns, by heading, the answers that were given to each question that is not prose."""
    given: dict[str, set[ReviewAnswer]] = {}
    for response in responses:
        for heading, answer in response.answers.items():
            answers = given.setdefault(heading, set())
            if answer.label or answer.code:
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
    """Returns, for each question, the heading in which its wording comes earliest.

    Questions that name their `column` choose first, and then confidence and award.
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


def only_other(choices: Mapping[str, Collection[ReviewAnswer]], taken: str | None) -> str | None:
    """Returns the one heading that could be the overall score, by its answers or by default."""
    others = [heading for heading in choices if heading != taken]
    worded = [
        heading
        for heading in others
        if all(verdict(answer.label) is not None for answer in choices[heading])
    ]
    if len(worded) == 1:
        return worded[0]
    return others[0] if len(others) == 1 else None


def verdict(label: str) -> int | None:
    """Returns the score from -3 to 3 that words such as "weak accept" stand for, or None."""
    start = fold(label)[:40]
    return next((value for pattern, value in _VERDICTS if re.search(pattern, start)), None)
