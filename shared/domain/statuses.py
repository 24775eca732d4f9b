"""What the words for a paper's status and decision mean, and which decisions may be exported."""

import re
from collections.abc import Iterable, Mapping
from typing import Final, Literal

from peerage.shared.domain.names import fold
from peerage.shared.notices import ExportNotice, Notice

PaperStatus = Literal["active", "early_rejected", "withdrawn", "desk_rejected"]

ACTIVE: Final = "active"
EARLY_REJECTED: Final = "early_rejected"  # The paper keeps its reviews, but gets no more.
TAKING_PART = ACTIVE, EARLY_REJECTED

_OUT = r"withdr[ae]w|delete|retract|cancel|desk ?rej|(?:early ?)?reject"
_NOT = r"\b(?:not|non|never|no longer|un) ?(?:yet |been |to be )*"
_FIRST_PHASE = r"(?:(?:phase|round|stage) ?(?:1|i|one)\b|first (?:phase|round|stage))"
_REJECTION = r"reject|declin|not accept"
_NOT_DECIDED = re.compile(r"(?i)awaiting|pending|undecided|no decision|under review|unspecified")
# The first pattern that matches a status gives its meaning. None means that the chair must say.
_MEANINGS: dict[str, PaperStatus | None] = {
    rf"{_NOT}(?:{_OUT})": ACTIVE,
    r"(?:withdrawal|cancellation) (?:request|pending)": None,
    r"(?:request\w*|pending) (?:to |for )?(?:withdraw(?!n)|cancel(?!l?ed))": None,
    r"withdr[ae]w|\bdeleted\b|\bretracted\b|\bcancel|\babandoned\b": "withdrawn",
    rf"{_NOT}(?:submitted|ready|active)|\bno submission|^draft\b|^incomplete\b": "withdrawn",
    r"desk ?rej|reject\w* without review": "desk_rejected",
    r"early ?reject|rejected early|summary reject": EARLY_REJECTED,
    rf"{_FIRST_PHASE} reject|reject\w* (?:in |after )?{_FIRST_PHASE}": EARLY_REJECTED,
    _REJECTION: "desk_rejected",
    r"^$|^none$|\bactive|accept|submi[ts]|awaiting|pending|revi[se]|undecided|no decision"
    r"|poster|\boral|spotlight|^(?:complete|received|new|assigned)d?$": ACTIVE,
}


def meaning_of(
    status: str, own_words: Mapping[str, PaperStatus] | None = None
) -> PaperStatus | None:
    """Returns what a status means, or None if unknown. The chair's `own_words` take priority."""
    for word, meaning in (own_words or {}).items():
        if fold(word) == fold(status):
            return meaning
    return _MEANINGS.get(_pattern_of(status))


def is_plain_rejection(status: str) -> bool:
    """Returns whether a status rejects a paper without saying at what stage."""
    return _pattern_of(status) == _REJECTION


def _pattern_of(status: str) -> str:
    plain = " ".join(re.sub(r"[\W_]", " ", status).lower().split()) or status.strip(" -")
    return next((pattern for pattern in _MEANINGS if re.search(pattern, plain)), "")


def verdict_of(decision: str) -> bool | None:
    """Returns whether the name of a decision accepts a paper, or None if it does not tell."""
    if re.search(_REJECTION, decision, re.IGNORECASE):
        return False
    return True if re.search(r"accept|poster|\boral|spotlight", decision, re.IGNORECASE) else None


def is_turned_down(decision: str | None) -> bool:
    """Returns whether a platform's name for a decision is final, and does not accept the paper."""
    return bool(decision and not (verdict_of(decision) or _NOT_DECIDED.search(decision)))


def is_same_decision(
    on_platform: str,
    decision: str,
    tier: str | None,
    tiers: Iterable[str],
    names: Mapping[str, str],
) -> bool:
    """Returns whether a platform's name for a decision can mean this decision and tier.

    `names` has the platform's name of each decision and tier, as far as the chair has given it.
    """
    if fold(on_platform) == fold(names.get(tier or "") or names.get(decision, "")):
        return True
    if (accepts := verdict_of(on_platform)) is None:
        return bool(_NOT_DECIDED.search(on_platform))
    said = fold(on_platform)
    named = {
        t for t in tiers if said == fold(names.get(t, "")) or fold(t.replace("_", " ")) in said
    }
    return decision == ("accept" if accepts else "reject") and (not named or tier in named)


def why_held_back(
    paper: str,
    decision: str,
    next_step: str | None,
    on_platform: str | None,
    *,
    is_override: bool,
    is_contested: bool,
) -> Notice | None:
    """Returns why an up-to-date decision must not be exported or pushed, or None if it may be."""
    if decision not in ("accept", "reject"):
        return ExportNotice.PAPERS_UNDECIDED(paper, step=next_step)
    if not is_override and verdict_of(on_platform or "") is (decision == "reject"):
        return ExportNotice.DECISIONS_OVERTURN_PLATFORM(paper, name=on_platform)
    return ExportNotice.DECISIONS_CONTESTED(paper) if is_contested else None
