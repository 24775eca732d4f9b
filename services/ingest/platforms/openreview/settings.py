"""Takes a venue's default quotas and decision options as settings, where the chair chose none."""

import re
from dataclasses import dataclass, field

from peerage.services.ingest.platforms.formats import ExportedFile
from peerage.services.ingest.platforms.openreview import conventions, edges
from peerage.services.ingest.platforms.openreview.ratings import FormRatings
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
    quotas: dict[str, int | None] = field(default_factory=dict)  # defaults, by committee
    decision_options: list[str] = field(default_factory=list)

    def finish(self, translation: Translation) -> None:
        self._set_load_limits(translation)
        self._limit_further_committees(translation)
        accepting = translation.deferred(Venue).settings.get("accept_decision_options")
        names = _decision_names(self.decision_options, conventions.texts(accepting))
        batch = translation.batch
        chosen = batch.chosen("export").get("decision_names", {})
        if names.keys() - chosen.keys():
            batch.settings.setdefault("export", {})["decision_names"] = names | chosen

    def _set_load_limits(self, translation: Translation) -> None:
        chosen = translation.batch.chosen("matching")
        for role, (least, most) in _LOAD_LIMITS.items():
            quota = self._main_quota(translation.deferred(Venue), role)
            if quota is None or chosen.get(most) is not None:
                continue
            if chosen.get(least, 0) <= quota < conventions.HIGHEST_QUOTA:
                translation.batch.settings.setdefault("matching", {})[most] = quota
                translation.report.note(FileNotice.VENUE_QUOTA_USED(setting=most, quota=quota))

    def _limit_further_committees(self, translation: Translation) -> None:
        """Gives members their committee's default quota, where it is below the role's."""
        venue, settled = translation.deferred(Venue), edges.members_with_quotas(translation)
        by_quota = sorted(venue.groups, key=lambda group: -self._limit(group[1]))
        for place, group, members in by_quota:
            if role := venue.role_of(group):
                people = set(map(venue.person, members)) - settled
                settled |= people  # A member of several committees has the highest default.
                of_role = self._main_quota(venue, role)
                if self._limit(group) < (conventions.HIGHEST_QUOTA if of_role is None else of_role):
                    for person in sorted(people):
                        translation.amend_reviewer(place, person, max_load=str(self._limit(group)))

    def _limit(self, committee: str) -> int:
        quota = self.quotas.get(committee)
        return conventions.HIGHEST_QUOTA if quota is None else quota

    def _main_quota(self, venue: Venue, role: str) -> int | None:
        committees = (*(committee.id for committee in venue.committees), *self.quotas)
        return self.quotas.get(next((c for c in committees if venue.role_of(c) == role), ""))


def read_invitations(translation: Translation, export: ExportedFile) -> None:
    venue, found = translation.deferred(Venue), translation.deferred(VenueSettings)
    for invitation in objects(export, "invitations"):
        group, _, kind = str(invitation.get("id")).rpartition("/-/")
        if kind == "Custom_Max_Papers" and venue.role_of(group):
            found.quotas[group] = conventions.default_quota(invitation)
        elif kind in conventions.review_forms(venue.settings):
            translation.deferred(FormRatings).add(kind, invitation, venue.settings)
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
