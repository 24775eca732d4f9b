"""An assignment or decisions on their way to a site, with what tells whether they still hold."""

from typing import NamedTuple

from pydantic import BaseModel

from peerage.live.state import Seat


class Verdict(NamedTuple):
    decision: str
    tier: str | None


class Results(BaseModel):
    conference: str | None = None  # if they are kept in a store, where they may have changed
    folder: dict[str, str] = {}  # its fingerprint when they were made
    tables: dict[str, str] = {}  # the digests of their tables, by which a hand edit is told
    warnings: list[str] = []

    seats: dict[str, list[tuple[str, str, float]]] = {}  # by paper: each reviewer, role and score
    addresses: dict[str, str] = {}
    senior_of: dict[str, str] = {}

    decisions: dict[str, Verdict] = {}
    # Why other decisions stay here. It is None where they were made before any could be undecided.
    held_back: list[str] | None = None
    early: set[str] = set()  # those of the decisions that are early rejections
    decision_names: dict[str, str] = {}

    def scores(self) -> dict[Seat, float]:
        return {
            Seat(paper, reviewer, role): score
            for paper, panel in self.seats.items()
            for reviewer, role, score in panel
        }
