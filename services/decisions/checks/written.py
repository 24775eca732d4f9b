"""What the checks of reviews are given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class PaperText(NamedTuple):
    id: str
    title: str
    abstract: str
    body: str = ""  # the start of its PDF's main text


class Review(NamedTuple):
    paper: str
    reviewer: str
    text: str
    score: float | None = None  # higher is better


@dataclass(frozen=True)
class WrittenReviews:
    papers: Sequence[PaperText]
    reviews: Sequence[Review]  # only those with a text
    titles: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by reviewer: their archive
