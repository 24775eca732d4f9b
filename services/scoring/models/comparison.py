"""Evaluates and compares models, as in the TPMS paper's tables 1 and 2 and its figure 3."""

from functools import cached_property

import numpy as np

from peerage.services.scoring.models import metrics, scaling, selection
from peerage.services.scoring.models.initial import INITIAL
from peerage.services.scoring.models.learned import LEARNED, training
from peerage.services.scoring.models.study import Ratings, Study
from peerage.shared.api.expertise import ModelMerit
from peerage.shared.numerics.arrays import Bools, Floats

CONSTANT = "constant"

_PAPERS_PLOTTED, _SCORES_PLOTTED = 20, 40


class Comparison:
    """Evaluates models on one study, with the same folds and the same reference model."""

    def __init__(self, study: Study, ratings: Ratings, reference: str) -> None:
        self._study = study
        self._ratings = ratings
        self._reference = reference
        self._seed = study.settings.seed
        self._folds = training.folds(ratings, self._seed)

    def evaluate(self, model: str) -> ModelMerit:
        """Returns a model's metrics. With too few ratings, metrics that need ratings are None."""
        result = ModelMerit(model=model)
        ratings = self._ratings
        scores = None
        if model in INITIAL:
            scores = INITIAL[model](self._study)
            self._add_ranking_metrics(result, scores)
            scaling.standardise(scores)
        elif model in LEARNED:
            scores = selection.standard_scores(LEARNED[model].initial, self._study)
        if len(ratings) < training.FOLDS:
            return result

        predicted, ranking = np.empty(len(ratings)), np.empty(len(ratings))
        for fold in range(training.FOLDS):
            held = self._folds == fold
            predicted[held], ranking[held] = self._held_out(model, scores, held)
        squares = (predicted - ratings.values) ** 2
        by_fold = np.sqrt(np.bincount(self._folds, squares) / np.bincount(self._folds))
        result.rmse = float(np.sqrt(squares.mean()))
        result.rmse_error = float(by_fold.std(ddof=1) / np.sqrt(training.FOLDS))
        if estimate := metrics.loss(ratings, ranking, self._seed):
            result.loss = estimate[0]
            result.loss_interval = estimate[1:]
        return result

    def _held_out(self, model: str, scores: Floats | None, held: Bools) -> tuple[Floats, Floats]:
        """Predicts the `held` ratings from the rest. Returns predictions, and values to rank by."""
        known, asked = self._ratings.only(~held), self._ratings.only(held)
        centre, spread = known.values.mean(), known.values.std() or 1
        if scores is None:
            return np.full(len(asked), centre), np.zeros(len(asked))
        if model in INITIAL:
            standard = Ratings(known.papers, known.reviewers, (known.values - centre) / spread)
            intercept, slope = training.fit_line(standard, np.nan_to_num(known.pick(scores)))
            predicted = centre + spread * (intercept + slope * np.nan_to_num(asked.pick(scores)))
            return predicted, asked.pick(scores)
        learned = training.train(LEARNED[model], self._study, scores, known).scores
        np.nan_to_num(learned, copy=False, nan=centre)
        # A reviewer's mean level is fitted to their other ratings, so it is lowest in the folds
        # that hold out their highest ratings. Left in, it would count against the model's ranking.
        level = learned.mean(axis=0, dtype=np.float64)[asked.reviewers]
        return asked.pick(learned), (asked.pick(learned) - level).round(5)

    def _add_ranking_metrics(self, result: ModelMerit, scores: Floats) -> None:
        """Adds the metrics that need no ratings. It rescales `scores` in place."""
        scaling.Scale.of(scores).apply(scores)
        result.ndcg_at_5 = metrics.ndcg(scores, self._reference_scores, 5)
        result.ndcg_at_10 = metrics.ndcg(scores, self._reference_scores, 10)
        papers = np.random.default_rng(self._seed).permutation(np.flatnonzero(self._study.has_text))
        tops = -np.sort(-scores[papers[:_PAPERS_PLOTTED]], axis=1)[:, :_SCORES_PLOTTED]
        result.top_scores = [top[~np.isnan(top)].astype(float).round(4).tolist() for top in tops]

    @cached_property
    def _reference_scores(self) -> Floats:
        return INITIAL[self._reference](self._study)
