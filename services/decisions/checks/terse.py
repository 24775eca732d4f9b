"""Finds reviews that are far shorter than usual."""

from collections.abc import Iterator

from peerage.services.decisions.checks.written import WrittenReviews
from peerage.shared.domain.findings import Finding


def find(subject: WrittenReviews) -> Iterator[Finding]:
    lengths = sorted(len(review.text) for review in subject.reviews)
    for review in subject.reviews:
        if len(review.text) < lengths[len(lengths) // 2] / 5:
            yield Finding(
                paper=review.paper,
                reviewer=review.reviewer,
                grounds=review.text,
                text=review.text,
                is_strong=False,
                evidence="The review is far shorter than usual.",
            )
