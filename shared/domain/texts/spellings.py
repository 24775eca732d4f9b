"""Numbers the words of many texts by their spelling, with array operations.

Looking up each word in a dictionary would be most of the time of scoring by words. So a word's
first 16 bytes are read as two integers, and looked up in a table that remembers the dictionary's
answers. Only a word that is longer, or is not in the table, goes to the dictionary.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np

from peerage.shared.numerics.arrays import Ints

_FEWEST_SLOT_BITS, _MOST_SLOT_BITS = 10, 19
_SLOTS_PER_WORD = 16
_LONGEST = 16  # bytes
_FIRST_BYTES = np.array([2 ** (8 * length) - 1 for length in range(9)], np.uint64)  # masks
_HEAD_FACTOR, _TAIL_FACTOR = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


class Spellings:
    """The distinct words that have been seen, numbered in the order of their first use."""

    def __init__(self) -> None:
        self._number_of: defaultdict[bytes, int] = defaultdict(count().__next__)
        # By slot: a word's first 8 bytes, its next 8, and its number.
        self._table = np.zeros((0, 3), np.uint64)

    @property
    def words(self) -> list[str]:
        return [word.decode() for word in self._number_of]

    def number(self, texts: Sequence[bytes]) -> tuple[Ints, Ints]:
        """Returns the number of every word of the texts, and how many words each text has.

        The texts are UTF-8, and have nothing but words and spaces.
        """
        joined = b" ".join([b"", *texts, b" " * _LONGEST])
        in_word = np.frombuffer(joined, np.uint8) != ord(" ")
        edges = np.flatnonzero(in_word[1:] != in_word[:-1]) + 1
        starts, ends = edges[0::2].copy(), edges[1::2]
        lengths = ends - starts

        eight_bytes = np.ndarray(len(joined) - 7, "<u8", joined, strides=(1,))
        heads = eight_bytes[starts] & _FIRST_BYTES.take(lengths, mode="clip")
        tails = eight_bytes[starts + 8] & _FIRST_BYTES.take(lengths - 8, mode="clip")
        hashes = heads * _HEAD_FACTOR + tails * _TAIL_FACTOR
        slots = (hashes >> np.uint64(64 - self._make_room())).view(np.int64)
        known_heads, known_tails, numbers = self._table.take(slots, axis=0).T
        is_long = lengths > _LONGEST

        missed = np.flatnonzero((known_heads != heads) | (known_tails != tails) | is_long)
        spans = zip(starts[missed].tolist(), ends[missed].tolist(), strict=True)
        numbers[missed] = [self._number_of[joined[start:end]] for start, end in spans]
        new = missed[~is_long[missed]]
        self._table[slots[new]] = np.column_stack([heads[new], tails[new], numbers[new]])

        text_ends = np.cumsum([0, *(len(text) + 1 for text in texts)])
        return numbers.astype(np.int32), np.diff(np.searchsorted(starts, text_ends))

    def _make_room(self) -> int:
        """Starts a larger table if the words have outgrown it. Returns the bits of a slot."""
        wanted = (_SLOTS_PER_WORD * len(self._number_of)).bit_length()
        bits = min(max(wanted, _FEWEST_SLOT_BITS), _MOST_SLOT_BITS)
        if len(self._table) < 2**bits:
            self._table = np.zeros((2**bits, 3), np.uint64)
        return bits
