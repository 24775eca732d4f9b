"""Text to stemmed word counts."""

import re
import unicodedata
from array import array
from collections import Counter
from collections.abc import Iterable

import numpy as np
import Stemmer
from scipy import sparse

# Chinese and Japanese have no spaces, so each of their characters stands as a word.
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_IDEOGRAPHS}]|[^\W\d_{_IDEOGRAPHS}][^\W_{_IDEOGRAPHS}]+")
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

Counts = sparse.csr_array


def count_words(texts: Iterable[str]) -> tuple[Counts, list[str]]:
    """A (texts, stems) matrix of counts, and the stems."""
    spellings: dict[str, int] = {}
    columns, counts, ends = array("i"), array("f"), array("q", [0])
    for text in texts:
        found = Counter(_WORD.findall(unicodedata.normalize("NFKC", text).lower()))
        columns.extend([spellings.setdefault(word, len(spellings)) for word in found])
        counts.extend(found.values())
        ends.append(len(columns))
    by_spelling = sparse.csr_array(
        (np.asarray(counts), np.asarray(columns), np.asarray(ends)),
        shape=(len(ends) - 1, len(spellings)),
    )
    # Each distinct spelling is stemmed once, and its counts are added to its stem's by a product.
    content = [word for word in spellings if word not in _STOP_WORDS]
    stemmed = Stemmer.Stemmer("english").stemWords(content)
    stems = sorted(set(stemmed))
    column_of = {stem: column for column, stem in enumerate(stems)}
    sources = np.array([spellings[word] for word in content], np.int64)
    targets = np.array([column_of[stem] for stem in stemmed], np.int64)
    to_stem = sparse.csr_array(
        (np.ones(len(content), np.float32), (sources, targets)),
        shape=(len(spellings), len(stems)),
    )
    return (by_spelling @ to_stem).sorted_indices(), stems
