"""Reads an OpenReview venue's committees, submissions and edges, for a pull or a push."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from peerage.live.folder import short_digest
from peerage.live.openreview.api import Api
from peerage.live.openreview.connection import MissingError
from peerage.live.site import Progress
from peerage.live.state import Seat, SiteState
from peerage.services.ingest.platforms.openreview import conventions
from peerage.services.ingest.platforms.openreview.conventions import Committee
from peerage.services.ingest.readers.notes import Note, flat, paper_values
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.errors import BadInputError

DEPLOYED = ("Deployed", "Undeployment Error")  # the statuses of a proposal that is in force

_KEPT_OF_A_REPLY = ("id", "forum", "invitations", "signatures", "content", "tcdate", "tmdate")


@dataclass
class VenueContent:
    snapshot: SiteState = field(default_factory=SiteState)
    groups: dict[str, list[str]] = field(default_factory=dict)  # members, by group
    profiles: list[Note] = field(default_factory=list)  # of the committees
    profile_of: dict[str, str] = field(default_factory=dict)  # by any of its ids and addresses
    committees_of: dict[str, list[Committee]] = field(default_factory=dict)  # highest role last
    numbers: dict[str, int] = field(default_factory=dict)
    decision_notes: dict[str, str] = field(default_factory=dict)  # by paper
    forms_in_use: set[str] = field(default_factory=set)  # those with a reply to an active paper
    # By committee: the seats of its Assignment edges, and its proposals' configurations.
    seats: dict[Committee, list[Seat]] = field(default_factory=lambda: defaultdict(list))
    configurations: dict[Committee, list[Note]] = field(default_factory=dict)

    def person(self, name: str) -> str:
        """Returns the profile id for an id, an address, or an anonymous signature's group."""
        members = self.groups.get(name, [])
        member = members[0] if len(members) == 1 else name
        member = member.lower() if "@" in member else member
        return self.profile_of.get(member, member)

    def people_in(self, group: str) -> set[str]:
        return set(map(self.person, self.groups.get(group, ())))

    def seat_of(self, edge: Note, committee: Committee) -> Seat:
        return Seat(self.person(edge["head"]), self.person(edge["tail"]), committee.role)

    def is_planned(self, seat: Seat) -> bool:
        """Returns whether peerage plans a seat. It gives each member only their highest role."""
        own = self.committees_of.get(seat.person)
        return own is not None and own[-1].role == seat.role


class Venue:
    def __init__(self, api: Api, name: str) -> None:
        self.api, self.id = api, name
        try:
            self.settings = settings = api.settings(name)
        except MissingError:
            settings = {}
        if "submission_id" not in settings:
            raise BadInputError(
                f"OpenReview has no venue {name} on its current API. --venue is the id in the "
                "address of the venue's page, such as Moss.org/2027/Conference."
            )
        self.chairs: str = settings.get("program_chairs_id", f"{name}/Program_Chairs")
        self.committees = conventions.committees(name, settings)
        self.review_forms = conventions.review_forms(settings)
        self.meta_review_form: str = settings.get("meta_review_name") or "Meta_Review"
        self.decision_form: str = settings.get("decision_name") or "Decision"
        self.decision_field: str = settings.get("decision_field_name", "decision")

    def main_committee(self, role: str) -> Committee:
        return next(committee for committee in self.committees if committee.role == role)

    def is_on_papers(self, role: str) -> bool:
        """Returns whether a role is assigned to papers. Seniors mostly go to area chairs."""
        return role != SENIOR or bool(self.settings.get("sac_paper_assignments"))

    def under_paper(self, number: int, name: str) -> str:
        """Returns the id of one of a paper's groups, or with "-/" of one of its invitations."""
        return f"{self.id}/{self.settings.get('submission_name', 'Submission')}{number}/{name}"

    def edges(self, committee: Committee, kind: str, label: str | None = None) -> Iterator[Note]:
        return self.api.edges(committee.invitation(kind), self.id, label)

    def configurations(self, committee: Committee) -> list[Note]:
        """Returns the notes that describe a committee's proposed assignments."""
        invitation = committee.invitation("Assignment_Configuration")
        try:
            return list(map(flat, self.api.notes(invitation=invitation)))
        except MissingError:
            return []

    def form_invitation(self, loaded: VenueContent, form: str) -> Note:
        """Returns an active paper's invitation for a form, or {} before that form's stage."""
        number = min((loaded.numbers[paper] for paper in loaded.snapshot.papers), default=1)
        return self.api.invitation(self.under_paper(number, f"-/{form}"))

    def is_review(self, reply: Note) -> bool:
        return form_of(reply) in (*self.review_forms, self.meta_review_form)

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
        for committee in self.committees:
            for kind in ("Assignment", "Conflict", self.settings.get("bid_name", "Bid")):
                for edge in self.edges(committee, kind):
                    take_edge(edge)
                    if kind == "Assignment":
                        loaded.seats[committee].append(loaded.seat_of(edge, committee))
                    elif _forbids(kind, edge):
                        loaded.snapshot.conflicts.add(loaded.seat_of(edge, committee)[:2])
            self._add_seats(loaded, committee)
        loaded.snapshot.half_made = self._half_made_seats(loaded)
        return loaded

    def _read_people(self, progress: Progress) -> VenueContent:
        progress(0, "Reading the committee")
        loaded = VenueContent(groups=self.api.groups(self.id))
        # For a non-chair, OpenReview silently returns only what that user may see.
        if self.api.own_names().isdisjoint(loaded.groups.get(self.chairs, ())):
            raise BadInputError(
                f"This login is not among {self.chairs}. Log in as a program chair."
            )
        members = {each for own in self.committees for each in loaded.groups.get(own.id, ())}
        loaded.profiles = self.api.profiles(sorted(members))
        for profile in loaded.profiles:
            content = profile["content"]
            usernames = [name.get("username") for name in content.get("names", ())]
            loaded.profile_of |= dict.fromkeys(
                [*usernames, *content.get("emails", ())], profile["id"]
            )
        for committee in self.committees:
            for person in loaded.people_in(committee.id):
                loaded.committees_of.setdefault(person, []).append(committee)
        loaded.snapshot.committee = set(loaded.committees_of)
        return loaded

    def _add_submission(self, loaded: VenueContent, note: Note) -> Note:
        """Records a submission in `loaded`, and returns it with only its reviews and decision."""
        snapshot, paper, values = loaded.snapshot, note["id"], paper_values(flat(note))
        loaded.numbers[paper] = note["number"]
        if "status" not in values:
            snapshot.papers[paper] = short_digest(values.get("authors"))
        kept = []
        for reply in sorted(note.pop("replies"), key=lambda reply: reply["id"]):
            if form_of(reply) == self.decision_form:
                snapshot.decisions[paper] = str(flat(reply).get(self.decision_field))
                loaded.decision_notes[paper] = reply["id"]
                if conventions.is_acceptance(snapshot.decisions[paper], self.settings) is False:
                    snapshot.rejected.add(paper)
            elif self.is_review(reply):
                writer = loaded.person(reply["signatures"][0])
                snapshot.begun.add((paper, writer))
                snapshot.reviews.add((paper, writer, short_digest(reply["content"])))
            else:
                continue
            if paper in snapshot.papers:
                loaded.forms_in_use.add(form_of(reply))
            kept.append({name: reply[name] for name in _KEPT_OF_A_REPLY if name in reply})
        return note | {"details": {"directReplies": kept}}

    def _add_seats(self, loaded: VenueContent, committee: Committee) -> None:
        """Records a committee's seats, and the seats of its deployed proposal."""
        snapshot = loaded.snapshot
        snapshot.seats.update(filter(loaded.is_planned, loaded.seats[committee]))
        loaded.configurations[committee] = self.configurations(committee)
        for note in loaded.configurations[committee]:
            if note.get("status") in DEPLOYED:
                edges = self.edges(committee, "Proposed_Assignment", note["title"])
                seats = (loaded.seat_of(edge, committee) for edge in edges)
                snapshot.deployed.update(filter(loaded.is_planned, seats))

    def _half_made_seats(self, loaded: VenueContent) -> set[Seat]:
        """Returns the seats on which the edges and the papers' groups disagree.

        A paper's group is what gives access. The site changes it some time after the edge.
        """
        on_papers = {
            (self.under_paper(loaded.numbers[paper], committee.paper_group), paper, committee.role)
            for committee in self.committees
            if self.is_on_papers(committee.role)
            for paper in loaded.snapshot.papers
        }
        existing = [each for each in on_papers if each[0] in loaded.groups]
        admitted = {
            Seat(paper, person, role)
            for group, paper, role in existing
            for person in loaded.people_in(group)
        }
        checked = {(paper, role) for _, paper, role in existing}
        held = {seat for seat in loaded.snapshot.seats if (seat.paper, seat.role) in checked}
        return admitted ^ held


def form_of(reply: Note) -> str:
    """Returns the name of the form on which a reply was written, such as Official_Review."""
    return str(reply["invitations"][0]).rpartition("/-/")[2]


def _forbids(kind: str, edge: Note) -> bool:
    if kind == "Conflict":
        return edge.get("weight") not in (conventions.NO_CONSTRAINT, conventions.FORCED)
    return edge.get("label") == "Conflict"
