"""A venue's groups and profiles, which tell who is behind an edge or a note."""

from dataclasses import dataclass, field

from peerage.services.ingest.platforms.exports import Export
from peerage.services.ingest.platforms.translation import Translation, identifier
from peerage.services.ingest.readers import notes
from peerage.services.ingest.readers.notes import Note
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.errors import Place

# The venue's settings that name each role's group, with the name that it usually has.
GROUPS = {
    "reviewer": ("reviewers_id", "Reviewers"),
    "area_chair": ("area_chairs_id", "Area_Chairs"),
    SENIOR: ("senior_area_chairs_id", "Senior_Area_Chairs"),
}


@dataclass
class Venue:
    settings: Note = field(default_factory=dict)  # the content of the venue's own group
    groups: list[tuple[Place, str, list[str]]] = field(default_factory=list)
    profile_of: dict[str, str] = field(default_factory=dict)  # by any name, address or signature

    def person(self, name: object) -> str:
        """Returns the id of the profile that a name stands for, or else the name."""
        member = self.profile_of.get(identifier(name), identifier(name))
        return self.profile_of.get(member, member)

    def role_of(self, group: str) -> str | None:
        """Returns the role whose group this is. A paper's own groups have none."""
        for role, (setting, usual) in GROUPS.items():
            is_usual = group.rpartition("/")[2] == usual and not is_of_a_paper(group)
            if group == self.settings.get(setting) or (is_usual and setting not in self.settings):
                return role
        return None

    def settle(self, translation: Translation) -> None:
        for place, group, members in self.groups:
            if role := self.role_of(group):
                for member in members:
                    translation.list_in(
                        translation.reviewers, place, self.person(member), role=role
                    )
            else:
                translation.report.ignore(place.file, "group", "only committees are read")


def is_of_a_paper(group: str) -> bool:
    return any(
        part.rstrip("0123456789") in ("Submission", "Paper") and part[-1].isdecimal()
        for part in group.split("/")
    )


def objects(export: Export, wrapper: str) -> list[Note]:
    """Returns the file's objects, whether bare or listed under `wrapper` as the API gives them."""
    found = []
    for value in export.json():
        items = value.get(wrapper, [value]) if isinstance(value, dict) else [value]
        own = notes.objects_in(items)
        if skipped := (len(items) if isinstance(items, list) else 1) - len(own):
            export.report.skip(export.name, "item", "each should be a JSON object", skipped)
        found += own
    return found
