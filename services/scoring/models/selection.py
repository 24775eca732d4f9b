"""Scoring with the model that was asked for."""

from dataclasses import dataclass, field

import numpy as np

from peerage.services.scoring.models import initial
from peerage.services.scoring.models.initial import INITIAL, lm
from peerage.services.scoring.models.learned import LEARNED, training
from peerage.services.scoring.models.learned.learner import Choice
from peerage.services.scoring.models.scaling import standardise
from peerage.services.scoring.models.study import Ratings, Study
from peerage.shared.errors import BadInputError, Fault
from peerage.shared.numerics.arrays import Floats

_FEWEST_RATINGS_FOR_AUTO = 30


@dataclass(frozen=True)
class Scored:
    """A model's scores, with how many ratings it learned from and what it was tuned to."""

    model: str
    scores: Floats
    ratings: int = 0
    choice: Choice = field(default_factory=dict)


def needs_encoder(model: str) -> bool:
    """Returns whether the model reads embeddings, itself or through the one that it starts from."""
    if model == "auto":
        return True
    if method := LEARNED.get(model):
        return method.needs_encoder or initial.needs_encoder(method.initial)
    return initial.needs_encoder(model)


def without_learning(model: str, ratings: Ratings) -> str:
    """Returns the model that `auto` is sure to choose, if there is too little to learn from."""
    return "hybrid" if model == "auto" and len(ratings) < _FEWEST_RATINGS_FOR_AUTO else model


def score(model: str, study: Study, ratings: Ratings) -> Scored:
    """Returns the scores of the named model, or for `auto` those of the best."""
    if model == "auto":
        return _best(study, ratings)
    if model in INITIAL:
        require_text(study)
        return Scored(model, INITIAL[model](study))
    if not len(ratings):
        raise BadInputError(
            f"The model {model} learns from self-assessments, and there are none. Add "
            "expertise.csv, or turn on `scoring.learn_from_bids`.",
            [Fault(field="scoring.model", message=f"{model} needs self-assessments")],
        )
    if LEARNED[model].reads_papers and not study.has_text.any():
        raise BadInputError(
            f"The model {model} needs papers with text, but no paper has any.",
            [Fault(field="scoring.model", message=f"{model} needs papers with text")],
        )
    prior = standard_scores(LEARNED[model].initial, study)
    return _with_ratings(model, training.train(LEARNED[model], study, prior, ratings), ratings)


def require_text(study: Study) -> None:
    """Refuses a study in which no paper has text, or no reviewer an archive."""
    if not (study.has_text.any() and study.publications.any()):
        lacking = "no reviewer has an archive" if study.has_text.any() else "no paper has any text"
        raise BadInputError(f"Scoring needs papers with text and archives, but {lacking}.")


def standard_scores(model: str, study: Study) -> Floats:
    """Returns an initial model's scores as a learned one starts from them: standardised."""
    if not (study.has_text.any() and study.publications.any()):
        return np.full(study.shape, np.nan, np.float32)
    return standardise(lm.score(study, "ratio") if model == "lm" else INITIAL[model](study))


def _best(study: Study, ratings: Ratings) -> Scored:
    """Scores with `hybrid`, or with `supervised` if that wins by more than a standard error.

    The two are compared by cross-validation.
    """
    if len(ratings) and not study.publications.any():
        return score("supervised", study, ratings)
    require_text(study)
    prior = standard_scores("hybrid", study)
    if len(ratings) >= _FEWEST_RATINGS_FOR_AUTO:
        trained = training.train(LEARNED["supervised"], study, prior, ratings)
        if trained.advantage > 1:
            return _with_ratings("supervised", trained, ratings)
    return Scored("hybrid", prior)


def _with_ratings(model: str, trained: training.Trained, ratings: Ratings) -> Scored:
    """Puts the ratings in place of their predictions.

    As in TPMS, only what the reviewer has not said is predicted.
    """
    trained.scores[ratings.papers, ratings.reviewers] = ratings.values
    return Scored(model, trained.scores, len(ratings), trained.choice)
