"""Sets of pairs, as arrays of integers.

A pair is its index in the flattened score matrix: paper * reviewers + reviewer.
"""

import numpy as np

from peerage.shared.numerics.arrays import Ints


def no_pairs() -> Ints:
    return np.empty(0, np.int64)


def merged(*sets: Ints) -> Ints:
    """Returns the union, sorted. Sorting is several times faster here than numpy's hashing."""
    pairs = np.sort(np.concatenate(sets))
    return np.asarray(pairs[np.diff(pairs, prepend=-1) != 0])


def occurrences(values: Ints, among: Ints) -> Ints:
    """Returns how often each of `values` occurs in `among`."""
    among = np.sort(among)
    return np.searchsorted(among, values, "right") - np.searchsorted(among, values)


def joined(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """Joins two arrays on equal values. Returns the positions of each match in both arrays."""
    order = np.argsort(right, kind="stable")
    starts = np.searchsorted(right[order], left)
    sizes = np.searchsorted(right[order], left, "right") - starts
    inside = np.arange(sizes.sum()) + np.repeat(starts + sizes - sizes.cumsum(), sizes)
    return np.repeat(np.arange(len(left)), sizes), order[inside]


def of_papers(pairs: Ints, papers: Ints, width: int) -> Ints:
    """Returns the pairs of these sorted papers, renumbered as if there were no other papers."""
    rows, columns = np.divmod(pairs[np.isin(pairs // width, papers)], width)
    return np.searchsorted(papers, rows) * width + columns
