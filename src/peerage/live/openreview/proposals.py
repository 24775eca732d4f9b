"""Posts an assignment as OpenReview's matcher does: a configuration, and edges under its title."""

from collections import Counter
from collections.abc import Mapping, Sequence

from peerage.live.folder import short_digest
from peerage.live.openreview.venue import DEPLOYED, Venue, VenueContent
from peerage.live.site import Progress, pages
from peerage.live.state import Seat
from peerage.services.ingest.platforms.openreview import conventions
from peerage.services.ingest.platforms.openreview.conventions import Committee
from peerage.services.ingest.readers.notes import Note
from peerage.shared.errors import UnavailableError

_EDGES = 5000  # in one request
_UNFINISHED = (None, "Initialized")


def is_possible(venue: Venue, loaded: VenueContent, committee: Committee) -> bool:
    """Returns whether a committee's seats can be proposed, and deployed without harm.

    A deployment replaces all of a committee's seats, fails once a review is written, and is not
    offered while another proposal is deployed.
    """
    statuses = {note.get("status") for note in loaded.configurations[committee]}
    forms = {"reviewer": venue.review_forms[0], "area_chair": venue.meta_review_form}
    return bool(
        statuses.isdisjoint(DEPLOYED)
        and not loaded.seats[committee]
        and forms.get(committee.role) not in loaded.forms_in_use
        and venue.api.invitation(committee.invitation("Assignment_Configuration"))
    )


class Proposal:
    """One committee's proposed seats. Its title is a digest of the seats, so a push can resume."""

    def __init__(
        self, venue: Venue, loaded: VenueContent, committee: Committee, scores: Mapping[Seat, float]
    ) -> None:
        self.title = f"peerage {short_digest(sorted(scores))}"
        self.committee, self.scores = committee, scores
        self._venue, self._numbers = venue, loaded.numbers
        self._note_invitation = committee.invitation("Assignment_Configuration")
        self._edge_invitation = committee.invitation("Proposed_Assignment")
        self._form = venue.api.invitation(self._note_invitation)["edit"]["note"]["content"]
        self._template = venue.api.invitation(self._edge_invitation).get("edit", {})
        # Deploying makes `max_papers` the default quota, so it has to be the present default.
        quota = conventions.default_quota(
            venue.api.invitation(committee.invitation("Custom_Max_Papers"))
        )
        self._max_papers = str(conventions.HIGHEST_QUOTA if quota is None else quota)
        self._note = self._own_note(loaded.configurations[committee])

    @property
    def is_posted(self) -> bool:
        is_finished = self._note.get("status") not in _UNFINISHED
        return is_finished and self._note.get("max_papers") == self._max_papers

    def post(self, progress: Progress) -> None:
        """Posts the missing edges, and then marks the proposal complete so it can be deployed."""
        note = self._note.get("id") or self._post_configuration(None, "Initialized")
        for page in pages(self._missing(list(self.scores)), _EDGES, progress, "Sending"):
            self._post_edges(page)
        if self._missing(list(self.scores)):
            raise UnavailableError("OpenReview shows only some of the proposed seats.")
        self._post_configuration(note, "Complete")

    def _own_note(self, configurations: list[Note]) -> Note:
        return next((note for note in configurations if note.get("title") == self.title), {})

    def _missing(self, seats: Sequence[Seat]) -> list[Seat]:
        edges = self._venue.edges(self.committee, "Proposed_Assignment", self.title)
        posted = {(edge["head"], edge["tail"]) for edge in edges}
        return [seat for seat in seats if seat[:2] not in posted]

    def _post_edges(self, seats: Sequence[Seat]) -> None:
        self._venue.api.post_edges(
            [self._edge(seat) for seat in seats], lambda: len(self._missing(seats)) < len(seats)
        )

    def _post_configuration(self, note: str | None, status: str) -> str:
        content = self._configuration(status)

        def find_posted() -> str | None:
            found = self._own_note(self._venue.configurations(self.committee))
            is_posted = all(found.get(name) == content[name] for name in ("status", "max_papers"))
            return found["id"] if is_posted else None

        venue = self._venue
        return venue.api.post_note(self._note_invitation, venue.id, note, content, find_posted)

    def _configuration(self, status: str) -> Note:
        """Returns the defaults of the venue's form, with figures that describe these seats."""
        content = {}
        for name, field in self._form.items():
            param = field["value"].get("param", {}) if isinstance(field.get("value"), dict) else {}
            if not param.get("optional") and (given := param.get("const", param.get("default"))):
                content[name] = given
        panels = Counter(seat.paper for seat in self.scores)
        return content | {
            "title": self.title,
            "user_demand": str(max(panels.values())),
            "max_papers": self._max_papers,
            "min_papers": "0",
            "alternates": "0",
            "solver": "MinMax",  # The form requires a solver, although none is run.
            "status": status,
        }

    def _edge(self, seat: Seat) -> Note:
        """Returns an edge whose readers are those that the invitation prescribes."""
        values = {
            "${{2/head}/number}": str(self._numbers.get(seat.paper)),
            "${2/head}": seat.paper,
            "${2/tail}": seat.person,
        }

        def filled(name: str) -> list[str] | None:
            if not isinstance(groups := self._template.get(name), list):
                return None
            for key, value in values.items():
                groups = [group.replace(key, value) for group in groups]
            return list(groups)

        return {
            "invitation": self._edge_invitation,
            "head": seat.paper,
            "tail": seat.person,
            "label": self.title,
            "weight": max(self.scores[seat], -1),
            "signatures": [self._venue.id],
            **{name: filled(name) for name in ("readers", "nonreaders", "writers")},
        }
