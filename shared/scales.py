"""The labels of bids and of IJCNN's review form (its tables V and VI), and what each is worth."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from peerage.shared.errors import shown

Answer = float | str

# Platforms put a code before the label: "5 - Eager", "7: Accept".
_CODE = re.compile(r"^-?\d+\s*[-:.]\s+")


@dataclass(frozen=True)
class Scale:
    """An answer is one of the labels, or a number from `low` to `high`."""

    labels: Mapping[str, float]
    low: float = -math.inf
    high: float = math.inf

    def check(self, answer: Answer) -> Answer:
        """The answer in its standard spelling. Raises ValueError if it is not on the scale."""
        if isinstance(answer, str):
            label = " ".join(_CODE.sub("", answer.strip()).replace("_", " ").casefold().split())
            if label in self.labels:
                return label
        try:
            number = float(answer)
        except ValueError:
            number = math.nan
        if not (math.isfinite(number) and self.low <= number <= self.high):
            raise ValueError(f"got {shown(answer)}: should be {self._allowed()}")
        return number

    def weight(self, answer: Answer) -> float:
        return self.labels[answer] if isinstance(answer, str) else answer

    def _allowed(self) -> str:
        bounded = math.isfinite(self.high)
        lowest = f" of at least {self.low:g}" if math.isfinite(self.low) else ""
        span = f" from {self.low:g} to {self.high:g}" if bounded else lowest
        return f"one of {', '.join(self.labels)}, or a number{span}"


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

RECOMMENDATION = Scale(
    {
        "strong accept": 3,
        "accept": 2,
        "weak accept": 1,
        "borderline": 0,
        "weak reject": -1,
        "reject": -2,
        "strong reject": -3,
    },
    low=-3,
    high=3,
)
CRITERION = Scale({"excellent": 1, "very good": 0.5, "good": 0, "fair": -0.5, "poor": -1}, -1, 1)
AWARD = Scale({"yes": 1, "true": 1, "no": 0, "false": 0}, low=0, high=1)

IJCNN_FORM = {
    "recommendation": RECOMMENDATION,
    "relevance": CRITERION,
    "technical": CRITERION,
    "novelty": CRITERION,
    "presentation": CRITERION,
    "award": AWARD,
}

# Beside a plain score, these two may be numbers on the conference's own scale.
CONFIDENCE = Scale({"excellent": 1.2, "very good": 1.1, "good": 1, "fair": 0.9, "poor": 0.8}, low=0)
META_RECOMMENDATION = Scale(RECOMMENDATION.labels)
