"""A review as a platform exports it: answers under headings."""

import re
import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

from peerage.shared.domain.scales import Scale
from peerage.shared.errors import Place

_NUMBER = re.compile(
    r"\s*([-+−]?[0-9]{1,9}(?:[.,][0-9]+)?(?:[eE][-+]?[0-9]{1,2})?)\s*(?:$|[-:.(]\s*\D)"
)


class Answer(NamedTuple):
    label: str
    code: str = ""  # The platform's number for it, if it gives one beside the label.

    @property
    def number(self) -> float | None:
        found = _NUMBER.match(unicodedata.normalize("NFKC", self.code or self.label))
        return float(found[1].replace(",", ".").replace("−", "-")) if found else None

    def on(self, scale: Scale) -> str | None:
        """Its label, if the scale has it."""
        try:
            checked = scale.check(self.label)
        except ValueError:
            return None
        return checked if isinstance(checked, str) else None


class Response(NamedTuple):
    place: Place
    paper: str
    reviewer: str
    answers: Mapping[str, Answer]  # by heading
    text: str = ""
