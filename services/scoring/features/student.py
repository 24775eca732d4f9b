"""A linear student of the encoder, which embeds publications at a small share of its cost.

The student is fitted, for one conference, on the documents that the encoder has embedded. It reads
a document as a weighted bag of wordpieces x, and as d, the mean of what the encoder makes of each
wordpiece alone. A ridge regression maps the two to the encoder's vector.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from functools import lru_cache, partial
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
_DOCUMENTS_PER_BATCH, _DOCUMENTS_READ_AT_ONCE = 1000, 16_000
_X_STEP = np.float32(1 / 65_000)  # Each value of x is at most 1.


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
        x = self.read(documents)
        return unit(self.predict(x, unit(x @ self.table)))

    def read(self, documents: Iterable[Document]) -> Bags:
        """Returns the documents' x."""
        bags = bags_of(self.tokenizer.tobytes(), documents)
        return _weighted(bags[:, self.wordpieces], self.rarity)

    def predict(self, x: Bags, d: Floats) -> Floats:
        return np.asarray(self.offset + x @ self.from_bag + d @ self.from_mean)


@dataclass(frozen=True)
class Training:
    """What a student read and was taught, which is needed to fit it again with late papers."""

    x: Bags  # (documents, wordpieces), in 16-bit whole numbers of _X_STEP
    d_lengths: Floats  # (documents, 1): of xE
    lengths: Floats  # (documents, 1): of the predictions
    mean_d: Floats  # (dimensions,)
    taught: Ints  # the rows that it was fitted on
    targets: Floats  # (taught, dimensions): the encoder's vectors of those
    encoded: Ints  # the rows whose vectors in the run are the encoder's, not the student's

    def x_of(self, rows: slice | Ints) -> Bags:
        return sparse.csr_array(self.x[rows] * _X_STEP)


def fit(
    tokenizer: bytes,
    bags: Bags,
    taught: Ints,
    targets: Floats,
    embed_wordpieces: Callable[[Ints], Floats],
) -> tuple[Student, Training, Floats]:
    """Fits a student to the encoder's vectors `targets` of the rows `taught` of `bags`.

    Returns the student, its training, and its vectors of all the rows. It overwrites `bags`.
    """
    documents = bags.shape[0]
    frequency = np.zeros(bags.shape[1], int)
    for part in np.array_split(bags.indices, 64):  # bincount makes a wider copy of its input.
        frequency += np.bincount(part, minlength=len(frequency))
    wordpieces = np.flatnonzero(frequency)
    rarity = np.sqrt(np.log(documents / frequency[wordpieces])).astype(np.float32)
    table = embed_wordpieces(wordpieces)
    table -= table.mean(axis=0)

    column_of = np.cumsum(frequency > 0, dtype=np.int32) - 1
    for part in np.array_split(bags.indices, 64):
        part[:] = column_of[part]
    x = sparse.csr_array((bags.data, bags.indices, bags.indptr), shape=(documents, len(table)))
    steps = np.empty(x.nnz, np.uint16)
    vectors = np.empty((documents, table.shape[1]), np.float32)  # First d, then the result.
    d_lengths, lengths = np.empty((2, documents, 1), np.float32)

    def fill_x_and_d(rows: slice) -> None:
        own, cells = _weighted(x[rows], rarity), slice(*x.indptr[[rows.start, rows.stop]])
        x.data[cells], steps[cells] = own.data, np.rint(own.data / _X_STEP)
        vectors[rows], d_lengths[rows] = _unit_and_length(own @ table)

    on_all_cores(fill_x_and_d, batches(documents))
    mean_d = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    weights = regression(x[taught], vectors[taught], targets, mean_d)
    student = Student(np.frombuffer(tokenizer, np.uint8), wordpieces, rarity, table, *weights)

    def fill_predictions(rows: slice) -> None:
        vectors[rows], lengths[rows] = _unit_and_length(student.predict(x[rows], vectors[rows]))

    on_all_cores(fill_predictions, batches(documents))
    kept_x = sparse.csr_array((steps, x.indices, x.indptr), shape=x.shape)
    training = Training(kept_x, d_lengths, lengths, mean_d, taught, targets, np.zeros(0, int))
    return student, training, vectors


def regression(x: Bags, d: Floats, y: Floats, mean_d: Floats) -> tuple[Floats, Floats, Floats]:
    """Returns W, B and the offset, from the taught documents' x, d and vectors y.

    It solves (2 X Xᵀ + 4 D Dᵀ + I) A = Y - ȳ, with D centred. Then W = 2 Xᵀ A, and B = 4 Dᵀ A.
    """
    from scipy.linalg import cho_factor, cho_solve

    d, mean_y = d - mean_d, y.mean(axis=0)
    kernel = _MEAN_WEIGHT * d @ d.T
    for rows in row_blocks(kernel.shape):
        kernel[rows] += _BAG_WEIGHT * (x @ x[rows].T.toarray(order="C")).T
    kernel[np.diag_indices_from(kernel)] += 1
    # The transpose is the same matrix, in the order that LAPACK can overwrite without a copy.
    factor = cho_factor(kernel.T, overwrite_a=True)
    a = np.ascontiguousarray(cho_solve(factor, y - mean_y))
    from_bag, from_mean = _BAG_WEIGHT * (x.T @ a), _MEAN_WEIGHT * d.T @ a
    return from_bag, from_mean, mean_y - mean_d @ from_mean


def batches(documents: int) -> list[slice]:
    step = _DOCUMENTS_PER_BATCH
    return [slice(start, min(start + step, documents)) for start in range(0, documents, step)]


def bags_of(tokenizer: bytes, documents: Iterable[Document]) -> Bags:
    """Returns each wordpiece's weight in each document: (documents, the tokenizer's ids).

    A wordpiece weighs more the earlier it comes, and more in the title.
    """
    splitter, unread = _splitter(tokenizer), iter(documents)
    parts = [sparse.csr_array((0, splitter.get_vocab_size()), dtype=np.float32)]
    while read := list(islice(unread, _DOCUMENTS_READ_AT_ONCE)):
        parts += on_all_cores(partial(_bags, splitter), (read[rows] for rows in batches(len(read))))
    return sparse.vstack(parts, "csr")


def _bags(splitter: Any, batch: list[Document]) -> Bags:
    ids = _split(splitter, [document.text for document in batch])
    title_lengths = np.array([len(own) for own in _split(splitter, [d.title for d in batch])])
    starts = np.cumsum([0, *map(len, ids)], dtype=np.int32)
    rows = np.repeat(np.arange(len(batch)), np.diff(starts))
    position = np.arange(len(rows)) - starts[rows]
    weights = np.where(position < title_lengths[rows], _TITLE_WEIGHT, 1)
    weights /= 1 + position / _HALF_WEIGHT_AT
    cells = weights.astype(np.float32), np.concatenate(ids).astype(np.int32), starts
    # By way of columns, the sum of each wordpiece's weights needs no sorting.
    by_wordpiece = sparse.csr_array(cells, shape=(len(batch), splitter.get_vocab_size())).tocsc()
    by_wordpiece.sum_duplicates()
    return by_wordpiece.tocsr()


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


def unit(vectors: Floats) -> Floats:
    return _unit_and_length(vectors)[0]


def _unit_and_length(vectors: Floats) -> tuple[Floats, Floats]:
    """Returns the vectors over their lengths, and those lengths, with 1 in place of 0."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    lengths[lengths == 0] = 1
    return vectors / lengths, lengths
