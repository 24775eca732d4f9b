"""Finds reviews that name several of their writer's publications."""

from collections.abc import Iterator

from peerage.services.decisions.checks.written import WrittenReviews
from peerage.shared.domain.findings import Finding


def find(subject: WrittenReviews) -> Iterator[Finding]:
    for review in subject.reviews:
        named = [t for t in subject.titles.get(review.reviewer, ()) if t and t in review.text]
        if len(named) > 1:
            yield Finding(
                paper=review.paper,
                reviewer=review.reviewer,
                grounds=review.text,
                text=review.text,
                is_strong=False,
                evidence="The review names several publications by its writer.",
                phrases=named,
            )
