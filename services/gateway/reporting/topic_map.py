"""The map of the submissions: a tile for each topic, as large as its share of the papers."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

Box = tuple[float, float, float, float]  # left, top, width and height

WIDTH, HEIGHT = 880, 320

_THIN, _AMPLE = 0.6, 1.4  # a topic's reviewers for each paper, against the whole conference's


class Tile(NamedTuple):
    name: str
    papers: int
    reviewers: float | None  # who are most at home here; None until expertise is scored
    cover: Literal["thin", "even", "ample", ""]
    box: Box


def tiles(sizes: Mapping[str, int], reviewers: Sequence[float] | None) -> list[Tile]:
    """Lays out the topics, which come with their numbers of papers."""
    usual = sum(reviewers or ()) / max(sum(sizes.values()), 1)
    boxes = _split(list(sizes.values()), (0, 0, WIDTH, HEIGHT)) if sizes else iter(())
    found = []
    for at, ((name, papers), box) in enumerate(zip(sizes.items(), boxes, strict=True)):
        if not (reviewers and usual):
            found.append(Tile(name, papers, None, "", box))
        elif reviewers[at] < _THIN * usual * papers:
            found.append(Tile(name, papers, reviewers[at], "thin", box))
        else:
            is_ample = reviewers[at] > _AMPLE * usual * papers
            found.append(Tile(name, papers, reviewers[at], "ample" if is_ample else "even", box))
    return found


def _split(sizes: Sequence[int], box: Box) -> Iterator[Box]:
    """Halves the sizes again and again, and cuts their box across its longer side."""
    if len(sizes) == 1:
        yield box
        return
    total, (left, top, width, height) = sum(sizes), box
    cut = min(range(1, len(sizes)), key=lambda at: abs(2 * sum(sizes[:at]) - total))
    share = sum(sizes[:cut]) / total
    if width > 1.6 * height:  # A tile holds a line of text, so it had better be wide.
        first = left, top, width * share, height
        second = left + width * share, top, width * (1 - share), height
    else:
        first = left, top, width, height * share
        second = left, top + height * share, width, height * (1 - share)
    yield from _split(sizes[:cut], first)
    yield from _split(sizes[cut:], second)
