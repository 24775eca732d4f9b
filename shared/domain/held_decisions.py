"""Why a decision may not leave for a platform, for exports and pushes alike."""

from peerage.shared.domain.statuses import verdict_of
from peerage.shared.notices import ExportNotice, Notice


def held_back(
    paper: str,
    decision: str,
    next_step: str | None,
    on_platform: str | None,
    *,
    is_override: bool,
    is_contested: bool,
) -> Notice | None:
    """Returns why a decision that is up to date has to stay here, if it has to."""
    if decision not in ("accept", "reject"):
        return ExportNotice.PAPERS_UNDECIDED(paper, step=next_step)
    if decision == "accept" and not is_override and verdict_of(on_platform or "") is False:
        return ExportNotice.DECISIONS_OVERTURN_PLATFORM(paper)
    return ExportNotice.DECISIONS_CONTESTED(paper) if is_contested else None
