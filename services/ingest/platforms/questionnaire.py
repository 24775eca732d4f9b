"""From a platform's review questions, which are each chair's own, to the conference's form.

With no form set, questions are told by their wording, and a warning says which were taken.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from peerage.services.ingest.platforms.translation import Translation
from peerage.shared.api.forms import IJCNN, FormQuestion
from peerage.shared.catalogue import answers as form_answers
from peerage.shared.catalogue.kinds import META_REVIEWS, REVIEWS
from peerage.shared.catalogue.names import fold
from peerage.shared.errors import Place, listed, shown
from peerage.shared.scales import Scale


class Answer(NamedTuple):
    label: str
    code: str = ""  # The platform's number for it, if it gives one beside the label.

    @property
    def number(self) -> float | None:
        found = _NUMBER.match(unicodedata.normalize("NFKC", self.code or self.label))
        return float(found[1].replace(",", ".").replace("−", "-")) if found else None

    def on(self, scale: Scale) -> str | None:
        """Its label, if the scale has it."""
        try:
            checked = scale.check(self.label)
        except ValueError:
            return None
        return checked if isinstance(checked, str) else None


class Response(NamedTuple):
    place: Place
    paper: str
    reviewer: str
    answers: Mapping[str, Answer]  # by heading
    text: str = ""


_NUMBER = re.compile(
    r"\s*([-+−]?[0-9]{1,9}(?:[.,][0-9]+)?(?:[eE][-+]?[0-9]{1,2})?)\s*(?:$|[-:.(]\s*\D)"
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
_CRITERIA = ("relevance", "technical", "novelty", "presentation")
_VERDICTS = (
    (r"strong(ly)? accept|award", 3),
    (r"strong(ly)? reject", -3),
    (r"(weak|probabl|lean|borderline).*accept", 1),
    (r"(weak|probabl|lean|borderline).*reject", -1),
    (r"border|maybe|discuss|undecided|neutral", 0),
    (r"reject", -2),
    (r"accept|oral|poster|spotlight", 2),
)


def add_reviews(into: Translation, responses: Sequence[Response]) -> None:
    if not responses:
        return
    choices, form = _choices(responses), into.draft.form
    questions = dict((form or IJCNN).questions, confidence=(form or IJCNN).confidence)
    found = _headings(choices, questions)
    on_form = form or all(
        name in found and all(a.on(questions[name].scale) for a in choices[found[name]])
        for name in ("recommendation", *_CRITERIA)
    )
    if not on_form:
        overall = found.get("recommendation") or _only_other(choices, found.get("confidence"))
        found = {
            n: h for n, h in {"score": overall, "confidence": found.get("confidence")}.items() if h
        }
    needed = (
        [n for n, q in questions.items() if q.default is None and n != "confidence"]
        if on_form
        else ["score"]
    )
    if not _announce(into, responses[0].place, found, needed, choices):
        return
    values = {
        name: _on_form(choices[heading], questions[name])
        if on_form
        else _overall(into, responses[0].place, choices[heading])
        for name, heading in found.items()
        if name != "confidence" or form
    }
    if "confidence" in found and not form:
        values["confidence"] = _confidences(choices[found["confidence"]])
    for response in responses:
        given = {
            name: values[name].get(response.answers.get(h, Answer(""))) for name, h in found.items()
        }
        if any(given[name] is None for name in needed):
            into.findings.tally(response.place.file, "skipped, as they give no score yet")
            continue
        own = {n: given.pop(n) for n in [*given] if n not in (*form_answers.COLUMNS, "confidence")}
        prose = [a.label for h, a in response.answers.items() if h not in choices and a.label]
        text = response.text or "\n\n".join(prose)
        others = {name: value for name, value in own.items() if value is not None}
        into.pair(
            REVIEWS,
            response.place,
            response.paper,
            response.reviewer,
            **given,
            answers=others,
            text=text,
        )


def add_meta_reviews(into: Translation, responses: Sequence[Response]) -> None:
    if not responses:
        return
    choices, question = _choices(responses), (into.draft.form or IJCNN).meta_review
    heading = _headings(choices, {"recommendation": question}).get("recommendation") or _only_other(
        choices, None
    )
    found = {"recommendation": heading} if heading else {}
    if heading is None:
        _announce(into, responses[0].place, found, ["recommendation"], choices)
        return
    values = _on_form(choices[heading], question)
    if question == IJCNN.meta_review:
        worded = {answer: _verdict(answer.label) for answer in choices[heading]}
        values = (
            worded
            if None not in worded.values()
            else {a: a.number if a.number is not None else worded[a] for a in worded}
        )
    for response in responses:
        if (value := values.get(response.answers.get(heading, Answer("")))) is None:
            into.findings.tally(response.place.file, "skipped, as they give no recommendation")
        else:
            into.pair(META_REVIEWS, *response[:3], recommendation=value)


def _choices(responses: Iterable[Response]) -> dict[str, set[Answer]]:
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


def _headings(choices: Collection[str], questions: Mapping[str, FormQuestion]) -> dict[str, str]:
    """For each question, the heading that has its wording earliest. Confidence chooses first."""
    found: dict[str, str] = {}
    for name, question in sorted(
        questions.items(), key=lambda q: (not q[1].column, q[0] not in ("confidence", "award"))
    ):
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


def _only_other(choices: Mapping[str, Collection[Answer]], taken: str | None) -> str | None:
    """The one question that could be the overall one: by its answers, or for want of others."""
    others = [heading for heading in choices if heading != taken]
    worded = [h for h in others if all(_verdict(a.label) is not None for a in choices[h])]
    return next((headings[0] for headings in (worded, others) if len(headings) == 1), None)


def _announce(
    into: Translation,
    place: Place,
    found: Mapping[str, str],
    needed: Iterable[str],
    choices: Collection[str],
) -> bool:
    if missing := [name for name in needed if name not in found]:
        into.findings.fault(
            Place(place.file),
            missing[0],
            f"no question is clearly this one, of {listed(map(shown, choices), 30) or 'none'}; "
            "give its `column` under decisions.form",
        )
        return False
    taken = "; ".join(f"{name} is {shown(heading, 40)}" for name, heading in found.items())
    into.findings.warn(f"{place.file}: {taken}")
    return True


def _on_form(answers: Iterable[Answer], question: FormQuestion) -> dict[Answer, Any]:
    """A label that the form does not have is passed on, so that its row is named."""
    if question == IJCNN.questions["award"]:
        return {a: "yes" if fold(a.label).startswith("y") else "no" for a in answers}
    by_label = question.labels and not all(
        a.number is not None and not a.on(question.scale) for a in answers
    )
    return {a: a.label if by_label or a.number is None else a.number for a in answers}


def _overall(into: Translation, place: Place, answers: Collection[Answer]) -> dict[Answer, Any]:
    """By the platform's numbers; turned round if the labels show that the lower is the better."""
    numbers = {answer: answer.number for answer in answers if answer.number is not None}
    if len(numbers) < len(answers):
        if all(re.fullmatch("[A-Z]", answer.label) for answer in answers):
            return {answer: -ord(answer.label) + ord("A") for answer in answers}
        return {a: a.label if (worded := _verdict(a.label)) is None else worded for a in answers}
    sides = [
        [n for a, n in numbers.items() if sign * (_verdict(a.label) or 0) > 0] for sign in (1, -1)
    ]
    if all(sides) and fmean(sides[0]) < fmean(sides[1]):
        into.findings.warn(f"{place.file}: its lower numbers are the better, so they were negated")
        return {answer: -number for answer, number in numbers.items()}
    return dict(numbers)


def _confidences(answers: Collection[Answer]) -> dict[Answer, Any]:
    """A platform's numbers are codes. As at IJCNN, 1 to 5 become weights of 0.8 to 1.2."""
    if all(answer.on(IJCNN.confidence.scale) for answer in answers):
        return {answer: answer.label for answer in answers}
    numbers = {answer: answer.number for answer in answers if answer.number is not None}
    low, high = min([1, *numbers.values()]), max([5, *numbers.values()])
    return {a: round(0.8 + 0.4 * (number - low) / (high - low), 6) for a, number in numbers.items()}


def _verdict(label: str) -> int | None:
    start = fold(label)[:40]
    return next((value for pattern, value in _VERDICTS if re.search(pattern, start)), None)
