"""Finds the text that is shared between texts, as runs of the same words in the same order.

A run has five words, so that a copy with every eighth word changed is still found. A shared passage
is measured by the words that its runs cover, so a changed word costs little more than itself.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from peerage.shared.domain.texts.sequences import Sequences
from peerage.shared.numerics.arrays import Bools, Ints

_WORDS_PER_RUN, _IDEOGRAPHS_PER_RUN = 5, 8
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)
_TEXT_BITS = 22  # A run's hash leaves these bits free, for the number of a text.
_TEXT_MASK = 2**_TEXT_BITS - 1
_NO_RUN = 0

_TEXTS_SAMPLED = 2000  # for boilerplate
_BOILERPLATE_SHARE, _BOILERPLATE_COUNT, _FEWEST_FOR_BOILERPLATE = 0.05, 10, 3
_MOST_WRITERS_OF_A_RARE_RUN = 5

_FEWEST_RUNS_PROPOSED, _LEAST_SHARE_PROPOSED = 6, 0.04
_PROPOSALS_PER_TEXT = 3


class Runs(NamedTuple):
    """The run that starts at each word of some texts."""

    hashes: Ints  # (words,): `_NO_RUN` where the text ends too soon
    ends: Ints  # (words,): the place after the run's last word

    def among(self, sorted_hashes: Ints) -> Bools:
        """Returns whether each run is one of these."""
        if not len(sorted_hashes):
            return np.zeros(len(self.hashes), bool)
        found = sorted_hashes.take(np.searchsorted(sorted_hashes, self.hashes), mode="clip")
        return np.asarray((found == self.hashes) & (self.hashes != _NO_RUN))

    def covered_by(self, chosen: Bools) -> Bools:
        """Returns whether each word is in one of the chosen runs."""
        return np.maximum.accumulate(np.where(chosen, self.ends, 0)) > np.arange(len(chosen))

    def words_in(self, other: "Runs") -> Bools:
        """Returns whether each word is in a run that `other` has too."""
        return self.covered_by(self.among(np.sort(other.hashes)))


class Repeats(NamedTuple):
    """Which texts have each of the runs that occur in more than one, sorted by run and text."""

    hashes: Ints
    texts: Ints

    def used_by_more_than(self, count: float, writers: Ints) -> Ints:
        """Returns the sorted hashes of the runs with over `count` writers. `writers` is by text."""
        uses = np.sort(self.hashes | writers[self.texts])
        hashes = uses[_is_first(uses)] & ~_TEXT_MASK
        firsts = np.flatnonzero(_is_first(hashes))
        return np.asarray(hashes[firsts[np.diff(firsts, append=len(hashes)) > count]])

    def stock_phrases(self, writers: Ints) -> Ints:
        """Returns the sorted hashes of the runs that are too common to be one writer's own."""
        return self.used_by_more_than(_MOST_WRITERS_OF_A_RARE_RUN, writers)


def runs_of(texts: Sequences) -> Runs:
    count = len(texts.numbers)
    words = np.concatenate([texts.numbers + 1, np.zeros(_IDEOGRAPHS_PER_RUN, int)]).view(np.uint64)
    is_ideograph = texts.is_ideograph[texts.numbers]
    hashes = np.zeros(count, np.uint64)
    for offset in range(_IDEOGRAPHS_PER_RUN if is_ideograph.any() else _WORDS_PER_RUN):
        longer = (hashes + words[offset : offset + count]) * _HASH_FACTOR
        hashes = longer if offset < _WORDS_PER_RUN else np.where(is_ideograph, longer, hashes)
    ends = np.arange(count) + np.where(is_ideograph, _IDEOGRAPHS_PER_RUN, _WORDS_PER_RUN)
    is_whole = ends <= np.repeat(texts.starts[1:], texts.lengths)
    return Runs(np.where(is_whole, hashes.view(np.int64) & ~_TEXT_MASK, _NO_RUN), ends)


def runs_in(texts: Sequences, text: int) -> Runs:
    return runs_of(texts.part(text, text + 1))


def repeats(texts: Sequences) -> Repeats:
    """Finds the runs that several texts have, by one sort of all runs."""
    uses, filled = np.empty(len(texts.numbers), np.int64), 0
    for start, batch in texts.batches():
        hashes = runs_of(batch).hashes
        own = np.sort((hashes | (start + batch.owners()))[hashes != _NO_RUN])
        own = own[_is_first(own)]
        uses[filled : filled + len(own)] = own
        filled += len(own)
    uses = uses[:filled]
    uses.sort()
    is_first = _is_first(uses >> _TEXT_BITS)
    uses = uses[~(is_first & np.roll(is_first, -1))]
    return Repeats(uses & ~_TEXT_MASK, (uses & _TEXT_MASK).astype(np.int32))


def without_boilerplate(texts: Sequences, writers: Ints) -> Sequences:
    """Removes what very many writers have word for word, such as the headings of a form."""

    def very_many_of(count: int) -> float:
        return min(count / 2, max(_BOILERPLATE_COUNT, _BOILERPLATE_SHARE * count))

    chosen = np.sort(np.random.default_rng(0).permutation(len(texts))[:_TEXTS_SAMPLED])
    repeated, writers = repeats(texts.take(chosen)), writers[chosen]
    most_texts = max(very_many_of(len(chosen)), _FEWEST_FOR_BOILERPLATE - 1)
    boilerplate = np.intersect1d(
        repeated.used_by_more_than(most_texts, np.arange(len(chosen))),
        repeated.used_by_more_than(max(very_many_of(len(set(writers))), 1), writers),
    )
    if not len(boilerplate):
        return texts
    numbers, lengths = [], [np.zeros(1, int)]
    for _, batch in texts.batches():
        runs = runs_of(batch)
        kept = ~runs.covered_by(runs.among(boilerplate))
        numbers.append(batch.numbers[kept])
        lengths.append(np.bincount(batch.owners()[kept], minlength=len(batch)))
    starts = np.cumsum(np.concatenate(lengths))
    return replace(texts, numbers=np.concatenate(numbers), starts=starts)


def proposals(texts: Sequences, repeated: Repeats, ranks: Ints) -> list[tuple[int, int]]:
    """Returns the pairs of texts that share enough runs to be worth comparing.

    Of the texts that have a run, each is paired only with the one of the lowest rank, which comes
    first in the pair. So a thousand copies of a text make a thousand pairs. `ranks` is a
    permutation.
    """
    firsts = np.flatnonzero(_is_first(repeated.hashes))
    lowest = np.argsort(ranks)[np.minimum.reduceat(ranks[repeated.texts], firsts)]
    sources = np.repeat(lowest, np.diff(firsts, append=len(repeated.texts)))
    pairs, counts = np.unique(sources << _TEXT_BITS | repeated.texts, return_counts=True)
    pairs, counts = (each[counts >= _FEWEST_RUNS_PROPOSED] for each in (pairs, counts))
    first, second = pairs >> _TEXT_BITS, pairs & _TEXT_MASK
    shorter = np.minimum(texts.lengths[first], texts.lengths[second])
    kept = np.flatnonzero((first != second) & (counts >= _LEAST_SHARE_PROPOSED * shorter))
    kept = kept[np.lexsort((-counts[kept], second[kept]))]
    place = np.arange(len(kept)) - np.searchsorted(second[kept], second[kept])
    kept = kept[place < _PROPOSALS_PER_TEXT]
    return list(zip(first[kept].tolist(), second[kept].tolist(), strict=True))


def _is_first(values: Ints) -> Bools:
    """Returns whether each of some sorted values differs from the value before it."""
    is_first = np.ones(len(values), bool)
    is_first[1:] = values[1:] != values[:-1]
    return is_first
