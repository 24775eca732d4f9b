"""The scales of review answers, bids and self-assessed expertise."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from peerage.shared.domain.fields import LARGEST_NUMBER
from peerage.shared.domain.names import fold
from peerage.shared.errors import shown

ScaleValue = float | str

# Platforms put a code before the label: "5 - Eager", "7: Accept", "3.5 = Good".
_CODE = re.compile(r"^(-?\d+(?:\.\d+)?)\s*(?:[-–—:.)]\s+|=\s*|\((?=\D))")


@dataclass(frozen=True)
class Scale:
    """An answer is one of the labels, or a number from `low` to `high`."""

    labels: Mapping[str, float]
    low: float = -math.inf
    high: float = math.inf

    def check(self, answer: ScaleValue) -> ScaleValue:
        """Returns an answer in its standard spelling. Raises ValueError if it is off the scale."""
        if isinstance(answer, str):
            for label in (plain_label(answer), plain_label(_CODE.sub("", answer.strip()))):
                if label in self.labels:
                    return label
            if not self.labels and (coded := _CODE.match(answer.strip())):
                answer = coded[1]
        elif f"{answer:g}" in self.labels:
            return f"{answer:g}"
        try:
            number = float(answer)
        except ValueError:
            number = math.nan
        if not (math.isfinite(number) and self.low <= number <= self.high):
            written = answer if isinstance(answer, str) else f"{answer:.15g}"
            raise ValueError(f"got {shown(written)}: should be {self._allowed()}")
        if abs(number) > LARGEST_NUMBER:
            raise ValueError(f"got {number:g}, which is too large to be on any scale")
        return number

    def code_unless_known(self, answer: ScaleValue) -> ScaleValue:
        """Returns the 4 of "4: Quite sure", unless the scale has that label."""
        coded = _CODE.match(answer.strip()) if isinstance(answer, str) else None
        if coded is None:
            return answer
        spellings = {plain_label(coded.string), plain_label(coded.string[coded.end() :])}
        return coded[1] if spellings.isdisjoint(self.labels) else answer

    def weight(self, answer: ScaleValue) -> float:
        """Returns the number that a checked answer stands for."""
        return self.labels[answer] if isinstance(answer, str) else answer

    def _allowed(self) -> str:
        """Describes the answers that are allowed, for a message."""
        if math.isfinite(self.low) and math.isfinite(self.high):
            number = f"a number from {self.low:g} to {self.high:g}"
        elif math.isfinite(self.high):
            number = f"a number of at most {self.high:g}"
        elif math.isfinite(self.low):
            number = f"a number of at least {self.low:g}"
        else:
            number = "a number"
        return f"one of {', '.join(self.labels)}, or {number}" if self.labels else number


def plain_label(text: str) -> str:
    """Returns a label in lower case, with single spaces between its words."""
    return fold(text.replace("_", " "))


def confidence_weights(levels: Collection[float]) -> dict[float, float]:
    """Maps confidence levels to review weights. As at IJCNN, 1 to 5 become 0.8 to 1.2."""
    low, high = min([1, *levels]), max([5, *levels])
    return {level: round(0.8 + 0.4 * (level - low) / (high - low), 6) for level in levels}


NO_BID = "no bid"
ABSENT_BIDS = (NO_BID, "not entered")
BIDS = Scale(
    {
        "eager": 1,
        "very high": 1,
        "yes": 1,
        "willing": 0.75,
        "high": 0.75,
        "in a pinch": 0.5,
        "maybe": 0.5,
        "neutral": 0.25,
        NO_BID: 0.25,
        "not entered": 0.25,
        "low": 0.1,
        "not willing": 0,
        "very low": 0,
        "no": 0,
    },
    low=0,
    high=1,
)


# The levels at which reviewers rate their own expertise in the console.
LEVELS = {1: "Not my field", 2: "Passing", 3: "Familiar", 4: "Knowledgeable", 5: "Expert"}


class RatingScale(NamedTuple):
    """The range of self-assessed expertise ratings."""

    low: float
    high: float

    def share(self, value: float) -> float:
        """Returns where a value stands on the scale, from 0 to 1."""
        return min(max((value - self.low) / (self.high - self.low), 0), 1)

    def value(self, share: float) -> float:
        return self.low + share * (self.high - self.low)


CONSOLE = RatingScale(min(LEVELS), max(LEVELS))


def plain_scale(values: Collection[float]) -> RatingScale | None:
    """Guesses the scale of some ratings, or returns None if they fit no common scale."""
    distinct = set(values)
    if all(CONSOLE.low <= value <= CONSOLE.high for value in distinct):
        return CONSOLE
    if all(0 <= value <= 1 for value in distinct):
        return RatingScale(0, 1)
    return RatingScale(-1, 1) if distinct <= {-1, 0, 1} else None
