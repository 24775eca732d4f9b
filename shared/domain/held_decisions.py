"""Why a decision may not leave for a platform, for exports and pushes alike."""

from collections.abc import Mapping, Sequence

from peerage.shared.domain.statuses import verdict_of
from peerage.shared.errors import listed

# Each reason is followed by the papers, in place of the braces, and then by the next step.
OUT_OF_DATE = "the decisions on these papers are out of date: {}. Decide again"
_OVERTURNS = (
    "the platform has rejected these papers, which their rank now accepts: {}. Accept or reject "
    "each with an override"
)
_CONTESTED = (
    "the reviews of the second phase could still change the decisions on these papers: {}. Decide "
    "again when those reviews are in, or accept or reject each with an override"
)
_MOST_NAMED = 1000


def reason(
    decision: str,
    next_step: str | None,
    on_platform: str | None,
    *,
    is_override: bool,
    is_contested: bool,
) -> str | None:
    """Returns why a decision that is up to date has to stay here, if it has to."""
    if decision not in ("accept", "reject"):
        return f"these papers are undecided: {{}}. {next_step}"
    if decision == "accept" and not is_override and verdict_of(on_platform or "") is False:
        return _OVERTURNS
    return _CONTESTED if is_contested else None


def in_words(papers_by_reason: Mapping[str, Sequence[str]]) -> list[str]:
    """Returns a sentence for each reason, starting with what is out of date."""
    reasons = sorted(papers_by_reason, key=lambda why: why != OUT_OF_DATE)
    return [
        "Left out, as " + why.format(listed(papers_by_reason[why], _MOST_NAMED)) for why in reasons
    ]
