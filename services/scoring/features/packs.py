"""The feature cache. A pack is one blob, with a row of features for each of some documents.

Rows are found by extractor and document key, so any later run in the organisation reuses them,
whichever conference they were computed for.
"""

import io
import json
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import sqlalchemy as sa
from scipy import sparse

from peerage.services.scoring.features.words import Counts, Words
from peerage.shared.domain.ids import positions
from peerage.shared.numerics.arrays import Floats, Ints
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Query, Tx
from peerage.shared.storage.schema import feature_packs

# Raise the number with any change to `words`, or old and new counts will be mixed.
WORDS = "words-1"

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
        only: Container[str] | None = None,
    ) -> "FeatureIndex":
        """Looks the keys up in all the extractor's packs, or in the packs of the jobs `made_by`.

        Keys outside `only`, if it is given, are left to another extractor's index.
        """
        wanted = {key: at for at, key in enumerate(keys) if only is None or key in only}
        rows_by_blob: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        query = sa.select(feature_packs.c.blob, feature_packs.c["keys"])
        query = query.filter_by(organisation_id=organisation, extractor=extractor)
        if made_by is not None:
            query = query.where(feature_packs.c.id.in_(made_by))
        for blob, pack_keys in tx.execute(query):
            rows_by_blob[blob] += [
                (row, wanted.pop(key)) for row, key in enumerate(pack_keys) if key in wanted
            ]
        tables = {blob: np.array(pairs) for blob, pairs in rows_by_blob.items() if pairs}
        return cls(keys, {blob: (t[:, 0], t[:, 1]) for blob, t in tables.items()}, list(wanted))

    def counts(self, blobs: Blobs) -> tuple[Counts, list[str]]:
        """Returns the documents' word counts, (keys, stems), and the stem of each column."""
        parts = [(_matrix(pack, "counts")[rows], _stems(pack)) for pack, rows in self._open(blobs)]
        used = (compress(own, np.bincount(part.indices).tolist()) for part, own in parts)
        stems = sorted(set().union(*used))
        column_of = positions(stems)
        widened = []
        while parts:
            part, own = parts.pop(0)
            columns = np.array([column_of.get(stem, 0) for stem in own], np.int32)[part.indices]
            shape = part.shape[0], len(stems)
            widened.append(sparse.csr_array((part.data, columns, part.indptr), shape=shape))
        return self._stacked(widened), stems

    def pairs(self, blobs: Blobs) -> Counts:
        """Returns the documents' bigram counts: (keys, the bigrams that occur)."""
        stacked = self._stacked([_matrix(pack, "pairs")[rows] for pack, rows in self._open(blobs)])
        used, columns = np.unique(stacked.indices, return_inverse=True)
        shape = len(self.keys), len(used)
        return sparse.csr_array((stacked.data, columns, stacked.indptr), shape=shape)

    def _open(self, blobs: Blobs) -> Iterator[tuple[Any, Ints]]:
        for blob, (rows, _) in self.places.items():
            with blobs.local(blob) as path, np.load(path) as pack:
                yield pack, rows

    def _stacked(self, parts: list[Counts]) -> Counts:
        """Returns the packs' rows in the order of `keys`, and empties `parts` to free memory."""
        order = np.argsort(np.concatenate([at for _, at in self.places.values()]))
        stacked = sparse.vstack(parts, format="csr")
        parts.clear()
        return stacked[order]


def load_vectors(indexes: Sequence[FeatureIndex], blobs: Blobs) -> Floats:
    """Returns the embeddings, (keys, dimensions), from indexes that each cover part of the keys."""
    documents = len(indexes[0].keys)
    vectors = np.zeros((documents, 0), np.float32)
    for index in indexes:
        for blob, (rows, at) in index.places.items():
            with blobs.local(blob) as path:
                pack = np.load(path, mmap_mode="r")
                if not vectors.size:
                    vectors = np.zeros((documents, pack.shape[1]), np.float32)
                vectors[at] = pack[rows]
    return vectors


def pack_vectors(vectors: Floats) -> bytes:
    """Returns the content of a pack of embeddings."""
    file = io.BytesIO()
    np.save(file, vectors)
    return file.getvalue()


def pack_words(words: Words) -> bytes:
    """Returns the content of a pack of word counts."""
    arrays: dict[str, Any] = {"stems": np.frombuffer(json.dumps(words.stems).encode(), np.uint8)}
    for name in ("counts", "pairs"):
        arrays |= {f"{name}.{part}": getattr(getattr(words, name), part) for part in _PARTS}
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


def _matrix(pack: Any, name: str) -> Counts:
    data, indices, indptr, shape = (pack[f"{name}.{part}"] for part in _PARTS)
    return sparse.csr_array((data, indices, indptr), shape=tuple(shape))


def _stems(pack: Any) -> list[str]:
    return list(json.loads(pack["stems"].tobytes()))
