"""Takes a venue's default quotas and decision options as settings, where the chair chose none."""

import re
from dataclasses import dataclass, field

from peerage.services.ingest.platforms.formats import ExportedFile
from peerage.services.ingest.platforms.openreview import conventions
from peerage.services.ingest.platforms.openreview.venue import Venue, objects
from peerage.services.ingest.platforms.translation import Translation
from peerage.shared.domain.statuses import verdict_of
from peerage.shared.notices import FileNotice

USUAL_DECISIONS = {"accept": "Accept (Poster)", "oral": "Accept (Oral)", "reject": "Reject"}

_LOAD_LIMITS = {
    "reviewer": ("min_load", "max_load"),
    "area_chair": ("area_chair_min_load", "area_chair_max_load"),
}


@dataclass
class VenueSettings:
    quotas: dict[str, int | None] = field(default_factory=dict)  # defaults, by role
    decision_options: list[str] = field(default_factory=list)

    def finish(self, translation: Translation) -> None:
        self._set_load_limits(translation)
        accepting = translation.deferred(Venue).settings.get("accept_decision_options")
        names = _decision_names(self.decision_options, conventions.texts(accepting))
        batch = translation.batch
        chosen = batch.chosen("export").get("decision_names", {})
        if names.keys() - chosen.keys():
            batch.settings.setdefault("export", {})["decision_names"] = names | chosen

    def _set_load_limits(self, translation: Translation) -> None:
        chosen = translation.batch.chosen("matching")
        for role, (least, most) in _LOAD_LIMITS.items():
            quota = self.quotas.get(role)
            if quota is None or chosen.get(most) is not None:
                continue
            if chosen.get(least, 0) <= quota < conventions.HIGHEST_QUOTA:
                translation.batch.settings.setdefault("matching", {})[most] = quota
                translation.report.note(FileNotice.VENUE_QUOTA_USED(setting=most, quota=quota))


def read_invitations(translation: Translation, export: ExportedFile) -> None:
    venue, found = translation.deferred(Venue), translation.deferred(VenueSettings)
    for invitation in objects(export, "invitations"):
        group, _, kind = str(invitation.get("id")).rpartition("/-/")
        if kind == "Custom_Max_Papers" and (role := venue.role_of(group)):
            found.quotas.setdefault(role, conventions.default_quota(invitation))
        elif options := conventions.decision_options(invitation, venue.settings):
            found.decision_options = options
        else:
            translation.report.ignore(export.name, "invitation", "it sets no quota or decision")


def _decision_names(options: list[str], accepting: list[str]) -> dict[str, str]:
    """Returns the venue's clear names for decisions and tiers, unless all are the usual ones."""
    accepting = accepting or [name for name in options if verdict_of(name)]
    others = [name for name in options if name not in accepting]
    names = {
        "accept": _first_unique(accepting, ".*", "accept(ed)?", ".*poster.*"),
        "reject": _first_unique(others, ".*", "reject(ed)?", ".*reject.*"),
        **{tier: _first_unique(accepting, rf".*\b{tier}\b.*") for tier in ("oral", "spotlight")},
    }
    names = {key: name for key, name in names.items() if name}
    return {} if names.items() <= USUAL_DECISIONS.items() else names


def _first_unique(names: list[str], *patterns: str) -> str:
    """Returns the name picked by the first pattern that matches exactly one name, or ""."""
    for pattern in patterns:
        if len(fitting := [name for name in names if re.fullmatch(pattern, name, re.I)]) == 1:
            return fitting[0]
    return ""
