"""Finds abstracts that share no word with any other."""

from collections import Counter
from collections.abc import Iterator

from peerage.services.scoring.checks.submissions import Submissions
from peerage.shared.domain.findings import Finding


def find(subject: Submissions) -> Iterator[Finding]:
    words = [set(paper.abstract.lower().split()) for paper in subject.papers]
    counts = Counter(word for own in words for word in own)
    for paper, own in zip(subject.papers, words, strict=True):
        if len(words) >= 50 and len(own) >= 30 and all(counts[word] == 1 for word in own):
            yield Finding(
                paper=paper.id,
                is_strong=False,
                evidence="The abstract shares no word with any other.",
                grounds=paper.abstract,
                text=paper.abstract,
            )
