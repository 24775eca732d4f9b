"""Turns texts into counts of stemmed words and of bigrams."""

import re
import string
import unicodedata
import zlib
from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count

import numpy as np
import Stemmer
from scipy import sparse

from peerage.shared.domain.ids import positions
from peerage.shared.numerics.arrays import Ints

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_IDEOGRAPHS}]|[^\W\d_{_IDEOGRAPHS}][^\W_{_IDEOGRAPHS}]+")
_ASCII_WORDS = "".join(c.lower() if c.isalnum() else " " for c in map(chr, range(128)))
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

Counts = sparse.csr_array


@dataclass(frozen=True)
class Words:
    stems: list[str]  # sorted
    counts: Counts  # (texts, stems)
    pairs: Counts  # (texts, hashed bigrams)


def count_words(texts: Iterable[str]) -> Words:
    """Counts the stems in each text, and the bigrams of stems near its start."""
    spellings: defaultdict[str, int] = defaultdict(count().__next__)
    occurrences = array("i")  # every word of every text, as the number of its spelling
    lengths = []
    for text in texts:
        words = split(text)
        occurrences.extend(map(spellings.__getitem__, words))
        lengths.append(len(words))
    stem_of = stemmed(spellings)
    stems = sorted(set(stem_of.values()))
    column_of = positions(stems)
    translation = np.array([column_of.get(stem_of.get(word, ""), -1) for word in spellings], int)
    columns = translation[np.asarray(occurrences)]
    is_kept = columns >= 0
    rows, columns = np.repeat(np.arange(len(lengths)), lengths)[is_kept], columns[is_kept]

    hashes = np.array([zlib.crc32(stem.encode()) for stem in stems], np.int64)[columns]
    place = np.arange(len(rows)) - _starts(rows, len(lengths))[rows]
    second = np.flatnonzero((place > 0) & (place < _PAIRED_WORDS))
    pairs = (hashes[second - 1] * 1_000_003 + hashes[second]) % _PAIR_COLUMNS
    return Words(
        stems,
        _count_matrix(rows, columns, (len(lengths), len(stems))),
        _count_matrix(rows[second], pairs, (len(lengths), _PAIR_COLUMNS)),
    )


def split(text: str) -> list[str]:
    """Returns a text's words, in lower case.

    Single letters and leading digits stay. `stemmed` drops them, which is quicker, as it sees each
    spelling only once.
    """
    if text.isascii():  # Three times as fast.
        return text.translate(_ASCII_WORDS).split()
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower())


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


def _count_matrix(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Counts:
    """Counts each (row, column). One sort of all cells is quicker than SciPy's sort by row."""
    cells, counts = np.unique(rows << 32 | columns, return_counts=True)
    indices, starts = (cells & 0xFFFFFFFF).astype(np.int32), _starts(cells >> 32, shape[0])
    return sparse.csr_array((counts.astype(np.float32), indices, starts), shape=shape)


def _starts(rows: Ints, height: int) -> Ints:
    """Returns the CSR row pointers for these sorted row numbers."""
    return np.searchsorted(rows, np.arange(height + 1)).astype(np.int32)
