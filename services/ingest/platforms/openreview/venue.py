"""Reads a venue's groups and profiles, which identify the person behind an edge or a note."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from peerage.services.ingest.platforms.formats import ExportedFile
from peerage.services.ingest.platforms.openreview.conventions import (
    USUAL_COMMITTEES,
    Committee,
    committees,
    texts,
)
from peerage.services.ingest.platforms.translation import Translation, identifier
from peerage.services.ingest.readers import notes
from peerage.services.ingest.readers.notes import Note, objects_in
from peerage.shared.errors import Place
from peerage.shared.records.kinds import CONFLICTS

_YEARS_OF_HISTORY = 3  # Earlier positions and relations make no conflict, as at NeurIPS.
_ANONYMOUS = re.compile(r".*[0-9]/(AnonReviewer[0-9]+|Area_Chair[0-9]+|[\w-]*[^s]_\w{4})")
_LINKS = ("dblp", "gscholar", "semanticScholar")


class Relation(NamedTuple):
    """Somebody whom a profile lists, such as an advisor."""

    place: Place
    kind: str
    name: str
    identifiers: list[str]  # any profile id and address of theirs, which may be old ones


@dataclass
class Venue:
    settings: Note = field(default_factory=dict)  # the content of the venue's own group
    committees: list[Committee] = field(default_factory=list)  # those that the settings name
    groups: list[tuple[Place, str, list[str]]] = field(default_factory=list)
    profile_of: dict[str, str] = field(default_factory=dict)  # by any name, address or signature
    relations: dict[str, list[Relation]] = field(default_factory=dict)  # by profile

    def person(self, name: object) -> str:
        """Returns the profile id for an id, address or signature. An unknown name is kept."""
        member = self.profile_of.get(identifier(name), identifier(name))
        return self.profile_of.get(member, member)

    def role_of(self, group: str) -> str | None:
        """Returns the role of a committee's group, or None for any other, such as a paper's."""
        for committee in self.committees:
            if committee.id == group:
                return committee.role
        named = {committee.role for committee in self.committees}
        for role, usual in USUAL_COMMITTEES.items():
            if role not in named and group.rpartition("/")[2] == usual and not is_of_a_paper(group):
                return role
        return None

    def finish(self, translation: Translation) -> None:
        for place, group, members in self.groups:
            if role := self.role_of(group):
                for member in members:
                    translation.add_reviewer(place, self.person(member), role=role)
            else:
                translation.report.ignore(place.file, "group", "only committees are read")
        self._add_relations(translation)

    def _add_relations(self, translation: Translation) -> None:
        """Makes a member's relations their collaborators, and an author's relations conflicts.

        An author is not added to the member's collaborators, as that would tell who has submitted.
        """
        members = translation.reviewers.keys() | translation.batch.reviewers.ids
        papers_of = defaultdict(list)
        for name, paper in translation.papers.items():
            authors = paper.values.get("authors")
            for author in dict.fromkeys(texts(authors)):
                papers_of[author].append(name)
        for person, relations in self.relations.items():
            for place, kind, name, identifiers in relations:
                others = list(dict.fromkeys(map(self.person, identifiers)))
                translation.add_user(place, person, collaborators=[name, *others])
                reason = f"an author's OpenReview profile lists them as {kind}"
                for other in members.intersection(others) if person not in members else ():
                    for paper_id in papers_of[person]:
                        translation.add_pair(CONFLICTS, place, paper_id, other, reason=reason)


def is_of_a_paper(group: str) -> bool:
    return any(
        part.rstrip("0123456789") in ("Submission", "Paper") and part[-1].isdecimal()
        for part in group.split("/")
    )


def objects(export: ExportedFile, wrapper: str) -> list[Note]:
    """Returns the file's objects, whether bare or listed under `wrapper` as the API gives them."""
    found = []
    for value in export.json():
        items = value.get(wrapper, [value]) if isinstance(value, dict) else [value]
        own = notes.objects_in(items)
        if skipped := (len(items) if isinstance(items, list) else 1) - len(own):
            export.report.skip(export.name, "item", "a JSON object was expected", skipped)
        found += own
    return found


def is_signature(group: str) -> bool:
    """Returns whether a group is one person's anonymous signature, such as Reviewer_a1B2."""
    return bool(_ANONYMOUS.fullmatch(group))


def read_groups(translation: Translation, export: ExportedFile) -> None:
    venue = translation.deferred(Venue)
    for number, group in enumerate(objects(export, "groups"), 1):
        name, members = str(group.get("id")), texts(group.get("members"))
        settings = notes.flat({"content": group.get("content")})
        if "submission_id" in settings:
            venue.settings, venue.committees = settings, committees(name, settings)
        elif is_signature(name) and len(members) == 1 and not venue.role_of(name):
            venue.profile_of[name] = identifier(members[0])
        else:
            venue.groups.append((Place(export.name, number), name, members))


@dataclass
class _Archives:
    publications: list[tuple[Place, str, Note]] = field(default_factory=list)

    def finish(self, translation: Translation) -> None:
        for place, person, note in self.publications:
            if person in translation.reviewers or translation.batch.reviewers.knows(person):
                translation.add_publication(
                    place, notes.publication_values(notes.flat(note), person)
                )
            else:
                translation.report.ignore(place.file, "publication", "no author is a reviewer")


def read_profiles(translation: Translation, export: ExportedFile) -> None:
    venue, archives = translation.deferred(Venue), translation.deferred(_Archives)
    for number, profile in enumerate(objects(export, "profiles"), 1):
        place, person = Place(export.name, number), str(profile.get("id"))
        content = profile["content"] if isinstance(profile.get("content"), dict) else {}
        values = _declared(content)
        values["aliases"] = [name for name in values["aliases"] if name != person]
        for name in (values["email"], *values["aliases"]):
            venue.profile_of[identifier(name)] = person
        translation.add_user(place, person, **values)
        venue.relations[person] = [_relation(place, r) for r in _recent(content.get("relations"))]
        archives.publications += [
            (place, person, n) for n in objects_in(content.get("publications"))
        ]


def _declared(content: Note) -> Note:
    """Returns a profile as reviewer fields. Most addresses are masked, and give only a domain."""
    names = sorted(objects_in(content.get("names")), key=lambda name: not name.get("preferred"))
    given = [content.get("preferredEmail"), *texts(content.get("emails"))]
    addresses = list(dict.fromkeys(a for a in texts(given) if "@" in a and "*" not in a))
    positions = sorted(_recent(content.get("history")), key=lambda each: bool(each.get("end")))
    places = objects_in([position.get("institution") for position in positions])
    masked = [] if places else [a.rpartition("@")[2] for a in texts(given) if "*" in a]
    return {
        "name": _full_name(names[0]) if names else "",
        "email": addresses[0] if addresses else "",
        "aliases": [*addresses[1:], *texts([name.get("username") for name in names])],
        "institution": str(places[0].get("name") or "") if places else "",
        "region": str(places[0].get("country") or "") if places else "",
        "domains": [*texts([place.get("domain") for place in places]), *masked],
        "collaborators": [],  # `Venue` adds them, once it knows every profile.
        "links": texts([content.get(name) for name in _LINKS]),
    }


def _relation(place: Place, listed: Note) -> Relation:
    kind, name = ([*texts([listed.get(key)]), ""][0] for key in ("relation", "name"))
    given = texts([listed.get("username"), listed.get("email")])
    return Relation(place, kind or "a relation", name, [text for text in given if "*" not in text])


def _full_name(name: Note) -> str:
    parts = [name.get(part) for part in ("first", "middle", "last")]
    return str(name.get("fullname") or " ".join(texts(parts)))


def _recent(entries: object) -> list[Note]:
    first = datetime.now(UTC).year - _YEARS_OF_HISTORY
    return [
        each for each in objects_in(entries) if (notes.year_in(each.get("end")) or first) >= first
    ]
