"""Maps the questions of a platform's review form to those of the conference's form.

Every chair words their own questions. If no form is set, questions are recognised by their wording,
and a notice says which were used.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

from peerage.services.ingest.platforms import rebuttals
from peerage.services.ingest.platforms.responses import (
    Response,
    ReviewAnswer,
    choices_in,
    guess_overall_heading,
    headings_for,
    score_of_label,
)
from peerage.services.ingest.platforms.translation import Translation
from peerage.shared.domain import answers as form_answers
from peerage.shared.domain import review_parts, scales
from peerage.shared.domain.forms import IJCNN, FormQuestion
from peerage.shared.domain.names import fold
from peerage.shared.domain.statuses import verdict_of
from peerage.shared.errors import Place, listed, shown
from peerage.shared.notices import FileNotice
from peerage.shared.records.kinds import META_REVIEWS, REVIEWS

_REVIEW_FIELDS = (*form_answers.COLUMNS, "confidence")  # Other answers go in `answers`.
_CRITERIA = ("relevance", "technical", "novelty", "presentation")


def add_reviews(translation: Translation, responses: Sequence[Response]) -> None:
    """Adds one file's reviews, as answers on the form or else as an overall score."""
    if not responses:
        return
    form = translation.batch.form
    responses = rebuttals.joined(responses, form, translation.report)
    choices = choices_in(responses)
    questions = dict((form or IJCNN).questions, confidence=(form or IJCNN).confidence)
    headings = headings_for(choices, questions)
    on_form = form or all(
        name in headings
        and all(answer.on(questions[name].scale) for answer in choices[headings[name]])
        for name in ("recommendation", *_CRITERIA)
    )
    needed = [
        name
        for name, question in questions.items()
        if question.default is None and name != "confidence"
    ]
    if not on_form:
        needed = ["score"]
        confidence = headings.get("confidence")
        overall = headings.get("recommendation") or guess_overall_heading(choices, confidence)
        headings = {
            name: heading
            for name, heading in {"score": overall, "confidence": confidence}.items()
            if heading
        }
    if not _report_headings(translation, responses[0].place, headings, needed, choices):
        return
    values = {}
    for name, heading in headings.items():
        if name == "confidence" and not form:
            values[name] = _confidences(choices[heading])
        elif on_form:
            values[name] = _form_values(choices[heading], questions[name])
        else:
            values[name] = _overall_scores(translation, responses[0].place, choices[heading])
    if not on_form and (in_words := _recommendations(values["score"])):
        headings["recommendation"], values["recommendation"] = headings["score"], in_words
    _add_each(translation, responses, headings, values, needed, choices)


def _add_each(
    translation: Translation,
    responses: Collection[Response],
    headings: Mapping[str, str],
    values: Mapping[str, Mapping[ReviewAnswer, Any]],
    needed: Collection[str],
    choices: Collection[str],
) -> None:
    """Adds each response that has a `needed` answer. Its prose becomes the review's text."""
    in_prose = {h for r in responses for h, a in r.answers.items() if h not in choices and a.label}
    for response in responses:
        given = {
            name: values[name].get(response.answers.get(heading, ReviewAnswer("")))
            for name, heading in headings.items()
        }
        if needed and all(given[name] is None for name in needed):
            translation.report.skip(response.place.file, "review", "the score is missing")
            continue
        fields = {name: value for name, value in given.items() if name in _REVIEW_FIELDS}
        prose = [
            (heading, answer.label)
            for heading, answer in response.answers.items()
            if heading not in choices and answer.label
        ]
        text = review_parts.joined(prose) if len(in_prose) > 1 else "".join(dict(prose).values())
        text = response.text or text
        others = {
            name: value for name, value in given.items() if name not in fields and value is not None
        }
        earlier = {
            name: values[name][answer]
            for name, heading in headings.items()
            if (answer := response.earlier.get(heading)) and answer in values[name]
        }
        place, paper, reviewer, *_ = response
        more: dict[str, Any] = {"answers": others, "text": text, "earlier": earlier}
        more |= {"is_snapshot": True} if form_answers.stage_of_file(place.file) < 0 else {}
        translation.add_pair(REVIEWS, place, paper, reviewer, **fields, **more)


def add_meta_reviews(translation: Translation, responses: Sequence[Response]) -> None:
    """Adds the recommendations in one file's meta-reviews."""
    if not responses:
        return
    responses = rebuttals.joined(responses, None, translation.report)
    choices = choices_in(responses)
    question = (translation.batch.form or IJCNN).meta_review
    heading = headings_for(choices, {"recommendation": question}).get("recommendation")
    if (heading := heading or guess_overall_heading(choices, None)) is None:
        _report_headings(translation, responses[0].place, {}, ["recommendation"], choices)
        return
    _report_headings(translation, responses[0].place, {"recommendation": heading}, [], choices)
    values = _form_values(choices[heading], question)
    if question == IJCNN.meta_review:
        values = {answer: score_of_label(answer.label) for answer in choices[heading]}
        if None in values.values():
            values |= {answer: answer.number for answer in values if answer.number is not None}
    for place, paper, reviewer, answers, *_ in responses:
        if (value := values.get(answers.get(heading, ReviewAnswer("")))) is None:
            translation.report.skip(place.file, "meta-review", "the recommendation is missing")
        else:
            translation.add_pair(META_REVIEWS, place, paper, reviewer, recommendation=value)


def _report_headings(
    translation: Translation,
    place: Place,
    headings: Mapping[str, str],
    needed: Iterable[str],
    choices: Collection[str],
) -> bool:
    """Reports which heading each question got. Returns False if a needed question has none."""
    if missing := [name for name in needed if name not in headings]:
        translation.report.fault(
            Place(place.file),
            missing[0],
            f"no question clearly matches, among {listed(map(shown, choices), 30) or 'none'}; "
            "name the right one as `column` under `decisions.form`",
        )
        return False
    report, file = translation.report, place.file
    for name, heading in headings.items():
        report.note(FileNotice.QUESTIONS_MATCHED(file=file, heading=heading, question=name))
    for heading in choices:
        if heading not in headings.values():
            report.note(FileNotice.QUESTIONS_NOT_USED(file=file, heading=heading))
    return True


def _form_values(
    answers: Iterable[ReviewAnswer], question: FormQuestion
) -> dict[ReviewAnswer, Any]:
    """Maps each answer to its value on the conference's form.

    A label that the form lacks is kept, so that validation reports it with its row.
    """
    if question == IJCNN.questions["award"]:
        return {answer: "yes" if fold(answer.label).startswith("y") else "no" for answer in answers}
    by_label = question.labels and not all(
        answer.number is not None and not answer.on(question.scale) for answer in answers
    )
    return {
        answer: answer.label if by_label or answer.number is None else answer.number
        for answer in answers
    }


def _overall_scores(
    translation: Translation, place: Place, answers: Collection[ReviewAnswer]
) -> dict[ReviewAnswer, Any]:
    """Maps each answer to the platform's number, negated if the labels show that lower is better.

    Answers without numbers are scored by their letter, with A as the best, or by their wording.
    """
    numbers = {answer: answer.number for answer in answers if answer.number is not None}
    if len(numbers) < len(answers):
        if all(re.fullmatch("[A-Z]", answer.label) for answer in answers):
            return {answer: ord("A") - ord(answer.label) for answer in answers}
        return {
            answer: answer.label if (worded := score_of_label(answer.label)) is None else worded
            for answer in answers
        }
    verdicts = {answer: score_of_label(answer.label) or 0 for answer in numbers}
    accepting = [number for answer, number in numbers.items() if verdicts[answer] > 0]
    rejecting = [number for answer, number in numbers.items() if verdicts[answer] < 0]
    if accepting and rejecting and fmean(accepting) < fmean(rejecting):
        translation.report.note(FileNotice.SCORES_NEGATED(file=place.file))
        return {answer: -number for answer, number in numbers.items()}
    return dict(numbers)


def _recommendations(scores: Mapping[ReviewAnswer, Any]) -> dict[ReviewAnswer, str]:
    """Maps each answer to a text like "2: Weak reject", if any of the labels means rejection."""
    if all(verdict_of(answer.label) is not False for answer in scores):
        return {}
    return {
        answer: answer.label if answer.label[:1].isdigit() else f"{score:g}: {answer.label}"
        for answer, score in scores.items()
        if not isinstance(score, str)
    }


def _confidences(answers: Collection[ReviewAnswer]) -> dict[ReviewAnswer, Any]:
    """Maps each answer to a confidence. A platform's numbers are codes, so are made weights."""
    if all(answer.on(IJCNN.confidence.scale) for answer in answers):
        return {answer: answer.label for answer in answers}
    numbers = {answer: answer.number for answer in answers if answer.number is not None}
    weights = scales.confidence_weights(set(numbers.values()))
    return {answer: weights[number] for answer, number in numbers.items()}
