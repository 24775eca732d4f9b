"""Fits a student again with some late papers, as a run that scored all pairs would have fitted it.

A student that has been taught a paper moves the publications that share its words towards that
paper. Compared with the vectors of a student that has not, the paper's best reviewers would score
too low, and would be told apart less well.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
from scipy import sparse

from peerage.services.scoring.features.student import Student, Training, batches, regression, unit
from peerage.shared.numerics.arrays import Floats, on_all_cores
from peerage.shared.records.corpus import Document

_SAME_TEXT = 1 - 1e-5  # a cosine


def refitted(
    student: Student, training: Training, documents: Sequence[Document], targets: Floats
) -> Student:
    """Returns the student that has also been taught the encoder's vectors of these documents.

    A document that it has been taught already is left out, and so is one with no text.
    """
    is_new = (targets @ training.targets.T).max(axis=1) < _SAME_TEXT
    is_new &= [bool(document.text.strip()) for document in documents]
    late_x = student.read(compress(documents, is_new))
    x = sparse.vstack([training.x_of(training.taught), late_x], "csr")
    all_targets = np.concatenate([training.targets, targets[is_new]])
    from_bag, from_mean, offset = regression(
        x, unit(x @ student.table), all_targets, training.mean_d
    )
    return replace(student, from_bag=from_bag, from_mean=from_mean, offset=offset)


def projected(student: Student, training: Training, vectors: Floats, basis: Floats) -> Floats:
    """Returns a refitted student's vectors of the first fit's documents, times `basis`.

    `vectors` are the run's own, of which those from the encoder stay. `basis` is (dimensions, k),
    and the time grows with k. Each vector is divided by its length in the first fit, which a few
    more taught documents hardly change.
    """
    weights = np.hstack([student.from_bag @ basis, student.table @ (student.from_mean @ basis)])
    result = np.empty((len(vectors), basis.shape[1]), np.float32)

    def fill(rows: slice) -> None:
        from_bag, from_mean = np.hsplit(training.x_of(rows) @ weights, 2)
        predicted = student.offset @ basis + from_bag + from_mean / training.d_lengths[rows]
        result[rows] = predicted / training.lengths[rows]

    on_all_cores(fill, batches(len(vectors)))
    result[training.encoded] = vectors[training.encoded] @ basis
    return result
