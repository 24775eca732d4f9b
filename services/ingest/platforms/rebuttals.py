"""Joins a question that a form asks twice, before and after the rebuttal, into one question."""

import re
from collections.abc import Collection, Mapping, Sequence

from peerage.services.ingest.platforms.responses import (
    Response,
    ReviewAnswer,
    choices_in,
    headings_for,
    score_of_label,
)
from peerage.shared.domain.forms import PLAIN, Form
from peerage.shared.domain.names import fold
from peerage.shared.errors import Place, ValidationReport, shown

Choices = Mapping[str, Collection[ReviewAnswer]]

_EVENT = "(?:the )?(?:author'?s?'? )?(?:rebuttal|response|discussion|feedback)"
_LATER = re.compile(rf"\b(?:final|updated|revised|(?:post|after) ?{_EVENT})\b|^posreb")
_EARLIER = re.compile(rf"\b(?:initial|preliminary|original|(?:pre|before) ?{_EVENT})\b")
_NUMBER_OF_QUESTION = re.compile(r"^q\d+ ")
_TOLD_BY_ITS_START = 80  # characters of a heading; a question may go on to explain itself


def joined(
    responses: Sequence[Response], form: Form | None, report: ValidationReport
) -> Sequence[Response]:
    """Returns the reviews with one answer for each repeated question: the latest that they have."""
    choices = choices_in(responses)
    own_questions = set(headings_for(choices, form.questions).values()) if form else set()
    for later in filter(_is_later, choices):
        earlier = _asked_before(later, choices)
        if not (earlier and _has_scores(choices[later])) or {earlier, later} <= own_questions:
            continue
        is_partial = not all(response.answers.get(later) for response in responses)
        if is_partial and _are_numbers(choices[earlier]) != _are_numbers(choices[later]):
            message = (
                f"only some reviews answer {shown(later)}, and the others' {shown(earlier)} is on "
                "another scale. Complete the reviews, or leave one of the two questions out"
            )
            report.fault(Place(responses[0].place.file), None, message)
        responses = [_with_latest(response, earlier, later) for response in responses]
        choices = choices_in(responses)
    return responses


def _words(heading: str) -> str:
    return fold(re.sub(r"[^\w']|_", " ", heading[:_TOLD_BY_ITS_START]))


def _is_later(heading: str) -> bool:
    return bool(_LATER.search(_words(heading)))


def _subject(heading: str) -> str:
    """Returns what a question asks, without its number and the words that say when."""
    return fold(_EARLIER.sub("", _LATER.sub("", _NUMBER_OF_QUESTION.sub("", _words(heading)))))


def _asked_before(later: str, choices: Choices) -> str | None:
    """Returns the question that a later one repeats: by its words, or as both give the score."""
    before = [heading for heading in choices if not _is_later(heading)]
    if same := [heading for heading in before if _subject(heading) == _subject(later)]:
        return same[0]
    questions = {"confidence": PLAIN.confidence, **PLAIN.questions}
    is_the_score = "score" in headings_for([later], questions)
    return headings_for(before, questions).get("score") if is_the_score else None


def _are_numbers(answers: Collection[ReviewAnswer]) -> bool:
    return all(answer.number is not None for answer in answers)


def _has_scores(answers: Collection[ReviewAnswer]) -> bool:
    """Tells a rating from a short justification of it."""
    is_graded = all(score_of_label(a.label) is not None or len(a.label) == 1 for a in answers)
    return is_graded or _are_numbers(answers)


def _with_latest(response: Response, earlier: str, later: str) -> Response:
    answers, heading = dict(response.answers), f"{later}, or else {earlier}"
    first, last = (answers.pop(each, ReviewAnswer("")) for each in (earlier, later))
    first = response.earlier.get(earlier) or first
    before = {name: own for name, own in response.earlier.items() if name not in (earlier, later)}
    before |= {heading: first} if first else {}
    latest = last or response.answers.get(earlier, first)
    return response._replace(answers={heading: latest, **answers}, earlier=before)
