"""The scales of self-assessments: the console's, and that of whatever was imported."""

from collections.abc import Collection
from typing import NamedTuple

LEVELS = {1: "Not my field", 2: "Passing", 3: "Familiar", 4: "Knowledgeable", 5: "Expert"}


class RatingScale(NamedTuple):
    low: float
    high: float

    def share(self, value: float) -> float:
        """Returns where a value stands on the scale, from 0 to 1."""
        return min(max((value - self.low) / (self.high - self.low), 0), 1)

    def value(self, share: float) -> float:
        return self.low + share * (self.high - self.low)


CONSOLE = RatingScale(min(LEVELS), max(LEVELS))


def plain_scale(values: Collection[float]) -> RatingScale | None:
    """Returns the usual scale that some ratings fit, or None if only the chair can tell it."""
    distinct = set(values)
    if all(CONSOLE.low <= value <= CONSOLE.high for value in distinct):
        return CONSOLE
    if all(0 <= value <= 1 for value in distinct):
        return RatingScale(0, 1)
    return RatingScale(-1, 1) if distinct <= {-1, 0, 1} else None
