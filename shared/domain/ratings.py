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


def likely_scale(values: Collection[float]) -> RatingScale:
    """Returns the scale that some ratings seem to be on.

    Scales start at 1 or below, so the lowest rating that was given need not be the lowest there is.
    """
    distinct = set(values)
    if not distinct:
        return CONSOLE
    low, high = min(distinct), max(distinct)
    if low >= 0 and high <= 1 and distinct != {1}:
        return RatingScale(0, 1)
    return RatingScale(min(low, 1), high if low < high else max(high, CONSOLE.high))
