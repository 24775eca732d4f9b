"""When two subject areas are the same. An area may have a parent, written `Parent -> Child`."""

from collections.abc import Iterable
from functools import lru_cache


@lru_cache(maxsize=2**14)
def plain_area(area: str) -> str:
    return "->".join(" ".join(part.casefold().split()) for part in area.split("->"))


def parent_area(area: str) -> str:
    return plain_area(area).partition("->")[0]


def areas_of(subjects: Iterable[str]) -> dict[str, str]:
    """Returns some subjects as they were written, by their plain form."""
    return {plain_area(subject): subject for subject in subjects}
