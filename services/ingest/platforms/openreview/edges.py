"""Reads OpenReview's edges. An edge's invitation gives its kind and its committee."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from peerage.services.ingest.platforms.formats import ExportedFile
from peerage.services.ingest.platforms.openreview.venue import Venue, objects
from peerage.services.ingest.platforms.translation import Translation
from peerage.services.ingest.readers.notes import Note, objects_in
from peerage.shared.domain.affinity import TEXT
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.errors import Place, shown
from peerage.shared.notices import FileNotice
from peerage.shared.records.kinds import BIDS, CONFLICTS, DECLINES, PROPOSED

_DEPLOYED = "Assignment"
_TRIAL = "Proposed_Assignment"


class _Edge(NamedTuple):
    place: Place
    role: str
    kind: str
    head: str
    tail: str
    label: str
    weight: object

    @property
    def is_between_people(self) -> bool:
        return self.head.startswith("~") or "@" in self.head


@dataclass
class _Seats:
    edges: defaultdict[str, list[_Edge]] = field(default_factory=lambda: defaultdict(list))
    roles: dict[tuple[str, str], Place] = field(default_factory=dict)  # by person and role

    def finish(self, translation: Translation) -> None:
        has_committee = any("role" in entry.values for entry in translation.reviewers.values())
        for (person, role), place in self.roles.items():
            if not has_committee or person in translation.reviewers:
                translation.add_reviewer(place, person, role=role)
        for edges in self.edges.values():
            for edge in _current_assignment(translation, edges):
                if edge.role != translation.role_of(edge.tail):
                    reason = "the person also has a higher role"
                    translation.report.ignore(edge.place.file, "assignment", reason)
                elif edge.is_between_people:
                    chair = translation.deferred(Venue).person(edge.head)
                    values = {"role": "area_chair", SENIOR: edge.tail}
                    translation.amend_reviewer(edge.place, chair, **values)
                else:
                    translation.add_pair(PROPOSED, edge.place, edge.head, edge.tail)


def _current_assignment(translation: Translation, edges: list[_Edge]) -> list[_Edge]:
    """Returns a role's deployed assignment, or else its proposed assignment if it has only one."""
    deployed = [edge for edge in edges if edge.kind == _DEPLOYED]
    trials = sorted({edge.label for edge in edges if edge.kind == _TRIAL})
    if not deployed and len(trials) == 1:
        return edges
    if trials:
        why = "an assignment is deployed" if deployed else "there are several"
        for label in trials:
            translation.report.note(
                FileNotice.TRIAL_ASSIGNMENTS_NOT_USED(
                    file=edges[0].place.file, reason=why, label=label
                )
            )
    return deployed


def read(translation: Translation, export: ExportedFile) -> None:
    venue, seats = translation.deferred(Venue), translation.deferred(_Seats)
    translation.expect(*(kind for kind in (BIDS, CONFLICTS, PROPOSED) if venue.settings))
    for number, given in enumerate(_edges(export), 1):
        group, _, kind = str(given.get("invitation", "")).rpartition("/-/")
        edge = _Edge(
            Place(export.name, number),
            venue.role_of(group) or "reviewer",
            "Bid" if kind == venue.settings.get("bid_name") else kind,
            str(given.get("head", "")),
            venue.person(given.get("tail", "")),
            str(given.get("label") or ""),
            given.get("weight"),
        )
        if given.get("ddate"):
            translation.report.ignore(export.name, "edge", "OpenReview marks them deleted")
            continue
        if edge.role != "reviewer" and kind != "Custom_User_Demands":
            seats.roles[edge.tail, edge.role] = edge.place
        if "Ethics" in group:
            translation.report.ignore(export.name, "edge", "the committee is the ethics committee")
        elif kind in (_DEPLOYED, _TRIAL):
            seats.edges[edge.role].append(edge)
        elif kind == "Conflict" and edge.is_between_people:
            if (chair := venue.person(edge.head)) != edge.tail:
                translation.keep_apart(edge.place, chair, edge.tail)
        elif edge.is_between_people or not _add(translation, edge):
            reason = f"the kind is {shown(kind)}" if kind else "the invitation is missing"
            translation.report.ignore(export.name, "edge", reason)


def _edges(export: ExportedFile) -> Iterator[Note]:
    """Yields each edge. Grouped edges keep their common fields under the group's `id`."""
    for item in objects(export, "edges"):
        groups = objects_in(item.get("groupedEdges", [item] if "values" in item else []))
        for group in groups:
            shared = group["id"] if isinstance(group.get("id"), dict) else {}
            yield from (shared | edge for edge in objects_in(group.get("values")))
        if not groups and "groupedEdges" not in item:
            yield item


def _add(translation: Translation, edge: _Edge) -> bool:
    """Adds an edge other than an assignment. Returns False if peerage does not use its kind."""
    place, role, kind, paper, person, label, weight = edge
    is_invitation = kind == "Invite_Assignment"
    if kind == "Bid":
        translation.add_pair(BIDS, place, paper, person, bid=label)
    elif kind == "Conflict" or (is_invitation and label.startswith("Conflict")):
        translation.add_pair(CONFLICTS, place, paper, person)
    elif is_invitation and label.startswith("Declined"):
        translation.add_pair(DECLINES, place, paper, person, reason=label)
    elif kind == "Affinity_Score" and isinstance(weight, int | float) and abs(weight) < 1e15:
        translation.scores[TEXT].add(str(place.file), place.row or 0, paper, person, weight)
    elif kind == "Custom_Max_Papers":
        translation.amend_reviewer(place, person, max_load=str(weight))
    elif kind == "Custom_User_Demands" and role == "reviewer":
        translation.amend_paper(place, paper, reviewers_needed=str(weight))
    else:
        return False
    return True
