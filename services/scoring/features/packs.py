"""The feature cache. A pack is one blob, with a row of features for each of some documents.

Rows are found by extractor and document key, so any later run in the organisation reuses them,
whichever conference they were computed for.
"""

import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, count, repeat
from typing import Any

import numpy as np
import sqlalchemy as sa
from scipy import sparse

from peerage.shared.domain.ids import positions
from peerage.shared.domain.texts.words import Counts, Words
from peerage.shared.numerics.arrays import Bools, Floats, Ints, row_blocks
from peerage.shared.storage.array_files import Array
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Query, Tx
from peerage.shared.storage.schema import feature_packs

# Raise the numbers with any change to `words`, or old and new counts will be mixed.
WORDS, PAIRS = "words-1", "pairs-1"
COUNTED = WORDS, PAIRS  # Every other extractor is an encoder's identity.

_PARTS = ("data", "indices", "indptr", "shape")


@dataclass(frozen=True)
class FeatureIndex:
    """Where one extractor's cached features are, for some documents."""

    keys: Sequence[str]
    places: dict[str, tuple[Ints, Ints]]  # by blob: rows in the pack, and their positions in `keys`
    missing: list[str]

    @classmethod
    def find(
        cls,
        tx: Tx,
        organisation: str,
        extractor: str,
        keys: Sequence[str],
        made_by: Query | None = None,
    ) -> "FeatureIndex":
        """Looks the keys up in all the extractor's packs, or in the packs of the jobs `made_by`."""
        wanted = dict(zip(keys, count(), strict=False))
        places: dict[str, tuple[Ints, Ints]] = {}
        query = sa.select(feature_packs.c.blob, feature_packs.c["keys"])
        query = query.filter_by(organisation_id=organisation, extractor=extractor)
        if made_by is not None:
            query = query.where(feature_packs.c.id.in_(made_by))
        for blob, pack_keys in tx.execute(query) if wanted else ():
            at = np.fromiter(map(wanted.pop, pack_keys, repeat(-1)), int, len(pack_keys))
            if len(rows := np.flatnonzero(at >= 0)):
                # Packs of different documents are one blob if their features are equal.
                rows_before, at_before = places.get(blob, (rows[:0], at[:0]))
                places[blob] = np.append(rows_before, rows), np.append(at_before, at[rows])
        return cls(keys, places, list(wanted))

    def words(self, blobs: Blobs) -> Words:
        """Returns the documents' word counts, in the order of `keys`."""
        parts = [(_rows(pack, "counts", rows), _stems(pack)) for pack, rows in self._open(blobs)]
        used = (compress(own, _is_used(part).tolist()) for part, own in parts)
        stems = sorted(set().union(*used))
        column_of = positions(stems)
        for part, own in parts:
            columns = np.fromiter(map(column_of.get, own, repeat(0)), np.int32, len(own))
            part.indices = columns.take(part.indices)
        return Words(stems, self._stacked([part for part, _ in parts], len(stems)))

    def pairs(self, blobs: Blobs) -> Counts:
        """Returns the documents' bigram counts: (keys, the bigrams that occur)."""
        parts = [_rows(pack, "pairs", rows) for pack, rows in self._open(blobs)]
        stacked = self._stacked(parts, parts[0].shape[1])
        used, columns = np.unique(stacked.indices, return_inverse=True)
        shape = len(self.keys), len(used)
        return sparse.csr_array((stacked.data, columns, stacked.indptr), shape=shape)

    def vectors(self, blobs: Blobs) -> Floats:
        """Returns the documents' embeddings: (keys, dimensions)."""
        vectors = np.zeros((len(self.keys), 0), np.float32)
        for blob, (rows, at) in self.places.items():
            with blobs.local(blob) as path:
                pack = np.load(path, mmap_mode="r")
                if not vectors.size:
                    vectors = np.zeros((len(self.keys), pack.shape[1]), np.float32)
                vectors[at] = pack[rows]
        return vectors

    def _open(self, blobs: Blobs) -> Iterator[tuple[Any, Ints]]:
        for blob, (rows, _) in self.places.items():
            with blobs.local(blob) as path, np.load(path) as pack:
                yield pack, rows

    def _stacked(self, parts: list[Counts], width: int) -> Counts:
        """Returns the packs' rows in the order of `keys`, each copied straight to its place."""
        placed = [(part, at) for part, (_, at) in zip(parts, self.places.values(), strict=True)]
        starts = np.zeros(len(self.keys) + 1, np.int64)
        for part, at in placed:
            starts[at + 1] = np.diff(part.indptr)
        starts = starts.cumsum().astype(np.int32 if starts.sum() < 2**31 else np.int64)
        data, indices = np.empty(starts[-1], np.float32), np.empty(starts[-1], np.int32)
        for part, at in placed:
            for rows in row_blocks((len(at), part.nnz // len(at))):
                own = part.indptr[rows.start : rows.stop + 1]
                old = slice(own[0], own[-1])
                new = np.repeat(starts[at[rows]] - own[:-1], np.diff(own)) + np.r_[old]
                data[new], indices[new] = part.data[old], part.indices[old]
        return sparse.csr_array((data, indices, starts), shape=(len(self.keys), width))


def pack_vectors(vectors: Floats) -> bytes:
    """Returns the content of a pack of embeddings."""
    file = io.BytesIO()
    np.save(file, vectors)
    return file.getvalue()


def pack_words(words: Words) -> bytes:
    """Returns the content of a pack of word counts."""
    stems = np.frombuffer(json.dumps(words.stems).encode(), np.uint8)
    return _pack("counts", words.counts, stems=stems)


def pack_pairs(pairs: Counts) -> bytes:
    """Returns the content of a pack of bigram counts."""
    return _pack("pairs", pairs)


def vocabulary_of(papers: Counts, stems: Sequence[str], totals: Floats) -> bytes:
    """Returns the corpus count of each word in these papers, for explaining their scores later.

    It is a JSON object, with the total count of all words under the empty key.
    """
    vocabulary = {stems[at]: int(totals[at]) for at in np.flatnonzero(_is_used(papers)).tolist()}
    return json.dumps(vocabulary | {"": totals.sum()}).encode()


def narrow(whole_numbers: Array) -> Array:
    """Returns numbers that are whole and not negative in the smallest type that holds them."""
    return whole_numbers.astype(np.min_scalar_type(int(whole_numbers.max(initial=0))), copy=False)


def _pack(name: str, counts: Counts, **others: Any) -> bytes:
    parts: dict[str, Any] = {
        f"{name}.{part}": narrow(np.asarray(getattr(counts, part))) for part in _PARTS
    }
    file = io.BytesIO()
    np.savez(file, **parts, **others)
    return file.getvalue()


def _rows(pack: Any, name: str, rows: Ints) -> Counts:
    data, indices, indptr, shape = (pack[f"{name}.{part}"] for part in _PARTS)
    cells = data, indices.astype(np.int32), indptr.astype(np.int32)
    counts = sparse.csr_array(cells, shape=tuple(shape.tolist()))
    return counts if np.array_equal(rows, np.arange(counts.shape[0])) else counts[rows]


def _is_used(counts: Counts) -> Bools:
    is_used = np.zeros(counts.shape[1], bool)
    is_used[counts.indices] = True
    return is_used


def _stems(pack: Any) -> list[str]:
    return list(json.loads(pack["stems"].tobytes()))
