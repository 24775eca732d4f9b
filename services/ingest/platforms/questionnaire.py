"""From a platform's review questions, which are each chair's own, to the conference's form.

With no form set, questions are told by their wording, and a warning says which were taken.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

from peerage.services.ingest.platforms import wording
from peerage.services.ingest.platforms.responses import Answer, Response
from peerage.services.ingest.platforms.translation import Translation
from peerage.shared.domain import answers as form_answers
from peerage.shared.domain.forms import IJCNN, FormQuestion
from peerage.shared.domain.names import fold
from peerage.shared.errors import Place, listed, shown
from peerage.shared.records.kinds import META_REVIEWS, REVIEWS

_CRITERIA = ("relevance", "technical", "novelty", "presentation")


def add_reviews(into: Translation, responses: Sequence[Response]) -> None:
    if not responses:
        return
    choices, form = wording.choices_in(responses), into.batch.form
    questions = dict((form or IJCNN).questions, confidence=(form or IJCNN).confidence)
    found = wording.headings_for(choices, questions)
    on_form = form or all(
        name in found and all(a.on(questions[name].scale) for a in choices[found[name]])
        for name in ("recommendation", *_CRITERIA)
    )
    needed = [n for n, q in questions.items() if q.default is None and n != "confidence"]
    if not on_form:
        confidence, needed = found.get("confidence"), ["score"]
        overall = found.get("recommendation") or wording.only_other(choices, confidence)
        found = {n: h for n, h in {"score": overall, "confidence": confidence}.items() if h}
    if not _announce(into, responses[0].place, found, needed, choices):
        return
    values = {}
    for name, heading in found.items():
        if name == "confidence" and not form:
            values[name] = _confidences(choices[heading])
        elif on_form:
            values[name] = _on_form(choices[heading], questions[name])
        else:
            values[name] = _overall(into, responses[0].place, choices[heading])
    _add_each(into, responses, found, values, needed, choices)


def _add_each(
    into: Translation,
    responses: Iterable[Response],
    found: Mapping[str, str],
    values: Mapping[str, Mapping[Answer, Any]],
    needed: Collection[str],
    choices: Collection[str],
) -> None:
    for response in responses:
        given = {
            name: values[name].get(response.answers.get(h, Answer(""))) for name, h in found.items()
        }
        if any(given[name] is None for name in needed):
            into.report.tally(response.place.file, "skipped, as they give no score yet")
            continue
        own = {n: given.pop(n) for n in [*given] if n not in (*form_answers.COLUMNS, "confidence")}
        prose = [a.label for h, a in response.answers.items() if h not in choices and a.label]
        text = response.text or "\n\n".join(prose)
        others = {name: value for name, value in own.items() if value is not None}
        place, paper, reviewer, *_ = response
        into.pair(REVIEWS, place, paper, reviewer, **given, answers=others, text=text)


def add_meta_reviews(into: Translation, responses: Sequence[Response]) -> None:
    if not responses:
        return
    choices, question = wording.choices_in(responses), (into.batch.form or IJCNN).meta_review
    heading = wording.headings_for(choices, {"recommendation": question}).get("recommendation")
    if (heading := heading or wording.only_other(choices, None)) is None:
        _announce(into, responses[0].place, {}, ["recommendation"], choices)
        return
    values = _on_form(choices[heading], question)
    if question == IJCNN.meta_review:
        values = {answer: wording.verdict(answer.label) for answer in choices[heading]}
        if None in values.values():
            values |= {answer: answer.number for answer in values if answer.number is not None}
    for response in responses:
        if (value := values.get(response.answers.get(heading, Answer("")))) is None:
            into.report.tally(response.place.file, "skipped, as they give no recommendation")
        else:
            into.pair(META_REVIEWS, *response[:3], recommendation=value)


def _announce(
    into: Translation,
    place: Place,
    found: Mapping[str, str],
    needed: Iterable[str],
    choices: Collection[str],
) -> bool:
    if missing := [name for name in needed if name not in found]:
        into.report.fault(
            Place(place.file),
            missing[0],
            f"no question is clearly this one, of {listed(map(shown, choices), 30) or 'none'}; "
            "give its `column` under decisions.form",
        )
        return False
    taken = "; ".join(f"{name} is {shown(heading, 40)}" for name, heading in found.items())
    into.report.warn(f"{place.file}: {taken}")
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
        return {
            a: a.label if (worded := wording.verdict(a.label)) is None else worded for a in answers
        }
    sides = [
        [n for a, n in numbers.items() if sign * (wording.verdict(a.label) or 0) > 0]
        for sign in (1, -1)
    ]
    if all(sides) and fmean(sides[0]) < fmean(sides[1]):
        into.report.warn(f"{place.file}: its lower numbers are the better, so they were negated")
        return {answer: -number for answer, number in numbers.items()}
    return dict(numbers)


def _confidences(answers: Collection[Answer]) -> dict[Answer, Any]:
    """A platform's numbers are codes. As at IJCNN, 1 to 5 become weights of 0.8 to 1.2."""
    if all(answer.on(IJCNN.confidence.scale) for answer in answers):
        return {answer: answer.label for answer in answers}
    numbers = {answer: answer.number for answer in answers if answer.number is not None}
    low, high = min([1, *numbers.values()]), max([5, *numbers.values()])
    return {a: round(0.8 + 0.4 * (number - low) / (high - low), 6) for a, number in numbers.items()}
