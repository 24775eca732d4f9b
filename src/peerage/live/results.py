"""An assignment or decisions to push, with the digests that show whether they are stale."""

from typing import NamedTuple

from pydantic import BaseModel

from peerage.live.state import Seat


class Verdict(NamedTuple):
    decision: str
    tier: str | None


class Results(BaseModel):
    conference: str | None = None  # set if the results are in a store, where they may have changed
    folder: dict[str, str] = {}  # the pulled folder's fingerprint when the results were made
    tables: dict[str, str] = {}  # digests of the result tables, which reveal edits by hand
    warnings: list[str] = []

    seats: dict[str, list[tuple[str, str, float]]] = {}  # by paper: each reviewer, role and score
    addresses: dict[str, str] = {}
    senior_of: dict[str, str] = {}

    decisions: dict[str, Verdict] = {}
    # Why other decisions are not pushed. None in results from before papers could be undecided.
    held_back: list[str] | None = None
    early: set[str] = set()  # the papers in `decisions` that are rejected early
    overridden: set[str] = set()
    decision_names: dict[str, str] = {}

    def scores(self) -> dict[Seat, float]:
        return {
            Seat(paper, reviewer, role): score
            for paper, panel in self.seats.items()
            for reviewer, role, score in panel
        }
