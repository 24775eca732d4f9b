"""Finds abstracts whose words are far from those of all the others.

An unusual paper may be just what the conference wants, so no finding is strong.
"""

from collections.abc import Iterator

import numpy as np

from peerage.services.scoring.checks.submissions import Submissions
from peerage.shared.domain.findings import Finding

_FEWEST_PAPERS = 30
_FEWEST_STEMS = 25
# Cosines as multiples of their medians: with all other abstracts on average, and with the closest.
_FAR_FROM_ALL, _FAR_FROM_CLOSEST = 0.3, 0.7
_MOST_SHARE_FOUND, _MOST_FOUND_IN_ANY_CASE = 0.005, 3


def find(subject: Submissions) -> Iterator[Finding]:
    vectors = subject.vectors[: len(subject.papers)]
    rows = np.flatnonzero(np.diff(vectors.indptr) >= _FEWEST_STEMS)
    if len(rows) < _FEWEST_PAPERS:
        return
    vectors = vectors[rows]
    with_all = np.maximum(vectors @ vectors.sum(axis=0) - 1, 0)  # less each one's own cosine
    with_closest, usual = subject.nearest[1][rows], np.median(with_all)
    is_far = with_all < _FAR_FROM_ALL * usual
    is_far &= with_closest < _FAR_FROM_CLOSEST * np.median(with_closest)
    most = max(_MOST_FOUND_IN_ANY_CASE, int(_MOST_SHARE_FOUND * len(rows)))
    for at in sorted(np.flatnonzero(is_far), key=with_all.__getitem__)[:most]:
        paper, match = subject.papers[rows[at]], with_all[at] / usual
        yield Finding(
            paper=paper.id,
            is_strong=False,
            weight=_FAR_FROM_ALL - match,
            evidence=f"The abstract's words match the other submissions' {match:.0%} "
            "as well as is usual here, and no submission is close to it.",
            grounds=paper.abstract,
            text=paper.heading,
        )
