"""Reads an OpenReview venue's committees, submissions and edges, for a pull or a push."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from peerage.live.folder import short_digest
from peerage.live.openreview.api import Api, MissingError
from peerage.live.site import Progress
from peerage.live.state import Seat, SiteState
from peerage.services.ingest.platforms.openreview.venue import GROUPS, is_signature
from peerage.services.ingest.readers.notes import Note, flat, paper_values
from peerage.shared.domain.statuses import verdict_of
from peerage.shared.errors import BadInputError

_REPLIES = {
    "review_name": "Official_Review",
    "meta_review_name": "Meta_Review",
    "decision_name": "Decision",
}
_KEPT_OF_A_REPLY = ("id", "forum", "invitations", "signatures", "content")


@dataclass
class VenueContent:
    snapshot: SiteState = field(default_factory=SiteState)
    # members of committees and anonymous signatures
    groups: dict[str, list[str]] = field(default_factory=dict)
    profiles: list[Note] = field(default_factory=list)  # of the committees
    profile_of: dict[str, str] = field(default_factory=dict)  # by any of its ids and addresses
    numbers: dict[str, int] = field(default_factory=dict)
    decision_notes: dict[str, str] = field(default_factory=dict)  # by paper

    def person(self, name: str) -> str:
        member = self.groups[name][0] if is_signature(name) and name in self.groups else name
        member = member.lower() if "@" in member else member
        return self.profile_of.get(member, member)


class Venue:
    def __init__(self, api: Api, name: str) -> None:
        self.api, self.id = api, name
        try:
            self.settings = api.settings(name)
        except MissingError:
            self.settings = {}
        if "submission_id" not in self.settings:
            raise BadInputError(
                f"OpenReview has no venue {name} on its current API. --venue is the id in the "
                "address of the venue's page, such as Moss.org/2027/Conference."
            )
        self.chairs = self.settings.get("program_chairs_id", f"{name}/Program_Chairs")
        self.committees: dict[str, str] = {
            role: self.settings[setting]
            for role, (setting, _) in GROUPS.items()
            if setting in self.settings
        }

    def reply_invitation(self, number: int, setting: str) -> str:
        """Returns the invitation of one kind of reply to a paper."""
        paper = f"{self.settings.get('submission_name', 'Submission')}{number}"
        return f"{self.id}/{paper}/-/{self.settings.get(setting) or _REPLIES[setting]}"

    def edges(self, role: str, kind: str) -> Iterator[Note]:
        return self.api.edges(f"{self.committees[role]}/-/{kind}", self.id)

    def read(
        self,
        progress: Progress,
        take_note: Callable[[Note], object],
        take_edge: Callable[[Note], object],
    ) -> VenueContent:
        """Reads the venue, passing each submission to `take_note` and each edge to `take_edge`."""
        loaded = self._read_people(progress)
        progress(0.4, "Reading submissions and reviews")
        query = {"invitation": self.settings["submission_id"], "details": "directReplies"}
        for note in self.api.notes(**query):
            take_note(self._add_submission(loaded, note))
        progress(0.7, "Reading bids, conflicts and assignments")
        snapshot, bid = loaded.snapshot, self.settings.get("bid_name", "Bid")
        for role in self.committees:
            for kind in ("Assignment", "Conflict", bid):
                for edge in self.edges(role, kind):
                    take_edge(edge)
                    pair = loaded.person(edge["head"]), loaded.person(edge["tail"])
                    if kind == "Assignment":
                        snapshot.seats.add(Seat(*pair, role))
                    elif kind == "Conflict" or edge.get("label") == "Conflict":
                        snapshot.conflicts.add(pair)
        return loaded

    def _read_people(self, progress: Progress) -> VenueContent:
        progress(0, "Reading the committee")
        groups = self.api.groups(self.id)
        # For a non-chair, OpenReview silently returns only what that user may see.
        if self.api.own_names().isdisjoint(groups.get(self.chairs, ())):
            raise BadInputError(
                f"This login is not among {self.chairs}. Log in as a program chair."
            )
        loaded = VenueContent()
        for name, members in sorted(groups.items()):
            if name in self.committees.values() or (is_signature(name) and members):
                loaded.groups[name] = members
        members = [each for name in self.committees.values() for each in groups.get(name, ())]
        loaded.profiles = self.api.profiles(sorted(set(members)))
        for profile in loaded.profiles:
            content = profile["content"]
            usernames = [name.get("username") for name in content.get("names", ())]
            loaded.profile_of |= dict.fromkeys(
                [*usernames, *content.get("emails", ())], profile["id"]
            )
        loaded.snapshot.committee = set(map(loaded.person, members))
        return loaded

    def _add_submission(self, loaded: VenueContent, note: Note) -> Note:
        """Records a submission in `loaded`, and returns it with only its reviews and decision."""
        snapshot, paper, values = loaded.snapshot, note["id"], paper_values(flat(note))
        loaded.numbers[paper] = note["number"]
        if "status" not in values:
            snapshot.papers[paper] = short_digest(values.get("authors"))
        invitations = {
            self.reply_invitation(note["number"], setting): setting for setting in _REPLIES
        }
        kept = []
        for reply in sorted(note.pop("replies"), key=lambda reply: reply["id"]):
            setting = invitations.get(reply["invitations"][0])
            if setting == "decision_name":
                field_name = self.settings.get("decision_field_name", "decision")
                snapshot.decisions[paper] = str(flat(reply).get(field_name))
                loaded.decision_notes[paper] = reply["id"]
                if verdict_of(snapshot.decisions[paper]) is False:
                    snapshot.rejected.add(paper)
            elif setting:
                writer = loaded.person(reply["signatures"][0])
                snapshot.begun.add((paper, writer))
                snapshot.reviews.add((paper, writer, short_digest(reply["content"])))
            if setting:
                kept.append({name: reply.get(name) for name in _KEPT_OF_A_REPLY})
        return note | {"details": {"directReplies": kept}}
