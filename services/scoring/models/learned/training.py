"""Training any learned model: its fall-back on the initial score, and cross-validation."""

from dataclasses import dataclass

import numpy as np

from peerage.services.scoring.models.learned.learner import Choice, Method
from peerage.services.scoring.models.study import Ratings, Study
from peerage.shared.numerics.arrays import Bools, Floats, Ints, row_blocks

FOLDS = 5

_MOST_RATINGS_TUNED_ON = 20_000
# Elicited ratings are all of pairs that scored high, so they alone can give a flat or a falling
# line. The slope, in standard deviations, is drawn to a usual one and kept above a floor.
_USUAL_SLOPE, _USUAL_SLOPE_WEIGHT, _LEAST_SLOPE = 0.4, 5, 0.05


@dataclass(frozen=True)
class Trained:
    scores: Floats  # (papers, reviewers), on the ratings' scale
    choice: Choice
    advantage: float  # over the initial score in cross-validation, in standard errors


def train(method: Method, study: Study, initial: Floats, ratings: Ratings) -> Trained:
    """`initial` is standardised."""
    centre, spread = ratings.values.mean(), ratings.values.std() or 1
    standard = Ratings(ratings.papers, ratings.reviewers, (ratings.values - centre) / spread)
    sample = _sample(standard, study.settings.seed)
    trial = _Trial(method, study, initial, sample)
    choice, errors = trial.tune()
    learner = trial.learner if sample is standard else method.learner(study, standard)

    intercept, slope = line(standard, np.nan_to_num(standard.pick(initial)))
    expected = intercept + slope * np.nan_to_num(standard.pick(initial))
    scores = learner.predict(standard.values - method.corrects * expected, choice)
    rated = np.bincount(ratings.reviewers, minlength=study.shape[1])
    for rows in row_blocks(scores.shape):
        prior = intercept + slope * np.nan_to_num(initial[rows])
        scores[rows] = centre + spread * _combined(method, scores[rows], prior, rated)

    read = study.has_text
    if not method.reads_papers:
        read = np.bincount(ratings.papers, minlength=study.shape[0]) > 0
    for rows in row_blocks(scores.shape):
        scores[rows][np.isnan(initial[rows]) & ~np.outer(read[rows], rated > 0)] = np.nan
    return Trained(scores, choice, _advantage(errors, trial.initial_errors))


def folds(ratings: Ratings, seed: int) -> Ints:
    """The fold of each rating. A reviewer's are spread evenly over the folds."""
    shuffled = np.lexsort((np.random.default_rng(seed).random(len(ratings)), ratings.reviewers))
    return np.argsort(shuffled) % FOLDS


def line(ratings: Ratings, initial: Floats) -> tuple[float, float]:
    """The intercept and the slope that take standard initial scores to standard ratings."""
    if not len(ratings):
        return 0, _USUAL_SLOPE
    owners = ratings.reviewers
    within = initial - np.bincount(owners, initial)[owners] / np.bincount(owners)[owners]
    covariance = within @ ratings.values + _USUAL_SLOPE_WEIGHT * _USUAL_SLOPE
    slope = max(float(covariance / (within @ within + _USUAL_SLOPE_WEIGHT)), _LEAST_SLOPE)
    return float(np.mean(ratings.values - slope * initial)), slope


def _combined(method: Method, learned: Floats, prior: Floats, rated: Ints) -> Floats:
    """With no ratings a reviewer has the prior, and each rating moves them further from it."""
    if method.corrects:
        return prior + learned
    return prior + rated / (rated + 1) * (learned - prior)


class _Trial:
    """Five-fold cross-validation on some ratings."""

    def __init__(self, method: Method, study: Study, initial: Floats, ratings: Ratings) -> None:
        self.learner = method.learner(study, ratings)
        self._method, self._values = method, ratings.values
        self._known: Bools = folds(ratings, study.settings.seed)[:, None] != np.arange(FOLDS)
        scores, owners = np.nan_to_num(ratings.pick(initial)), ratings.reviewers
        lines = [line(ratings.only(known), scores[known]) for known in self._known.T]
        self._prior = np.column_stack([a + b * scores for a, b in lines])
        self._rated = np.column_stack([np.bincount(owners, k)[owners] for k in self._known.T])
        self.initial_errors = (self._prior[~self._known] - self._values) ** 2

    def tune(self) -> tuple[Choice, Floats]:
        """Change one setting at a time for as long as that helps. Also gives the squared errors."""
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
        targets = self._values[:, None] - self._method.corrects * self._prior
        learned = self.learner.fit_each(targets, self._known, choice)
        predicted = _combined(self._method, learned, self._prior, self._rated)
        return np.asarray((predicted[~self._known] - self._values) ** 2)


def _sample(ratings: Ratings, seed: int) -> Ratings:
    """All the ratings of some of the reviewers."""
    if len(ratings) <= _MOST_RATINGS_TUNED_ON:
        return ratings
    luck = np.random.default_rng(seed).random(ratings.reviewers.max() + 1)[ratings.reviewers]
    return ratings.only(luck <= np.sort(luck)[_MOST_RATINGS_TUNED_ON])


def _advantage(errors: Floats, others: Floats) -> float:
    gains = others - errors
    return float(gains.mean() * np.sqrt(len(gains)) / (gains.std() or np.inf))
