"""Settings that are valid as numbers, but under which different scores would round to a tie.

Scores are 32-bit floats. The settings' own schema cannot refuse these values, as stored settings
must keep opening, and as one depends on the ratings.
"""

from typing import NoReturn

import numpy as np

from peerage.services.scoring.models.study import Ratings
from peerage.shared.api.settings import ScoringSettings
from peerage.shared.errors import BadInputError, Fault

_MOST_SMOOTHING = 1e15
_MOST_SMOOTHING_IN_OTHER_FORMS = 1e6  # They add a term for the paper, which dwarfs the reviewer's.
_LEAST_SHARE_OF_SCALE = 1e-5


def require_usable(settings: ScoringSettings, ratings: Ratings) -> None:
    """Refuses a setting that would make the reviewers' scores equal."""
    most = _MOST_SMOOTHING if settings.lm_form == "ratio" else _MOST_SMOOTHING_IN_OTHER_FORMS
    if settings.smoothing > most:
        _refuse(
            "scoring.smoothing",
            f"is {settings.smoothing:g} words, which drowns every archive. It should be at most "
            f"{most:g}, and is usually about 2000",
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
