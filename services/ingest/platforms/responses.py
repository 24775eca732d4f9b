"""A review as a platform exports it, with its answers under the platform's headings."""

import re
import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

from peerage.shared.domain.scales import Scale
from peerage.shared.errors import Place

_NUMBER = re.compile(
    r"\s*([-+−]?[0-9]{1,9}(?:[.,][0-9]+)?(?:[eE][-+]?[0-9]{1,2})?)\s*(?:$|[-:.(]\s*\D)"
)


class ReviewAnswer(NamedTuple):
    """The answer to one question of a review form."""

    label: str
    code: str = ""  # The platform's number for it, if it gives one beside the label.

    @property
    def number(self) -> float | None:
        """Returns the number that the code or the label starts with, as in "3: Good"."""
        match = _NUMBER.match(unicodedata.normalize("NFKC", self.code or self.label))
        return float(match[1].replace(",", ".").replace("−", "-")) if match else None

    def on(self, scale: Scale) -> str | None:
        """Returns the label as the scale spells it, or None if the scale lacks it."""
        try:
            checked = scale.check(self.label)
        except ValueError:
            return None
        return checked if isinstance(checked, str) else None


class Response(NamedTuple):
    """One review or meta-review, before its questions are matched to the conference's form."""

    place: Place
    paper: str
    reviewer: str
    answers: Mapping[str, ReviewAnswer]  # by heading
    text: str = ""
