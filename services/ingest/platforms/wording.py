"""Telling what a review question asks, and what an answer says, from their words."""

import re
from collections.abc import Collection, Iterable, Mapping

from peerage.services.ingest.platforms.responses import Answer, Response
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


def choices_in(responses: Iterable[Response]) -> dict[str, set[Answer]]:
    """The answers to each question that is not prose."""
    given: dict[str, set[Answer]] = {}
    for response in responses:
        for heading, answer in response.answers.items():
            given.setdefault(heading, set()).update([answer] if any(answer) else [])

    def is_choice(answers: Collection[Answer]) -> bool:
        brief = all(len(answer.label) < 40 and not answer.label.endswith(".") for answer in answers)
        return all(answer.number is not None for answer in answers) or (
            brief and len(answers) <= 15
        )

    return {
        heading: answers for heading, answers in given.items() if answers and is_choice(answers)
    }


def headings_for(choices: Collection[str], questions: Mapping[str, FormQuestion]) -> dict[str, str]:
    """For each question, the heading that has its wording earliest. Confidence chooses first."""
    found: dict[str, str] = {}
    in_turn = sorted(
        questions.items(), key=lambda q: (not q[1].column, q[0] not in ("confidence", "award"))
    )
    for name, question in in_turn:
        patterns = [re.escape(name.replace("_", " ")), *_WORDING.get(name, ())]
        if name in ("score", "recommendation"):
            patterns = _WORDING["recommendation"]
        if question.column:
            patterns = [rf"(?<!\w){re.escape(fold(question.column))}(?!\w)"]
        for pattern in patterns:
            free = (heading for heading in choices if heading not in found.values())
            hits = [(hit.start(), h) for h in free if (hit := re.search(pattern, fold(h)))]
            if near := [hit for hit in hits if hit[0] < 80 or question.column]:
                found[name] = min(near, key=lambda hit: hit[0])[1]
                break
    return found


def only_other(choices: Mapping[str, Collection[Answer]], taken: str | None) -> str | None:
    """The one question that could be the overall one: by its answers, or for want of others."""
    others = [heading for heading in choices if heading != taken]
    worded = [h for h in others if all(verdict(a.label) is not None for a in choices[h])]
    return next((headings[0] for headings in (worded, others) if len(headings) == 1), None)


def verdict(label: str) -> int | None:
    start = fold(label)[:40]
    return next((value for pattern, value in _VERDICTS if re.search(pattern, start)), None)
