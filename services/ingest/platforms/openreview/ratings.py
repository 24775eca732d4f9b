"""Puts the ratings of a venue's further review forms on the scale of its first form."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from peerage.services.ingest.platforms.openreview import conventions
from peerage.services.ingest.platforms.openreview.venue import Venue
from peerage.services.ingest.platforms.responses import Response, ReviewAnswer
from peerage.services.ingest.platforms.translation import Translation
from peerage.services.ingest.readers.notes import Note
from peerage.shared.notices import FileNotice

RATING_WORDS = ("overall", "recommend", "rating", "score")
CHOSEN = "overall: "  # This prefix makes an answer the score.


class _Rating(NamedTuple):
    question: str
    lowest: float
    highest: float


@dataclass
class FormRatings:
    of_form: dict[str, _Rating] = field(default_factory=dict)
    form_of: dict[tuple[str, str], str] = field(default_factory=dict)  # by paper and reviewer

    def add(self, form: str, invitation: Note, settings: Note) -> None:
        ranges = {}
        for question, options in conventions.choices(invitation).items():
            numbers = {ReviewAnswer(str(option)).number for option in options}
            if len(known := {n for n in numbers if n is not None}) > 1:
                ranges[question] = min(known), max(known)
        patterns = (f"^{re.escape(str(settings.get('review_rating')))}$", *RATING_WORDS)
        if name := next((q for p in patterns for q in ranges if re.search(p, q)), None):
            self.of_form[form] = _Rating(name, *ranges[name])

    def finish(self, translation: Translation) -> None:
        first = conventions.review_forms(translation.deferred(Venue).settings)[0]
        if not (usual := self.of_form.get(first)):
            return
        for position, review in enumerate(translation.reviews):
            form = self.form_of.get((review.paper, review.reviewer), first)
            own = self.of_form.get(form, usual)
            if (own.lowest, own.highest) != (usual.lowest, usual.highest):
                translation.reviews[position] = _rescaled(review, own, usual)
                translation.report.note(
                    FileNotice.RATINGS_RESCALED(form=form, own=_worded(own), usual=_worded(usual))
                )


def _rescaled(review: Response, own: _Rating, usual: _Rating) -> Response:
    answers = dict(review.answers)
    for heading, answer in review.answers.items():
        if heading.removeprefix(CHOSEN) == own.question and answer.number is not None:
            share = (answer.number - own.lowest) / (own.highest - own.lowest)
            number = usual.lowest + share * (usual.highest - usual.lowest)
            answers[heading] = ReviewAnswer(answer.label, f"{number:g}")
    return review._replace(answers=answers)


def _worded(rating: _Rating) -> str:
    return f"{rating.lowest:g} to {rating.highest:g}"
