"""Finds abstracts that only hold a place."""

from collections.abc import Iterator

from peerage.services.scoring.checks.submissions import Submissions
from peerage.shared.domain.findings import Finding


def find(subject: Submissions) -> Iterator[Finding]:
    for paper in subject.papers:
        if paper.abstract.lower().strip(". ") in ("tbd", "test", "todo"):
            yield Finding(
                paper=paper.id,
                is_strong=True,
                evidence="The abstract is a placeholder.",
                grounds=paper.abstract,
                text=paper.abstract,
            )
