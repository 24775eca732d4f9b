"""Changes a venue's assignment seat by seat, as its edge browser does.

Only an edge that is posted on its own makes the site give or take access to the paper.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from peerage.live.openreview.connection import RefusedError
from peerage.live.openreview.venue import Venue, VenueContent
from peerage.live.site import Progress
from peerage.live.state import Seat
from peerage.services.ingest.platforms.openreview import conventions
from peerage.services.ingest.platforms.openreview.conventions import Committee
from peerage.services.ingest.readers.notes import Note
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.errors import BadInputError, UnavailableError, counted, listed

_ROLES_IN_ORDER = (SENIOR, "area_chair", "reviewer")


class Change(NamedTuple):
    seat: Seat
    committee: Committee
    score: float | None  # None removes the seat.

    @property
    def is_addition(self) -> bool:
        return self.score is not None

    @property
    def step(self) -> tuple[int, bool]:
        """Removals make room for additions, and an area chair brings their senior to a paper."""
        return _ROLES_IN_ORDER.index(self.seat.role), self.is_addition

    def __str__(self) -> str:
        return f"{'add' if self.is_addition else 'remove'} {self.seat}"


class SeatChanges:
    def __init__(self, venue: Venue, loaded: VenueContent, changes: Sequence[Change]) -> None:
        self._venue, self._api, self._loaded = venue, venue.api, loaded
        self._changes = sorted(changes, key=lambda change: change.step)
        self._committees = list(dict.fromkeys(change.committee for change in changes))
        for committee in self._committees:
            invitation = self._api.invitation(committee.invitation("Assignment"))
            if not invitation or (invitation["cdate"] or 0) > self._api.connection.now():
                raise BadInputError(
                    f"OpenReview does not accept assignments for {committee.id} yet: set up paper "
                    "matching there, or open its assignment step; nothing was changed."
                )

    def likely_refusals(self) -> Iterator[str]:
        """Describes the additions that exceed a person's quota or a paper's places on the site."""
        for committee in self._committees:
            own = [change for change in self._changes if change.committee == committee]
            added = {change.seat for change in own if change.is_addition}
            if not (added and self._venue.is_on_papers(committee.role)):
                continue
            removed = {change.seat for change in own} - added
            after = set(self._loaded.seats[committee]) - removed | added
            yield from self._over_quota(committee, added, after)
            yield from self._over_places(committee, added, after)

    def send(self, progress: Progress) -> list[str]:
        """Makes every change that the site allows. Returns the others, each with the reason."""
        refused, done = [], 0
        for _, step in groupby(self._changes, key=lambda change: change.step):
            made = []
            for change in step:
                progress(done / len(self._changes), "Sending")
                done += 1
                try:
                    (self._add if change.is_addition else self._remove)(change)
                except RefusedError as refusal:
                    refused.append(f"{change}: {refusal.reason}")
                else:
                    made.append(change)
            progress(done / len(self._changes), "Waiting for OpenReview to update the papers")
            self._await_access(made)
        return refused

    def _add(self, change: Change) -> None:
        seat, committee, score = change
        edge = {
            "invitation": committee.invitation("Assignment"),
            "head": seat.paper,
            "tail": seat.person,
            "weight": max(score or 0, -1),
        }
        if seat in self._loaded.snapshot.half_made:  # Posting its edge again completes it.
            edge = next(iter(self._edges(change)), edge)
        self._api.post_edge(self._signed(edge), lambda: bool(self._edges(change)))

    def _remove(self, change: Change) -> None:
        # The site itself protects only the reviews on its main form, and a push may take hours.
        if change.seat.role != SENIOR and self._has_review(change.seat):
            raise RefusedError("they have just written their review")
        # A pair may have several edges. With none, posting a removed edge again ends the access.
        for edge in self._edges(change) or self._edges(change, with_removed=True)[:1]:
            self._remove_edge(change, edge)

    def _remove_edge(self, change: Change, edge: Note) -> None:
        self._api.post_edge(
            self._signed(edge) | {"ddate": self._api.connection.now()},
            lambda: all(other["id"] != edge["id"] for other in self._edges(change)),
        )

    def _signed(self, edge: Note) -> Note:
        """Returns an edge as a chair posts it. An area chair may have signed it before."""
        return edge | {"signatures": [self._venue.chairs], "cdate": None}

    def _edges(self, change: Change, *, with_removed: bool = False) -> list[Note]:
        seat, committee, _ = change
        invitation = committee.invitation("Assignment")
        edges = self._api.whole_edges(invitation, seat.paper, with_removed=with_removed)
        return [edge for edge in edges if self._loaded.seat_of(edge, committee) == seat]

    def _has_review(self, seat: Seat) -> bool:
        reviews = filter(self._venue.is_review, self._api.replies(seat.paper))
        return any(self._loaded.person(each["signatures"][0]) == seat.person for each in reviews)

    def _await_access(self, made: Sequence[Change]) -> None:
        """Waits until the papers' groups follow the changes, as the next step depends on them."""
        expected = [(change, group) for change in made for group in self._paper_groups(change)]

        def is_done() -> bool:
            self._loaded.groups = self._api.groups(self._venue.id)
            return all(
                (change.seat.person in self._loaded.people_in(group)) == change.is_addition
                for change, group in expected
            )

        if expected and not self._api.connection.wait_until(is_done):
            raise UnavailableError(
                "OpenReview has taken changes of seats, but has not yet changed who can see those "
                "papers."
            )

    def _paper_groups(self, change: Change) -> list[str]:
        """Returns the groups that a change makes its person join or leave."""
        venue, loaded, papers = self._venue, self._loaded, [change.seat.paper]
        if not venue.is_on_papers(change.seat.role):  # A senior follows their area chair.
            seats = loaded.seats[venue.main_committee("area_chair")]
            papers = [seat.paper for seat in seats if seat.person == change.seat.paper]
        return [
            venue.under_paper(loaded.numbers[paper], change.committee.paper_group)
            for paper in papers
            if paper in loaded.snapshot.papers
        ]

    def _over_quota(
        self, committee: Committee, added: set[Seat], after: set[Seat]
    ) -> Iterator[str]:
        main = self._venue.main_committee(committee.role)  # Its quotas hold for the whole role.
        invitation = self._api.invitation(main.invitation("Custom_Max_Papers"))
        default = conventions.default_quota(invitation)
        edges = self._venue.edges(main, "Custom_Max_Papers")
        quotas = {self._loaded.person(edge["tail"]): edge.get("weight") for edge in edges}
        loads = Counter(seat.person for seat in after)
        over = [
            f"{person} ({counted(loads[person], 'paper')}, quota {quota})"
            for person in sorted({seat.person for seat in added})
            if (quota := quotas.get(person, default)) is not None and loads[person] > quota
        ]
        if over:
            yield (
                "OpenReview will refuse seats beyond a quota, and counts withdrawn papers too. "
                f"Raise these members' Custom Max Papers there, or give them fewer: {listed(over)}"
            )

    def _over_places(
        self, committee: Committee, added: set[Seat], after: set[Seat]
    ) -> Iterator[str]:
        of_venue = self._venue.settings.get(f"submission_assignment_max_{committee.role}s")
        places = self._api.settings(committee.id).get(
            "submission_assignment_max_reviewers", of_venue
        )
        panels = Counter(seat.paper for seat in after)
        if full := sorted({seat.paper for seat in added if places and panels[seat.paper] > places}):
            yield (
                f"OpenReview will refuse more than {places} of {committee.id} on one paper. Raise "
                f"that limit there for papers {listed(full)}"
            )
