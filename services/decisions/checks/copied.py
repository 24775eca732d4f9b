"""Finds reviews with the same text."""

from collections.abc import Iterator

from peerage.services.decisions.checks.written import WrittenReviews
from peerage.shared.domain.findings import Finding


def find(subject: WrittenReviews) -> Iterator[Finding]:
    first: dict[str, tuple[str, str]] = {}
    for review in subject.reviews:
        source = first.setdefault(review.text, review[:2])
        if len(review.text) > 300 and source != review[:2]:
            yield Finding(
                paper=review.paper,
                reviewer=review.reviewer,
                grounds=review.text,
                text=review.text,
                is_strong=True,
                evidence="Another review has the same text.",
                other_text=review.text,
                other_paper=source[0],
                other_reviewer=source[1],
            )
