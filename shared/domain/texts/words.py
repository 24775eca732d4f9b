"""Turns texts into counts of stemmed words and of bigrams."""

import re
import string
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, starmap

import numpy as np
import Stemmer
from scipy import sparse

from peerage.shared.domain.ids import positions
from peerage.shared.domain.texts.spellings import Spellings
from peerage.shared.numerics.arrays import Ints

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_IDEOGRAPHS}]|[^\W\d_{_IDEOGRAPHS}][^\W_{_IDEOGRAPHS}]+")
_ASCII_WORDS = bytes(c if bytes([c]).isalnum() else ord(" ") for c in range(256)).lower()
_STOP_WORDS = frozenset(
    """
    about above across after again against al all almost along already also although always am
    among an and another any are around as at be because been before being below between both but
    by can cannot could did do does doing done down due during each eg either else et etc even ever
    every few for from further had has have having he hence her here hers him his how however ie if
    in into is it its itself just least less let many may me might more moreover most much must my
    namely neither no nor not now of off often on once one only onto or other others otherwise our
    ours out over own per rather same several shall she should since so some still such than that
    the their them themselves then there thereby therefore these they this those though three
    through throughout thus to together too toward towards two under until up upon us very via was
    we well were what when where whereas whether which while who whom whose why will with within
    without would yet you your
    """.split()
)

_PAIRED_WORDS = 300  # Bigrams are taken only from the first words: about a title and an abstract.
_PAIR_COLUMNS = 2**31 - 1
TEXTS_PER_BATCH = 200  # Their arrays fit in the CPU's cache.

Counts = sparse.csr_array


@dataclass(frozen=True)
class Words:
    stems: list[str]  # sorted
    counts: Counts  # (texts, stems)


def count_words(texts: Iterable[str]) -> Words:
    """Counts the stems in each text."""
    stems, batches = _stems_in_order(texts)
    return Words(stems, sparse.vstack([count_cells(*b, len(stems)) for b in batches], "csr"))


def count_pairs(texts: Iterable[str]) -> Counts:
    """Counts the bigrams of stems near the start of each text: (texts, hashed bigrams)."""
    stems, batches = _stems_in_order(texts)
    hashes = np.array([zlib.crc32(stem.encode()) for stem in stems], np.int64)
    parts = []
    for rows, columns, height in batches:
        place = np.arange(len(rows)) - np.searchsorted(rows, np.arange(height))[rows]
        second = np.flatnonzero((place > 0) & (place < _PAIRED_WORDS))
        pairs = (hashes[columns[second - 1]] * 1_000_003 + hashes[columns[second]]) % _PAIR_COLUMNS
        parts.append(count_cells(rows[second], pairs, height, _PAIR_COLUMNS))
    return sparse.vstack(parts, "csr")


def _stems_in_order(texts: Iterable[str]) -> tuple[list[str], Iterator[tuple[Ints, Ints, int]]]:
    """Returns the sorted stems, and the texts' words in batches.

    A batch has each word's text and each word's stem, as numbers, and then its count of texts.
    """
    spellings, unread = Spellings(), map(_spaced, texts)
    numbered = []
    while batch := list(islice(unread, TEXTS_PER_BATCH)):
        numbered.append(spellings.number(batch))
    words = spellings.words
    stem_of = stemmed(words)
    stems = sorted(set(stem_of.values()))
    column_of = positions(stems)
    translation = np.array([column_of.get(stem_of.get(word, ""), -1) for word in words], np.int32)

    def translated(numbers: Ints, lengths: Ints) -> tuple[Ints, Ints, int]:
        columns = translation.take(numbers)
        kept = np.flatnonzero(columns >= 0)
        return np.repeat(np.arange(len(lengths)), lengths)[kept], columns[kept], len(lengths)

    return stems, starmap(translated, numbered or [spellings.number([])])


def split(text: str) -> list[str]:
    """Returns a text's words, in lower case.

    Single letters and leading digits stay. `stemmed` drops them, which is quicker, as it sees each
    spelling only once.
    """
    return _spaced(text).decode().split()


def _spaced(text: str) -> bytes:
    """Returns a text's words, in lower case and UTF-8, with spaces between them."""
    if text.isascii():  # Many times as fast.
        return text.encode().translate(_ASCII_WORDS)
    return " ".join(words_in(text)).encode()


def words_in(text: str) -> list[str]:
    """Returns a text's words in lower case, without single letters and leading digits."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower())


def is_ideograph(word: str) -> bool:
    """Returns whether one of `words_in` is a Chinese or Japanese character."""
    return len(word) == 1


def stemmed(spellings: Iterable[str]) -> dict[str, str]:
    """Returns the stem of each spelling that is a word, and not a stop word."""
    words = {spelling: spelling.lstrip(string.digits) for spelling in spellings}
    content = {
        spelling: word
        for spelling, word in words.items()
        if word not in _STOP_WORDS and (len(word) > 1 or not word.isascii())
    }
    stems = Stemmer.Stemmer("english", 0).stemWords(content.values())
    return dict(zip(content, stems, strict=True))


def count_cells(rows: Ints, columns: Ints, height: int, width: int) -> Counts:
    """Counts each (row, column). One sort of all cells is quicker than SciPy's sort by row."""
    cells = np.sort((rows * width + columns).astype(np.int32 if height * width < 2**31 else int))
    firsts = np.flatnonzero(np.diff(cells, prepend=-1) != 0)
    counts, cells = np.diff(firsts, append=len(cells)).astype(np.float32), cells[firsts]
    row_starts = np.arange(height + 1) * width
    starts = np.searchsorted(cells, row_starts).astype(np.int32)
    indices = (cells - np.repeat(row_starts[:-1], np.diff(starts))).astype(np.int32)
    return sparse.csr_array((counts, indices, starts), shape=(height, width))
