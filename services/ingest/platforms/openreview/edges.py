"""Reads OpenReview's edges. An edge's invitation gives its kind and its committee."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from sys import intern
from typing import NamedTuple

from peerage.services.ingest.platforms.formats import ExportedFile
from peerage.services.ingest.platforms.openreview.conventions import (
    FORCED,
    NO_CONSTRAINT,
    whole_number,
)
from peerage.services.ingest.platforms.openreview.venue import Venue, objects
from peerage.services.ingest.platforms.translation import Translation
from peerage.services.ingest.readers.notes import Note, objects_in
from peerage.shared.domain.affinity import TEXT
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.errors import Place, shown
from peerage.shared.notices import FileNotice
from peerage.shared.records.kinds import ASSIGNED, BIDS, CONFLICTS, PROPOSED

_DEPLOYED = "Assignment"
_TRIAL = "Proposed_Assignment"
_QUOTA = "Custom_Max_Papers"
_INVITED = "Invite_Assignment"


class _Edge(NamedTuple):
    place: Place
    committee: str
    role: str
    kind: str
    head: str
    tail: str
    label: str
    weight: object
    time: int  # of its last change, or 0 if unknown

    @property
    def pair(self) -> tuple[str, str]:
        return self.head, self.tail

    @property
    def is_between_people(self) -> bool:
        return self.head.startswith("~") or "@" in self.head


@dataclass
class _Pending:
    """The edges whose meaning depends on other edges, or on a person's highest role."""

    roles: dict[tuple[str, str], Place] = field(default_factory=dict)  # by person and role
    # by committee
    seats: defaultdict[str, list[_Edge]] = field(default_factory=lambda: defaultdict(list))
    declines: list[_Edge] = field(default_factory=list)
    forced: list[_Edge] = field(default_factory=list)
    forbidden: set[tuple[str, str]] = field(default_factory=set)
    bids: list[_Edge] = field(default_factory=list)
    quotas: list[_Edge] = field(default_factory=list)

    def finish(self, translation: Translation) -> None:
        has_committee = any("role" in entry.values for entry in translation.reviewers.values())
        for (person, role), place in self.roles.items():
            if not has_committee or person in translation.reviewers:
                translation.add_reviewer(place, person, role=role)
        self._add_seats(translation)
        self._add_bids(translation)
        for edge in _of_highest_role(translation, self.quotas, "quota"):
            translation.amend_reviewer(edge.place, edge.tail, max_load=str(edge.weight))

    def _add_seats(self, translation: Translation) -> None:
        seats = [e for own in self.seats.values() for e in _current_assignment(translation, own)]
        assigned_at = {edge.pair: edge.time for edge in seats if edge.kind == _DEPLOYED}
        for edge in self.declines:
            if edge.pair in assigned_at and edge.time <= assigned_at[edge.pair]:
                translation.report.ignore(edge.place.file, "decline", "the seat was assigned again")
            else:
                translation.add_decline(edge.place, *edge.pair, edge.label)
                self.forbidden.add(edge.pair)
        for edge in self.forced:
            if edge.pair in self.forbidden:
                reason = "it forces a pair that is declined or in conflict"
                translation.report.ignore(edge.place.file, "edge", reason)
            else:
                seats.append(edge)
        for edge in _of_highest_role(translation, seats, "assignment"):
            if edge.is_between_people:
                values = {"role": "area_chair", SENIOR: edge.tail}
                translation.amend_reviewer(edge.place, edge.head, **values)
            else:
                kind = ASSIGNED if edge.kind == "Conflict" else PROPOSED
                translation.add_pair(kind, edge.place, *edge.pair)

    def _add_bids(self, translation: Translation) -> None:
        """Adds the bids. Of somebody's bids in several committees, their highest role's counts."""
        role_of = cache(translation.role_of)
        committee_of: dict[tuple[str, str], str] = {}
        for edge in sorted(self.bids, key=lambda edge: edge.role != role_of(edge.tail)):
            if committee_of.setdefault(edge.pair, edge.committee) == edge.committee:
                translation.add_pair(BIDS, edge.place, *edge.pair, bid=edge.label)
            else:
                reason = "the person's other bid on the paper counts"
                translation.report.ignore(edge.place.file, "bid", reason)
        self.bids.clear()


def members_with_quotas(translation: Translation) -> set[str]:
    return {edge.tail for edge in translation.deferred(_Pending).quotas}


def _of_highest_role(translation: Translation, edges: list[_Edge], noun: str) -> Iterator[_Edge]:
    """Yields the edges that belong to their person's highest role, and reports the others."""
    for edge in edges:
        if edge.role == translation.role_of(edge.tail):
            yield edge
        else:
            translation.report.ignore(edge.place.file, noun, "the person also has a higher role")


def _current_assignment(translation: Translation, edges: list[_Edge]) -> list[_Edge]:
    """Returns a committee's deployed assignment, or else its proposal if it has only one."""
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
    venue, pending = translation.deferred(Venue), translation.deferred(_Pending)
    translation.expect(*(kind for kind in (BIDS, CONFLICTS, PROPOSED) if venue.settings))
    role_of, person = cache(venue.role_of), cache(venue.person)
    for number, given in enumerate(_edges(export), 1):
        group, _, kind = map(intern, str(given.get("invitation", "")).rpartition("/-/"))
        time = given.get("tmdate") or given.get("tcdate")
        edge = _Edge(
            Place(export.name, number),
            group,
            role_of(group) or "reviewer",
            "Bid" if kind == venue.settings.get("bid_name") else kind,
            person(str(given.get("head", ""))),
            person(str(given.get("tail", ""))),
            str(given.get("label") or "").strip(),
            given.get("weight"),
            time if isinstance(time, int) else 0,
        )
        if given.get("ddate"):
            translation.report.ignore(export.name, "edge", "OpenReview marks them deleted")
            continue
        if edge.role != "reviewer" and kind != "Custom_User_Demands":
            pending.roles[edge.tail, edge.role] = edge.place
        if "Ethics" in group:
            translation.report.ignore(export.name, "edge", "the committee is the ethics committee")
        elif kind in (_DEPLOYED, _TRIAL, _QUOTA) and venue.committees and not role_of(group):
            reason = f"{shown(group.rpartition('/')[2])} is no committee of the venue"
            translation.report.ignore(export.name, "edge", reason)
        elif kind in (_DEPLOYED, _TRIAL):
            pending.seats[group].append(edge)
        elif kind == "Conflict":
            _add_constraint(translation, edge)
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


def _add_constraint(translation: Translation, edge: _Edge) -> None:
    """Adds a Conflict edge, whose weight says whether it forbids or forces its pair."""
    weight = whole_number(edge.weight)
    if weight == NO_CONSTRAINT:
        translation.report.ignore(edge.place.file, "conflict", "a weight of 0 says nothing")
    elif weight == FORCED:
        translation.deferred(_Pending).forced.append(edge)
    else:
        _forbid(translation, edge)


def _forbid(translation: Translation, edge: _Edge) -> None:
    translation.deferred(_Pending).forbidden.add(edge.pair)
    if not edge.is_between_people:
        translation.add_pair(CONFLICTS, edge.place, *edge.pair)
    elif edge.head != edge.tail:
        translation.keep_apart(edge.place, *edge.pair)


def _add(translation: Translation, edge: _Edge) -> bool:
    """Adds an edge of any further kind. Returns False if peerage does not use its kind."""
    place, _, role, kind, head, person, label, weight, _ = edge
    pending = translation.deferred(_Pending)
    if kind in ("Bid", _INVITED) and label.startswith("Conflict"):
        _forbid(translation, edge)
    elif kind == "Bid":
        pending.bids.append(edge)
    elif kind == _INVITED and label.startswith("Declined"):
        pending.declines.append(edge)
    elif kind == "Affinity_Score" and isinstance(weight, int | float) and abs(weight) < 1e15:
        translation.scores[TEXT].add(str(place.file), place.row or 0, head, person, weight)
    elif kind == "Expertise_Selection" and label in ("Include", "Exclude"):
        translation.marked_publications[person, head] = label == "Include"
    elif kind == _QUOTA:
        pending.quotas.append(edge)
    elif kind == "Custom_User_Demands" and role == "reviewer":
        translation.amend_paper(place, head, reviewers_needed=str(weight))
    else:
        return False
    return True
