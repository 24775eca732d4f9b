"""A linear student of the encoder, which embeds publications at a small share of its cost.

The student is fitted, for one conference, on the documents that the encoder has embedded. It reads
a document as a weighted bag of wordpieces x, and as d, the mean of what the encoder makes of each
wordpiece alone. A ridge regression maps the two to the encoder's vector.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse

from peerage.services.scoring.features.encoder import MOST_CHARACTERS, open_tokenizer
from peerage.shared.numerics.arrays import Floats, Ints, on_all_cores, row_blocks
from peerage.shared.records.corpus import Document
from peerage.shared.storage.array_files import Array

Bags = sparse.csr_array  # (documents, wordpieces)

_MOST_WORDPIECES = 254
_HALF_WEIGHT_AT = 40  # the position at which a wordpiece counts half as much as the first
_TITLE_WEIGHT = 1.5
_DAMPING = 0.7  # the power of a wordpiece's summed weight
_BAG_WEIGHT, _MEAN_WEIGHT = 2, 4  # of x and of d in the regression's kernel
_DOCUMENTS_PER_BATCH = 1000


@dataclass(frozen=True)
class Student:
    """A fitted student. It knows only the wordpieces of the documents that it was fitted among."""

    tokenizer: Array  # the bytes of tokenizer.json
    wordpieces: Ints  # (wordpieces,): their ids, in rising order
    rarity: Floats  # (wordpieces,): √ln(N / df)
    table: Floats  # (wordpieces, dimensions): E, the encoder's output for each alone, centred
    from_bag: Floats  # (wordpieces, dimensions): W
    from_mean: Floats  # (dimensions, dimensions): B
    offset: Floats  # (dimensions,): ȳ, less the image under B of the mean of unit(xE)

    @classmethod
    def of(cls, arrays: Mapping[str, Array]) -> "Student":
        return cls(**{field.name: arrays[field.name] for field in fields(cls)})

    def embed(self, documents: Iterable[Document]) -> Floats:
        """Returns the documents' embeddings, (documents, dimensions), each of unit length."""
        bags = bags_of(self.tokenizer.tobytes(), documents)
        x = _weighted(bags[:, self.wordpieces], self.rarity)
        return self._predict(x, _unit(x @ self.table))

    def _predict(self, x: Bags, d: Floats) -> Floats:
        return _unit(self.offset + x @ self.from_bag + d @ self.from_mean)


def fit(
    tokenizer: bytes,
    bags: Bags,
    taught: Ints,
    targets: Floats,
    embed_wordpieces: Callable[[Ints], Floats],
) -> tuple[Student, Floats]:
    """Fits a student to the encoder's vectors `targets` of the rows `taught` of `bags`.

    Returns the student, and its vectors of all the rows.
    """
    from scipy.linalg import cho_factor, cho_solve

    documents = bags.shape[0]
    frequency = np.zeros(bags.shape[1], int)
    for part in np.array_split(bags.indices, 64):  # bincount makes a wider copy of its input.
        frequency += np.bincount(part, minlength=len(frequency))
    wordpieces = np.flatnonzero(frequency)
    rarity = np.sqrt(np.log(documents / frequency[wordpieces])).astype(np.float32)
    table = embed_wordpieces(wordpieces)
    table -= table.mean(axis=0)

    def x_of(rows: slice | Ints) -> Bags:
        return _weighted(bags[rows][:, wordpieces], rarity)

    step = _DOCUMENTS_PER_BATCH
    batches = [slice(start, start + step) for start in range(0, documents, step)]
    vectors = np.empty((documents, table.shape[1]), np.float32)  # First d, then the result.

    def fill_means(rows: slice) -> None:
        vectors[rows] = _unit(x_of(rows) @ table)

    on_all_cores(fill_means, batches)
    mean_d = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    x, d, mean_y = x_of(taught), vectors[taught] - mean_d, targets.mean(axis=0)

    # Solves (2 X Xᵀ + 4 D Dᵀ + I) A = Y - ȳ. Then W = 2 Xᵀ A, and B = 4 Dᵀ A.
    kernel = _MEAN_WEIGHT * d @ d.T
    for rows in row_blocks(kernel.shape):
        kernel[rows] += _BAG_WEIGHT * (x @ x[rows].T.toarray(order="C")).T
    kernel[np.diag_indices_from(kernel)] += 1
    a = np.ascontiguousarray(cho_solve(cho_factor(kernel, overwrite_a=True), targets - mean_y))
    from_bag, from_mean = _BAG_WEIGHT * (x.T @ a), _MEAN_WEIGHT * d.T @ a
    offset = mean_y - mean_d @ from_mean
    described = np.frombuffer(tokenizer, np.uint8)
    student = Student(described, wordpieces, rarity, table, from_bag, from_mean, offset)

    def fill_predictions(rows: slice) -> None:
        vectors[rows] = student._predict(x_of(rows), vectors[rows])

    on_all_cores(fill_predictions, batches)
    return student, vectors


def bags_of(tokenizer: bytes, documents: Iterable[Document]) -> Bags:
    """Returns each wordpiece's weight in each document: (documents, the tokenizer's ids).

    A wordpiece weighs more the earlier it comes, and more in the title.
    """
    splitter, unread = _splitter(tokenizer), iter(documents)
    width = splitter.get_vocab_size()
    parts = [sparse.csr_array((0, width), dtype=np.float32)]
    while batch := list(islice(unread, _DOCUMENTS_PER_BATCH)):
        ids = _split(splitter, [document.text for document in batch])
        title_lengths = np.array([len(own) for own in _split(splitter, [d.title for d in batch])])
        starts = np.cumsum([0, *map(len, ids)], dtype=np.int32)
        rows = np.repeat(np.arange(len(batch)), np.diff(starts))
        position = np.arange(len(rows)) - starts[rows]
        weights = np.where(position < title_lengths[rows], _TITLE_WEIGHT, 1)
        weights /= 1 + position / _HALF_WEIGHT_AT
        cells = weights.astype(np.float32), np.concatenate(ids).astype(np.int32), starts
        # By way of columns, the sum of each wordpiece's weights needs no sorting.
        by_wordpiece = sparse.csr_array(cells, shape=(len(batch), width)).tocsc()
        by_wordpiece.sum_duplicates()
        parts.append(by_wordpiece.tocsr())
    return sparse.vstack(parts, "csr")


@lru_cache(maxsize=1)
def _splitter(tokenizer: bytes) -> Any:
    return open_tokenizer(tokenizer, _MOST_WORDPIECES)


def _split(splitter: Any, texts: list[str]) -> list[Array]:
    starts = [text[:MOST_CHARACTERS] for text in texts]
    encodings = splitter.encode_batch(starts, add_special_tokens=False)
    return [np.from_dlpack(encoding.ids_dlpack) for encoding in encodings]


def _weighted(bags: Bags, rarity: Floats) -> Bags:
    """Turns the summed weights c into x = unit(c^0.7 · rarity), in place."""
    bags.data = bags.data**_DAMPING * rarity[bags.indices]
    lengths = np.sqrt(bags.power(2).sum(axis=1))
    bags.data /= np.repeat(np.where(lengths > 0, lengths, 1), np.diff(bags.indptr))
    return bags


def _unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1))
