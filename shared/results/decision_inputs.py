"""What decisions read of papers and overrides, as their inputs.json lists it."""

from collections.abc import Iterable

from peerage.shared.api.records import Override
from peerage.shared.domain.people import Paper
from peerage.shared.results.inputs import Section
from peerage.shared.storage.database import Row


def of_papers(papers: Iterable[Paper]) -> Section:
    """Returns each paper's track; of one that was rejected early, in a list with its status."""
    return {p.id: [p.track, p.status] if p.is_closed else p.track for p in papers}


def of_overrides(overrides: Iterable[Override | Row]) -> Section:
    return {each.paper: each.tier or each.decision for each in overrides}
