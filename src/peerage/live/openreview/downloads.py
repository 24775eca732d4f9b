"""Writes a venue's data as JSON Lines files of OpenReview's API objects."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain

from peerage.live.folder import ARCHIVES, PDFS, Pull
from peerage.live.openreview.venue import Venue, VenueContent
from peerage.live.site import Progress, pages
from peerage.services.ingest.platforms.openreview.venue import is_signature
from peerage.services.ingest.readers.notes import Note, flat, objects_in, paper_values
from peerage.shared.domain.addresses import is_address
from peerage.shared.errors import listed

_OTHER_EDGES = (
    "Invite_Assignment",
    "Custom_Max_Papers",
    "Custom_User_Demands",
    "Expertise_Selection",
)
_KEPT_OF_THE_SETTINGS = ("_id", "_name", "_names", "_roles", "_rating", "_options")  # by ending
_PROFILES = 1000
_KEPT_OF_A_PROFILE = "names emails preferredEmail history relations dblp gscholar semanticScholar"
_KEPT_OF_A_PUBLICATION = ("title", "abstract", "authors")


def write(venue: Venue, pull: Pull, progress: Progress) -> VenueContent:
    """Writes the tables, and tells the pull which archives and PDFs the venue has."""
    authors: set[str] = set()
    pdfs: dict[str, str] = {}  # by paper: the PDF's URL, which changes whenever the PDF does
    with _lines(pull, "submissions") as write_note, _lines(pull, "edges") as write_edge:

        def take_note(note: Note) -> None:
            fields = flat(note)
            authors.update(filter(None, paper_values(fields).get("authors", ())))
            if fields.get("pdf"):
                pdfs[note["id"]] = fields["pdf"]
            write_note(note)

        loaded = venue.read(progress, take_note, write_edge)
        for committee in venue.committees:
            for edge in (edge for kind in _OTHER_EDGES for edge in venue.edges(committee, kind)):
                write_edge(edge)
        invitation = venue.main_committee("reviewer").invitation("Invite_Assignment")
        for paper, person in sorted(pull.before.declines(loaded.snapshot)):
            label = "Declined: left the site"
            write_edge({"invitation": invitation, "head": paper, "tail": person, "label": label})
    _groups(venue, pull, loaded)
    _invitations(venue, pull, loaded)
    _profiles(venue, pull, loaded, sorted(authors - loaded.profile_of.keys()), progress)
    _warn_of_other_seats(pull, loaded)
    pull.expect(ARCHIVES, {profile["id"]: str(profile["tmdate"]) for profile in loaded.profiles})
    pull.expect(PDFS, {p: url for p, url in pdfs.items() if p in loaded.snapshot.papers})
    return loaded


def archives(
    venue: Venue, people: Sequence[str], progress: Progress
) -> Iterator[tuple[str, bytes]]:
    """Yields each person with a JSON Lines file of their publications."""
    for (person,) in pages(people, 1, progress, "Fetching publications"):
        lines = []
        for note in venue.api.publications(person):
            content = {n: v for n, v in note["content"].items() if n in _KEPT_OF_A_PUBLICATION}
            lines.append(json.dumps(note | {"content": content}) + "\n")
        yield person, "".join(lines).encode()


@contextmanager
def _lines(pull: Pull, kind: str) -> Iterator[Callable[[Note], object]]:
    """Opens a JSON Lines file. If nothing is written, it gets the API's form of an empty list."""
    with pull.table(f"openreview-{kind}.jsonl") as file:
        yield lambda value: file.write(json.dumps(value) + "\n")
        if not file.tell():
            file.write(json.dumps({"notes" if kind == "submissions" else kind: []}))


def _groups(venue: Venue, pull: Pull, loaded: VenueContent) -> None:
    """Writes the venue's settings, its committees, and who is behind each anonymous signature."""
    committees = {committee.id for committee in venue.committees}
    kept = {n: v for n, v in venue.settings.items() if n.endswith(_KEPT_OF_THE_SETTINGS)}
    with _lines(pull, "groups") as write_group:
        write_group({"id": venue.id, "members": [], "content": kept})
        for name, members in sorted(loaded.groups.items()):
            if name in committees or (is_signature(name) and members):
                write_group({"id": name, "members": members})


def _invitations(venue: Venue, pull: Pull, loaded: VenueContent) -> None:
    """Writes the invitations with the default quotas and the options for ratings and decisions."""
    found = [venue.api.invitation(c.invitation("Custom_Max_Papers")) for c in venue.committees]
    scales = venue.review_forms if len(venue.review_forms) > 1 else ()
    found += [venue.form_invitation(loaded, form) for form in (*scales, venue.decision_form)]
    if found := [each for each in found if each]:
        with _lines(pull, "invitations") as write_invitation:
            for invitation in found:
                write_invitation({name: invitation[name] for name in ("id", "invitees", "edit")})


def _warn_of_other_seats(pull: Pull, loaded: VenueContent) -> None:
    snapshot = loaded.snapshot
    others = {seat for seats in loaded.seats.values() for seat in seats} - snapshot.seats
    if active := sorted(seat for seat in others if seat.paper in snapshot.papers):
        pull.warnings.append(
            "These people have a higher role too, or are on no committee. peerage neither counts "
            f"nor removes their seats: {listed(map(str, active), 30)}"
        )


def _profiles(
    venue: Venue, pull: Pull, loaded: VenueContent, authors: list[str], progress: Progress
) -> None:
    """Writes the committee's and authors' profiles, with only the fields needed for conflicts."""
    of_authors = (
        profile
        for page in pages(authors, _PROFILES, progress, "Reading authors' profiles")
        for profile in sorted(venue.api.profiles(list(page)), key=lambda own: own["id"])
    )
    contents: dict[str, Note] = {}
    for profile in chain(sorted(loaded.profiles, key=lambda own: own["id"]), of_authors):
        kept = {n: v for n, v in profile["content"].items() if n in _KEPT_OF_A_PROFILE.split()}
        _add_addresses(contents.setdefault(profile["id"], kept), kept.get("emails", ()))
    addresses = _addresses_of_relations(contents.values())
    for page in pages(addresses, _PROFILES, progress, "Reading profiles' relations"):
        for profile in venue.api.profiles(list(page)):
            if content := contents.get(profile["id"]):
                _add_addresses(content, profile["content"]["emails"])
    with _lines(pull, "profiles") as write_profile:
        for name, content in contents.items():
            write_profile({"id": name, "content": content})


def _addresses_of_relations(contents: Collection[Note]) -> list[str]:
    """Returns the addresses by which alone profiles list a relation, and whose owner is unknown.

    A profile's own addresses are mostly masked, so only OpenReview can tell whose they are.
    """
    relations = (each for content in contents for each in objects_in(content.get("relations")))
    listed = {
        str(each.get("email") or "").lower() for each in relations if not each.get("username")
    }
    known = {address for content in contents for address in content.get("emails", ())}
    return sorted(
        address for address in listed - known if is_address(address) and "*" not in address
    )


def _add_addresses(content: Note, addresses: Iterable[str]) -> None:
    content["emails"] = list(dict.fromkeys([*content.get("emails", ()), *addresses]))
