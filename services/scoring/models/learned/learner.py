"""What a learned model has to provide."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from peerage.services.scoring.models.study import Ratings, Study
from peerage.shared.numerics.arrays import Bools, Floats

Choice = Mapping[str, float]


class Learner(Protocol):
    """Fits targets, which have a mean near 0, at the pairs of the ratings it was made for."""

    @property
    def options(self) -> Mapping[str, Sequence[float]]:
        """The values that cross-validation may choose for each setting. It starts midway."""

    def fit_each(self, targets: Floats, known: Bools, choice: Choice) -> Floats:
        """All three are (ratings, fits): each column's values, fitted where it is `known`."""

    def predict(self, targets: Floats, choice: Choice) -> Floats:
        """(papers, reviewers), from (ratings,)."""


@dataclass(frozen=True)
class Method:
    learner: Callable[[Study, Ratings], Learner]
    initial: str  # the model that a reviewer without ratings falls back to
    corrects: bool = False  # It learns the initial score's errors, not the ratings themselves.
    reads_papers: bool = True  # It can score a paper that nobody has rated, from its text.
    needs_encoder: bool = False  # The learner itself reads `study.vectors`.
