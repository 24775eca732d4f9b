"""Finds reviews that say far less than the conference's others, not counting the form's words."""

from collections.abc import Iterator

import numpy as np

from peerage.services.decisions.checks.written import WrittenReviews
from peerage.shared.domain.findings import Finding
from peerage.shared.errors import counted

_FEWEST_REVIEWS = 4  # Fewer have no usual length.
_SHARE_OF_USUAL = 0.25
_ENOUGH_WORDS = 150  # however long the others are


def find(subject: WrittenReviews) -> Iterator[Finding]:
    if len(subject.reviews) < _FEWEST_REVIEWS:
        return
    lengths = subject.texts.reviews.lengths
    usual = float(np.median(lengths))
    limit = min(_SHARE_OF_USUAL * usual, _ENOUGH_WORDS)
    for at in np.flatnonzero(lengths < limit).tolist():
        yield subject.reviews[at].finding(
            f"The review has about {counted(int(lengths[at]), 'word')} of its own. The usual "
            f"review at this conference has {usual:,.0f}.",
            weight=0.5 * (1 - lengths[at] / limit),
        )
