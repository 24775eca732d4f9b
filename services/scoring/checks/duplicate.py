"""Finds submissions with the same abstract."""

from collections.abc import Iterator

from peerage.services.scoring.checks.submissions import Submissions
from peerage.shared.domain.findings import Finding


def find(subject: Submissions) -> Iterator[Finding]:
    first: dict[str, str] = {}
    for paper in subject.papers:
        if len(paper.abstract) > 300 and first.setdefault(paper.abstract, paper.id) != paper.id:
            yield Finding(
                paper=paper.id,
                is_strong=True,
                evidence="Another submission has the same abstract.",
                grounds=paper.abstract,
                text=paper.abstract,
                other_text=paper.abstract,
                other_paper=first[paper.abstract],
            )
