"""What a learned model has to provide."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from peerage.services.scoring.models.study import Ratings, Study
from peerage.shared.numerics.arrays import Bools, Floats

Choice = Mapping[str, float]  # a value for each of a learner's options


class Learner(Protocol):
    """Fits targets, which have a mean near 0, at the pairs of the ratings it was made for."""

    @property
    def options(self) -> Mapping[str, Sequence[float]]:
        """The values that cross-validation may choose for each setting. It starts midway."""

    def fit_each(self, targets: Floats, known: Bools, choice: Choice) -> Floats:
        """Returns the values of a separate fit of each column, to the targets that are `known`.

        `targets`, `known` and the result are all (ratings, fits).
        """

    def predict(self, targets: Floats, choice: Choice) -> Floats:
        """Returns (papers, reviewers), from a fit to all the targets: (ratings,)."""


@dataclass(frozen=True)
class Method:
    """A learned model: how to make its learner, and how training is to treat it."""

    learner: Callable[[Study, Ratings], Learner]
    initial: str  # the model that a reviewer without ratings falls back to
    corrects: bool = False  # It learns the initial score's errors, not the ratings themselves.
    reads_papers: bool = True  # It can score a paper that nobody has rated, from its text.
    needs_encoder: bool = False  # The learner itself reads `study.vectors`.
