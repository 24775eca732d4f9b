"""Comparing subject areas. An area may have a parent, written `Parent -> Child`."""

from collections.abc import Iterable
from functools import lru_cache

from peerage.shared.domain.names import fold


@lru_cache(maxsize=2**14)
def plain_area(area: str) -> str:
    """Returns an area's name in lower case and with regular spacing, for comparisons."""
    return "->".join(map(fold, area.split("->")))


def parent_area(area: str) -> str:
    return plain_area(area).partition("->")[0]


def areas_of(subjects: Iterable[str]) -> dict[str, str]:
    """Maps the plain form of each subject to the subject as it was written."""
    return {plain_area(subject): subject for subject in subjects}
