"""Posts an assignment as OpenReview's matcher does: a configuration, and edges under its title."""

from collections import Counter
from collections.abc import Mapping

from peerage.live.folder import short_digest
from peerage.live.openreview.api import MissingError
from peerage.live.openreview.venue import Venue
from peerage.live.site import Progress, pages
from peerage.live.state import Seat
from peerage.services.ingest.readers.notes import Note, flat
from peerage.shared.errors import BadInputError

_EDGES = 5000  # in one request
_UNFINISHED = (None, "Initialized")


class Proposal:
    """One role's proposed assignment. Its title is a digest of the seats, so a push can resume."""

    def __init__(
        self, venue: Venue, role: str, scores: Mapping[Seat, float], numbers: Mapping[str, int]
    ) -> None:
        if role not in venue.committees:
            raise BadInputError(f"{venue.id} has no committee for the role {role}.")
        self.title = f"peerage {short_digest(sorted(scores))}"
        self.group = venue.committees[role]
        self._venue, self._scores, self._numbers = venue, scores, numbers
        self._note_invitation = f"{self.group}/-/Assignment_Configuration"
        self._edge_invitation = f"{self.group}/-/Proposed_Assignment"
        try:
            self._form = venue.api.invitation(self._note_invitation)["note"]["content"]
            self._template = venue.api.invitation(self._edge_invitation)
        except MissingError:
            raise BadInputError(
                f"OpenReview does not accept assignments for {self.group} yet: set up "
                "paper matching there first; nothing was changed."
            ) from None
        found = map(flat, venue.api.notes(invitation=self._note_invitation))
        self._note = next((note for note in found if note.get("title") == self.title), {})

    @property
    def is_posted(self) -> bool:
        return self._note.get("status") not in _UNFINISHED

    def post(self, progress: Progress) -> None:
        """Posts the missing edges, and then marks the proposal complete so it can be deployed."""
        api, venue = self._venue.api, self._venue.id
        note = self._note.get("id") or api.post_note(
            self._note_invitation, venue, None, self._configuration("Initialized")
        )
        posted = {
            (e["head"], e["tail"]) for e in api.edges(self._edge_invitation, venue, self.title)
        }
        missing = [seat for seat in self._scores if seat[:2] not in posted]
        for page in pages(missing, _EDGES, progress, "Sending"):
            api.post_edges([self._edge(seat) for seat in page])
        api.post_note(self._note_invitation, venue, note, self._configuration("Complete"))

    def _configuration(self, status: str) -> Note:
        """Returns the defaults of the venue's form, with figures that describe these seats."""
        content = {}
        for name, field in self._form.items():
            param = field["value"].get("param", {}) if isinstance(field.get("value"), dict) else {}
            if not param.get("optional") and (given := param.get("const", param.get("default"))):
                content[name] = given
        panels, loads = (Counter(seat[at] for seat in self._scores) for at in (0, 1))
        return content | {
            "title": self.title,
            "user_demand": str(max(panels.values())),
            "max_papers": str(max(loads.values())),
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
            "weight": max(self._scores[seat], -1),
            "signatures": [self._venue.id],
            **{name: filled(name) for name in ("readers", "nonreaders", "writers")},
        }
