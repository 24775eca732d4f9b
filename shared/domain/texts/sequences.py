"""Many texts as one array of numbered words, from which both counts and runs are taken."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count, islice

import numpy as np
from scipy import sparse

from peerage.shared.domain.ids import positions
from peerage.shared.domain.texts import words
from peerage.shared.domain.texts.spellings import Spellings
from peerage.shared.domain.texts.words import TEXTS_PER_BATCH, Counts
from peerage.shared.numerics.arrays import Bools, Ints

# Turns ASCII punctuation into spaces, and keeps the bytes of all other characters.
_TOKENS = bytes(c if c > 127 or bytes([c]).isalnum() else ord(" ") for c in range(256)).lower()


@dataclass(frozen=True)
class Sequences:
    """Texts as their words in order, stop words too."""

    stems: Ints  # (vocabulary,): the number of each word's stem, or -1 for a stop word
    is_ideograph: Bools  # (vocabulary,)
    numbers: Ints  # (words,): the words of each text in turn, as places in the vocabulary
    starts: Ints  # (texts + 1,): where each text starts in `numbers`

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, text: int) -> Ints:
        return self.numbers[self.starts[text] : self.starts[text + 1]]

    @property
    def lengths(self) -> Ints:
        return np.diff(self.starts)

    def part(self, start: int, stop: int) -> "Sequences":
        """Returns the texts from `start` up to `stop`, without copying their words."""
        starts = self.starts[start : stop + 1]
        numbers = self.numbers[starts[0] : starts[-1]]
        return replace(self, numbers=numbers, starts=starts - starts[0])

    def take(self, texts: Ints) -> "Sequences":
        """Returns these texts."""
        numbers = np.concatenate([self.numbers[:0], *(self[text] for text in texts)])
        return replace(self, numbers=numbers, starts=np.cumsum([0, *self.lengths[texts]]))

    def batches(self) -> Iterator[tuple[int, "Sequences"]]:
        """Yields the texts in at least one batch, each with the number of its first text."""
        for start in range(0, max(len(self), 1), TEXTS_PER_BATCH):
            yield start, self.part(start, start + TEXTS_PER_BATCH)

    def owners(self) -> Ints:
        """Returns the text that each word is in: (words,)."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def counts(self) -> Counts:
        """Counts the stems in each text, without stop words: (texts, stems)."""
        width, parts = int(self.stems.max(initial=0)) + 1, []
        for _, batch in self.batches():
            columns = self.stems[batch.numbers]
            kept = columns >= 0
            parts.append(words.count_cells(batch.owners()[kept], columns[kept], len(batch), width))
        return sparse.vstack(parts, "csr")


def numbered(texts: Iterable[str]) -> Sequences:
    """Splits texts into words, and numbers the words.

    One curly quote makes a text slow to split. So texts are first cut into tokens at ASCII spaces
    and punctuation, which is quick, and only each distinct token is split into words.
    """
    spellings, batches = Spellings(), []
    unread = (text.encode(errors="replace").translate(_TOKENS) for text in texts)
    while batch := list(islice(unread, TEXTS_PER_BATCH)):
        batches.append(spellings.number(batch))
    number_of: defaultdict[str, int] = defaultdict(count().__next__)
    by_token = [[number_of[word] for word in words.words_in(token)] for token in spellings.words]
    token_words = np.array([word for own in by_token for word in own], np.int32)
    token_starts = np.cumsum([0, *map(len, by_token)])

    numbers, lengths = [np.empty(0, np.int32)], [np.zeros(1, int)]
    for tokens, tokens_per_text in batches:
        sizes = token_starts[tokens + 1] - token_starts[tokens]
        offsets = np.concatenate([[0], np.cumsum(sizes)])
        places = np.repeat(token_starts[tokens] - offsets[:-1], sizes) + np.arange(offsets[-1])
        numbers.append(token_words[places])
        lengths.append(np.diff(offsets[np.cumsum(tokens_per_text)], prepend=0))
    is_ideograph = np.array([words.is_ideograph(word) for word in number_of], bool)
    starts = np.cumsum(np.concatenate(lengths))
    return Sequences(_stems(list(number_of)), is_ideograph, np.concatenate(numbers), starts)


def _stems(vocabulary: list[str]) -> Ints:
    stem_of = words.stemmed(vocabulary)
    number_of = positions(dict.fromkeys(stem_of.values()))
    return np.array([number_of.get(stem_of.get(word, ""), -1) for word in vocabulary], int)
