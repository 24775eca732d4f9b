"""Runs the model that the settings name, or chooses one for `auto`."""

from dataclasses import dataclass, field
from typing import NoReturn

import numpy as np

from peerage.services.scoring.models import initial
from peerage.services.scoring.models.initial import INITIAL, lm
from peerage.services.scoring.models.learned import LEARNED, training
from peerage.services.scoring.models.learned.training import Choice
from peerage.services.scoring.models.scaling import standardise
from peerage.services.scoring.models.study import Ratings, Study
from peerage.shared.api.settings.scoring import ScoringSettings
from peerage.shared.errors import BadInputError, Fault
from peerage.shared.numerics.arrays import Floats

_FEWEST_RATINGS_FOR_AUTO = 30
_MOST_SMOOTHING = 1e15
# The other forms add a term for the paper, which dwarfs the reviewer's term.
_MOST_SMOOTHING_IN_OTHER_FORMS = 1e6
_LEAST_SHARE_OF_SCALE = 1e-5


@dataclass(frozen=True)
class Scored:
    """A model's scores, with the number of ratings it learned from and its hyperparameters."""

    model: str
    scores: Floats
    ratings: int = 0
    choice: Choice = field(default_factory=dict)


def needs_encoder(model: str) -> bool:
    """Returns whether the model, or the initial model that it starts from, reads embeddings."""
    if model == "auto":
        return True
    if method := LEARNED.get(model):
        return method.needs_encoder or initial.needs_encoder(method.initial)
    return initial.needs_encoder(model)


def needs_pairs(model: str) -> bool:
    """Returns whether the model, or the initial model that it starts from, reads bigrams."""
    return initial.needs_pairs(LEARNED[model].initial if model in LEARNED else model)


def without_learning(model: str, ratings: int) -> str:
    """Resolves `auto` to `hybrid` if there are too few ratings to learn from."""
    return "hybrid" if model == "auto" and ratings < _FEWEST_RATINGS_FOR_AUTO else model


def score(model: str, study: Study, ratings: Ratings) -> Scored:
    """Returns the named model's scores, or for `auto` the best model's."""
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


def require_usable(settings: ScoringSettings, ratings: Ratings) -> None:
    """Refuses settings under which different scores would round to the same 32-bit float.

    The settings' schema cannot refuse these values, as stored settings must keep opening, and as
    the limit on the scale depends on the ratings.
    """
    most = _MOST_SMOOTHING if settings.lm_form == "ratio" else _MOST_SMOOTHING_IN_OTHER_FORMS
    if settings.smoothing > most:
        _refuse(
            "scoring.smoothing",
            f"is {settings.smoothing:g} words, so large that all reviewers would score alike. "
            f"It should be at most {most:g}, and is usually about 2000",
        )
    if settings.expertise_scale and settings.learns and len(ratings):
        low, high = settings.expertise_scale
        spread = np.ptp(ratings.values) or 1  # Training takes equal ratings to have this spread.
        if spread < _LEAST_SHARE_OF_SCALE * (high - low):
            _refuse(
                "scoring.expertise_scale",
                f"runs from {low:g} to {high:g}, which is too wide for self-assessments from "
                f"{ratings.values.min():g} to {ratings.values.max():g}. Set it to the ends of the "
                "scale that reviewers were given",
            )


def _refuse(setting: str, reason: str) -> NoReturn:
    raise BadInputError(f"The setting {setting} {reason}.", [Fault(field=setting, message=reason)])


def require_text(study: Study) -> None:
    """Raises BadInputError if no paper has text, or no reviewer has an archive."""
    if not study.has_evidence:
        lacking = "no reviewer has an archive" if study.has_text.any() else "no paper has any text"
        raise BadInputError(f"Scoring needs papers with text and archives, but {lacking}.")


def standard_scores(model: str, study: Study) -> Floats:
    """Returns an initial model's standardised scores, which a learned model starts from."""
    if not study.has_evidence:
        return np.full(study.shape, np.nan, np.float32)
    scores = lm.compare(*study.sides, "ratio") if model == "lm" else INITIAL[model](study)
    return standardise(scores)


def _best(study: Study, ratings: Ratings) -> Scored:
    """Scores with `hybrid`, or with `supervised` if that is better by over a standard error.

    The two are compared by cross-validation.
    """
    if len(ratings) and not study.publications.any():
        return score("supervised", study, ratings)
    require_text(study)
    scores = INITIAL["hybrid"](study)
    if len(ratings) >= _FEWEST_RATINGS_FOR_AUTO:
        prior = standardise(scores.copy())
        trained = training.train(LEARNED["supervised"], study, prior, ratings)
        if trained.advantage > 1:
            return _with_ratings("supervised", trained, ratings)
    return Scored("hybrid", scores)


def _with_ratings(model: str, trained: training.Trained, ratings: Ratings) -> Scored:
    """Overwrites each rated pair's prediction with the rating itself, as TPMS does."""
    trained.scores[ratings.papers, ratings.reviewers] = ratings.values
    return Scored(model, trained.scores, len(ratings), trained.choice)
