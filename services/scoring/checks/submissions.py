"""What the checks of submissions' texts are given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Submission(NamedTuple):
    id: str
    title: str
    abstract: str
    pdf: str | None = None  # the digest of its file
    body: str | None = None  # the PDF's main text; None if there is no PDF that could be read
    conference: str = ""  # the id, if it is in another conference


@dataclass(frozen=True)
class Submissions:
    papers: Sequence[Submission]  # in the order of their ids
    elsewhere: Sequence[Submission] = ()  # in the organisation's other conferences
