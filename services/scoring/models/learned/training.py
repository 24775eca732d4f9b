"""The interface of a learned model, and its training, with cross-validation."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from peerage.services.scoring.models.study import Ratings, Study
from peerage.shared.numerics.arrays import Bools, Floats, Ints, row_blocks

FOLDS = 5

_MOST_RATINGS_TUNED_ON = 20_000
# Elicited ratings are all of pairs that scored high, so alone they can give a flat or falling line.
# So the slope, in standard deviations, is shrunk toward a typical value and has a minimum.
_USUAL_SLOPE, _USUAL_SLOPE_WEIGHT, _LEAST_SLOPE = 0.4, 5, 0.05
Choice = Mapping[str, float]  # a value for each of a learner's hyperparameters


class Learner(Protocol):
    """Fits a target, with a mean near 0, at each rated pair that it was constructed with."""

    @property
    def options(self) -> Mapping[str, Sequence[float]]:
        """The values to try for each hyperparameter. Cross-validation starts from the middle."""

    def fit_each(self, targets: Floats, known: Bools, choice: Choice) -> Floats:
        """Fits each column of `targets` to its `known` rows, and returns all fitted values.

        `targets`, `known` and the result are all (ratings, fits).
        """

    def predict(self, targets: Floats, choice: Choice) -> Floats:
        """Fits all the targets, (ratings,), and predicts every pair: (papers, reviewers)."""


@dataclass(frozen=True)
class Method:
    """A learned model's declaration: how to make its learner, and how to train it."""

    learner: Callable[[Study, Ratings], Learner]
    initial: str  # the model that a reviewer without ratings falls back to
    corrects: bool = False  # It learns the initial score's errors, not the ratings themselves.
    reads_papers: bool = True  # It can score a paper that nobody has rated, from its text.
    needs_encoder: bool = False  # The learner itself reads `study.vectors`.


@dataclass(frozen=True)
class Trained:
    scores: Floats  # (papers, reviewers), on the ratings' scale
    choice: Choice
    advantage: float  # over the initial score in cross-validation, in standard errors


def train(method: Method, study: Study, initial: Floats, ratings: Ratings) -> Trained:
    """Tunes and fits a model, and predicts every pair.

    `initial` holds the standardised scores of the model's initial model: (papers, reviewers).
    """
    centre, spread = ratings.values.mean(), ratings.values.std() or 1
    standard = Ratings(ratings.papers, ratings.reviewers, (ratings.values - centre) / spread)
    sample = _sample(standard, study.settings.seed)
    validation = _CrossValidation(method, study, initial, sample)
    choice, errors = validation.tune()
    learner = validation.learner if sample is standard else method.learner(study, standard)

    intercept, slope = fit_line(standard, np.nan_to_num(standard.pick(initial)))
    targets = standard.values
    if method.corrects:
        targets = targets - (intercept + slope * np.nan_to_num(standard.pick(initial)))
    scores = learner.predict(targets, choice)
    rated = np.bincount(ratings.reviewers, minlength=study.shape[1])
    for rows in row_blocks(scores.shape):
        prior = intercept + slope * np.nan_to_num(initial[rows])
        scores[rows] = centre + spread * _combined(method, scores[rows], prior, rated)

    has_evidence = study.has_text
    if not method.reads_papers:
        has_evidence = np.bincount(ratings.papers, minlength=study.shape[0]) > 0
    for rows in row_blocks(scores.shape):
        scores[rows][np.isnan(initial[rows]) & ~np.outer(has_evidence[rows], rated > 0)] = np.nan
    return Trained(scores, choice, _advantage(errors, validation.initial_errors))


def folds(ratings: Ratings, seed: int) -> Ints:
    """Returns the fold of each rating. Each reviewer's ratings are spread evenly over the folds."""
    shuffled = np.lexsort((np.random.default_rng(seed).random(len(ratings)), ratings.reviewers))
    return np.argsort(shuffled) % FOLDS


def fit_line(ratings: Ratings, initial: Floats) -> tuple[float, float]:
    """Returns the intercept and slope from standardised initial scores to standardised ratings."""
    if not len(ratings):
        return 0, _USUAL_SLOPE
    owners = ratings.reviewers
    within = initial - np.bincount(owners, initial)[owners] / np.bincount(owners)[owners]
    covariance = within @ ratings.values + _USUAL_SLOPE_WEIGHT * _USUAL_SLOPE
    slope = max(float(covariance / (within @ within + _USUAL_SLOPE_WEIGHT)), _LEAST_SLOPE)
    return float(np.mean(ratings.values - slope * initial)), slope


def _combined(method: Method, learned: Floats, prior: Floats, rated: Ints) -> Floats:
    """Combines learned and prior scores. The more a reviewer `rated`, the less the prior counts."""
    if method.corrects:
        return prior + learned
    return prior + rated / (rated + 1) * (learned - prior)


class _CrossValidation:
    """Five-fold cross-validation on some ratings."""

    def __init__(self, method: Method, study: Study, initial: Floats, ratings: Ratings) -> None:
        self.learner = method.learner(study, ratings)
        self._method = method
        self._values = ratings.values
        self._known: Bools = folds(ratings, study.settings.seed)[:, None] != np.arange(FOLDS)
        scores = np.nan_to_num(ratings.pick(initial))
        owners = ratings.reviewers
        lines = [fit_line(ratings.only(known), scores[known]) for known in self._known.T]
        self._prior = np.column_stack([intercept + slope * scores for intercept, slope in lines])
        self._rated = np.column_stack([np.bincount(owners, k)[owners] for k in self._known.T])
        self.initial_errors = (self._prior[~self._known] - self._values) ** 2

    def tune(self) -> tuple[Choice, Floats]:
        """Returns the best hyperparameters and their squared errors, by coordinate descent."""
        options = self.learner.options
        best = {name: values[len(values) // 2] for name, values in options.items()}
        tried = {tuple(best.values()): self._errors(best)}
        while True:
            start = best
            for name, values in options.items():
                at = values.index(best[name])
                near = [best | {name: value} for value in values[max(at - 1, 0) : at + 2]]
                for choice in near:
                    if tuple(choice.values()) not in tried:
                        tried[tuple(choice.values())] = self._errors(choice)
                best = min([best, *near], key=lambda choice: tried[tuple(choice.values())].mean())
            if best == start:
                return best, tried[tuple(best.values())]

    def _errors(self, choice: Choice) -> Floats:
        targets = np.repeat(self._values[:, None], FOLDS, axis=1)
        if self._method.corrects:
            targets = targets - self._prior
        learned = self.learner.fit_each(targets, self._known, choice)
        predicted = _combined(self._method, learned, self._prior, self._rated)
        return np.asarray((predicted[~self._known] - self._values) ** 2)


def _sample(ratings: Ratings, seed: int) -> Ratings:
    """Returns few enough ratings to tune on: all the ratings of a random subset of reviewers."""
    if len(ratings) <= _MOST_RATINGS_TUNED_ON:
        return ratings
    draws = np.random.default_rng(seed).random(ratings.reviewers.max() + 1)[ratings.reviewers]
    return ratings.only(draws <= np.sort(draws)[_MOST_RATINGS_TUNED_ON])


def _advantage(errors: Floats, others: Floats) -> float:
    """Returns how much lower `errors` are than `others`, in standard errors."""
    gains = others - errors
    return float(gains.mean() * np.sqrt(len(gains)) / (gains.std() or np.inf))
