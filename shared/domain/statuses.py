"""What the words for a paper's status mean. Platforms have many, and chairs add more."""

import re
from collections.abc import Mapping
from typing import Final, Literal

from peerage.shared.domain.names import fold

PaperStatus = Literal["active", "early_rejected", "withdrawn", "desk_rejected"]

ACTIVE: Final = "active"
EARLY_REJECTED: Final = "early_rejected"  # It keeps its reviews, gets no more, and is rejected.
TAKING_PART = ACTIVE, EARLY_REJECTED

_OUT = r"withdr[ae]w|delete|retract|desk ?reject|early ?reject"
_FIRST_PHASE = r"(?:(?:phase|round|stage) ?(?:1|i|one)\b|first (?:phase|round|stage))"
# The first that a status has decides.
_MEANINGS: dict[str, PaperStatus | None] = {
    rf"\b(?:not|non|never|no longer|un) ?(?:yet |been |to be )*(?:{_OUT})": ACTIVE,
    r"withdrawal (?:request|pending)|(?:request\w*|pending) (?:to |for )?withdraw(?!n)": None,
    r"withdr[ae]w|\bdeleted\b|\bretracted\b": "withdrawn",
    r"desk ?reject|reject\w* without review": "desk_rejected",
    r"early ?reject|rejected early|summary reject": EARLY_REJECTED,
    rf"{_FIRST_PHASE} reject|reject\w* (?:in |after )?{_FIRST_PHASE}": EARLY_REJECTED,
    r"^$|^none$|\bactive|accept|reject|submi[ts]|awaiting|pending|revi[se]|undecided|no decision"
    r"|poster|\boral|spotlight": ACTIVE,
}


def meaning_of(
    status: str, own_words: Mapping[str, PaperStatus] | None = None
) -> PaperStatus | None:
    """Returns what a status means, by the chair's own words first, or None if that is unknown."""
    for word, meaning in (own_words or {}).items():
        if fold(word) == fold(status):
            return meaning
    plain = " ".join(re.sub(r"[\W_]", " ", status).lower().split()) or status.strip(" -")
    return next((own for pattern, own in _MEANINGS.items() if re.search(pattern, plain)), None)


def verdict_of(decision: str) -> bool | None:
    """Returns whether the name of a decision accepts a paper, or None if it does not tell."""
    if re.search(r"reject|declin|not accept", decision, re.IGNORECASE):
        return False
    return True if re.search(r"accept|poster|\boral|spotlight", decision, re.IGNORECASE) else None
