"""Writes a venue's data as JSON Lines files of OpenReview's API objects."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain

from peerage.live.folder import Pull
from peerage.live.openreview.api import MissingError
from peerage.live.openreview.venue import Venue, VenueContent
from peerage.live.site import Progress, PullOptions, pages
from peerage.live.state import SiteState
from peerage.services.ingest.readers.notes import Note, flat, objects_in, paper_values
from peerage.shared.domain.addresses import is_address
from peerage.shared.errors import listed

_OTHER_EDGES = ("Invite_Assignment", "Custom_Max_Papers", "Custom_User_Demands")
_PROFILES = 1000
_KEPT_OF_A_PROFILE = "names emails preferredEmail history relations dblp gscholar semanticScholar"
_KEPT_OF_A_PUBLICATION = ("title", "abstract", "authors")


def write(venue: Venue, pull: Pull, options: PullOptions, progress: Progress) -> SiteState:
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
        for role in venue.committees:
            for edge in (edge for kind in _OTHER_EDGES for edge in venue.edges(role, kind)):
                write_edge(edge)
        invitation = f"{venue.committees['reviewer']}/-/Invite_Assignment"
        for paper, person in sorted(pull.before.declines(loaded.snapshot)):
            label = "Declined: left the site"
            write_edge({"invitation": invitation, "head": paper, "tail": person, "label": label})
    with _lines(pull, "groups") as write_group:
        named = {n: v for n, v in venue.settings.items() if n.endswith(("_id", "_name", "_rating"))}
        write_group({"id": venue.id, "members": [], "content": named})
        for name, members in loaded.groups.items():
            write_group({"id": name, "members": members})
    _profiles(venue, pull, loaded, sorted(authors - loaded.profile_of.keys()), progress)
    _archives(venue, pull, loaded, options, progress)
    active = {paper: url for paper, url in pdfs.items() if paper in loaded.snapshot.papers}
    _pdfs(venue, pull, active, options, progress)
    return loaded.snapshot


@contextmanager
def _lines(pull: Pull, kind: str) -> Iterator[Callable[[Note], object]]:
    """Opens a JSON Lines file. If nothing is written, it gets the API's form of an empty list."""
    with pull.table(f"openreview-{kind}.jsonl") as file:
        yield lambda value: file.write(json.dumps(value) + "\n")
        if not file.tell():
            file.write(json.dumps({"notes" if kind == "submissions" else kind: []}))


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


def _archives(
    venue: Venue, pull: Pull, loaded: VenueContent, options: PullOptions, progress: Progress
) -> None:
    lacking = []
    for profile in loaded.profiles:
        name = f"archives/{profile['id']}.jsonl"
        if not options.publications:
            pull.keep(name)
        elif pull.needs(name, str(profile["tmdate"])):
            lacking.append(profile["id"])
    for (person,) in pages(lacking, 1, progress, "Fetching publications"):
        lines = []
        for note in venue.api.publications(person):
            content = {n: v for n, v in note["content"].items() if n in _KEPT_OF_A_PUBLICATION}
            lines.append(json.dumps(note | {"content": content}) + "\n")
        pull.put(f"archives/{person}.jsonl", "".join(lines).encode())


def _pdfs(
    venue: Venue, pull: Pull, versions: dict[str, str], options: PullOptions, progress: Progress
) -> None:
    lacking, missing = [], []
    for paper, version in versions.items():
        if not options.pdfs:
            pull.keep(f"pdfs/{paper}.pdf")
        elif pull.needs(f"pdfs/{paper}.pdf", version):
            lacking.append(paper)
    for (paper,) in pages(lacking, 1, progress, "Fetching PDFs"):
        try:
            pull.put(f"pdfs/{paper}.pdf", venue.api.pdf(paper))
        except MissingError:
            pull.keep(f"pdfs/{paper}.pdf")
            missing.append(paper)
    if missing:
        pull.warnings.append(f"OpenReview sent no PDF for papers {listed(missing)}")
