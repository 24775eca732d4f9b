"""Finds reviews that begin with the title of another paper."""

from collections.abc import Iterator

from peerage.services.decisions.checks.written import WrittenReviews
from peerage.shared.domain.findings import Finding


def find(subject: WrittenReviews) -> Iterator[Finding]:
    by_title = {paper.title: paper.id for paper in subject.papers if paper.title}
    for review in subject.reviews:
        if (other := by_title.get(review.text.splitlines()[0], review.paper)) != review.paper:
            yield Finding(
                paper=review.paper,
                reviewer=review.reviewer,
                grounds=review.text,
                text=review.text,
                is_strong=False,
                evidence="The review begins with the title of another paper.",
                other_paper=other,
            )
