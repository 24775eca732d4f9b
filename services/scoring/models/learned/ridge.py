"""Ridge regression on a sum of terms, solved in the dual (kernel) form.

Every reviewer's own weights on every word would fill a reviewers-by-vocabulary array. The dual has
only one unknown for each rating: (Σ variance · K + I) α = y, where a term's kernel K holds the
inner products of the ratings' features. A larger variance is a weaker penalty.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from scipy import sparse

from peerage.services.scoring.models.learned.training import Choice
from peerage.services.scoring.models.study import Ratings, Study
from peerage.shared.numerics import conjugate_gradients
from peerage.shared.numerics.arrays import Bools, Floats, Ints
from peerage.shared.numerics.sparse_matrices import dense

Features = Any  # (papers or reviewers, features), dense or sparse

VARIANCES = (0.01, 0.1, 0.3, 1, 3, 10, 30)  # the usual values for cross-validation to try

_OWNERS_PER_BLOCK = 64


@dataclass(frozen=True)
class Term:
    """One term of the prediction: weights on the features of either the paper or the reviewer."""

    features_of: Literal["papers", "reviewers"]
    features: Features
    ratings: Ratings

    def _view(self, scores: Floats) -> Floats:
        """Returns the score matrix, transposed if need be so that its rows match the features'."""
        return scores if self.features_of == "papers" else scores.T

    @property
    def _rows(self) -> Ints:
        return self.ratings.papers if self.features_of == "papers" else self.ratings.reviewers


class Shared(Term):
    """A term with one set of weights for everyone."""

    def times(self, dual: Floats) -> Floats:
        """Returns K times the dual variables: (ratings, fits)."""
        return self._values(dual)[self._rows]

    def add_to(self, scores: Floats, dual: Floats) -> None:
        """Adds the term's prediction for every pair to `scores`."""
        self._view(scores)[...] += self._values(dual[:, None])

    def _values(self, dual: Floats) -> Floats:
        return np.asarray(self.features @ (self.features.T @ (self._summing @ dual)))

    @cached_property
    def _summing(self) -> Any:
        count = len(self.ratings)
        places = self._rows, np.arange(count)
        shape = self.features.shape[0], count
        return sparse.csr_array((np.ones(count), places), shape=shape)


class Individual(Term):
    """A term in which each reviewer has their own weights on papers' features, or the reverse."""

    def times(self, dual: Floats) -> Floats:
        """Returns K times the dual variables: (ratings, fits)."""
        return np.asarray(self._kernel @ dual)

    def add_to(self, scores: Floats, dual: Floats) -> None:
        """Adds the term's prediction for every pair to `scores`."""
        view = self._view(scores)
        places = self._owners, self._rows
        duals = sparse.csr_array((dual.astype(np.float32), places), shape=view.T.shape)
        for start in range(0, view.shape[1], _OWNERS_PER_BLOCK):
            block = slice(start, start + _OWNERS_PER_BLOCK)
            view[:, block] += self.features @ dense(duals[block] @ self.features).T

    @property
    def _owners(self) -> Ints:
        """For each rating, the reviewer or the paper whose own weights it trains."""
        return self.ratings.reviewers if self.features_of == "papers" else self.ratings.papers

    @cached_property
    def _kernel(self) -> Any:
        order = np.argsort(self._owners, kind="stable")
        groups = np.split(self._rows[order], np.flatnonzero(np.diff(self._owners[order])) + 1)
        owns = (self.features[rows] for rows in groups)
        blocks = sparse.block_diag([sparse.coo_array(own @ own.T) for own in owns], format="csr")
        back = np.argsort(order)
        return blocks[back][:, back].astype(np.float64)


# the name of a variance hyperparameter, and a term that uses it
NamedTerm = tuple[str, Shared | Individual]


def reviewer_bias(study: Study, ratings: Ratings) -> Shared:
    """Returns the term b_r: a constant for each reviewer."""
    return Shared("reviewers", sparse.eye_array(study.shape[1], dtype=np.float32).tocsr(), ratings)


@dataclass(frozen=True)
class Ridge:
    """A learner that is a sum of terms, whose variances cross-validation chooses."""

    shape: tuple[int, int]
    terms: Sequence[NamedTerm]
    options: Mapping[str, Sequence[float]]

    def fit_each(self, targets: Floats, known: Bools, choice: Choice) -> Floats:
        return self._times(self._dual(targets, known, choice, 1e-3), choice)

    def predict(self, targets: Floats, choice: Choice) -> Floats:
        dual = self._dual(targets[:, None], np.ones((len(targets), 1), bool), choice, 1e-7)[:, 0]
        scores = np.zeros(self.shape, np.float32)
        for name, term in self.terms:
            term.add_to(scores, choice[name] * dual)
        return scores

    def _times(self, dual: Floats, choice: Choice) -> Floats:
        return np.asarray(sum(choice[name] * term.times(dual) for name, term in self.terms))

    def _dual(self, targets: Floats, known: Bools, choice: Choice, tolerance: float) -> Floats:
        """Solves for α, using only the ratings that are `known`."""
        return conjugate_gradients.solve(
            lambda dual: known * self._times(dual, choice) + dual,
            known * targets,
            np.ones(1),
            tolerance,
        )
