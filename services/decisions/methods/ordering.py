"""A canonical order of papers and reviewers, which follows from their reviews and not their ids.

Sampling gives each paper random numbers by its position. In this order, no estimate changes when
ids are renamed or rows are shuffled. The method is colour refinement: a paper's colour hashes its
reviews and their writers' colours, and a writer's colour hashes their reviews and their papers'
colours, until no more can be told apart.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from peerage.shared.numerics.arrays import Floats, Ints

Colours = NDArray[np.uint64]

_MOST_ROUNDS = 20


def colours(
    kinds: Ints, papers: Ints, writers: Ints, values: Sequence[Floats]
) -> tuple[Colours, Colours]:
    """Returns a colour for each paper and for each writer. Equal colours mean equal evidence.

    `kinds`, (papers,), tells papers apart by anything besides their reviews. `papers`, `writers`
    and each of `values` have an entry for each review.
    """
    of_reviews = np.zeros(len(papers), np.uint64)
    for column in values:
        of_reviews = _mixed(of_reviews + (column + 0.0).view(np.uint64))  # -0.0 becomes 0.0.
    of_papers = _mixed(kinds.astype(np.uint64))
    of_writers = np.zeros(writers.max() + 1, np.uint64)
    distinct = 0
    for _ in range(_MOST_ROUNDS):
        np.add.at(of_papers, papers, _mixed(of_reviews + of_writers[writers]))
        of_papers = _mixed(of_papers)
        np.add.at(of_writers, writers, _mixed(of_reviews + of_papers[papers]))
        of_writers = _mixed(of_writers)
        before, distinct = distinct, len(np.unique(of_papers)) + len(np.unique(of_writers))
        if distinct == before:
            break
    return of_papers, of_writers


def _mixed(numbers: Colours) -> Colours:
    """Hashes each number, with SplitMix64."""
    numbers = numbers + np.uint64(0x9E3779B97F4A7C15)
    numbers = (numbers ^ numbers >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    numbers = (numbers ^ numbers >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return numbers ^ numbers >> np.uint64(31)
