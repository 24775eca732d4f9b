"""Finds reviews that recommend rejection and give the highest score."""

from collections.abc import Iterator

from peerage.services.decisions.checks.written import WrittenReviews
from peerage.shared.domain.findings import Finding


def find(subject: WrittenReviews) -> Iterator[Finding]:
    scores = {review.score for review in subject.reviews if review.score is not None}
    for review in subject.reviews if len(scores) > 1 else ():
        if review.score == max(scores) and "i recommend rejection" in review.text.lower():
            yield Finding(
                paper=review.paper,
                reviewer=review.reviewer,
                grounds=review.text,
                text=review.text,
                is_strong=False,
                evidence="The review recommends rejection, and gives the highest score.",
            )
