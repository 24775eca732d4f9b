"""HotCRP's assignments. Only they tell a metareview from a review."""

from collections import defaultdict
from dataclasses import dataclass, field

from peerage.services.ingest.platforms.responses import Response
from peerage.services.ingest.platforms.translation import Translation, identifier
from peerage.services.ingest.readers.tables import Table
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.errors import Place, shown
from peerage.shared.notices import FileNotice
from peerage.shared.records.kinds import CONFLICTS, DECLINES, PROPOSED

_REVIEWS = "primary secondary optional pc external".split()
_ROLE_OF_ACTION = {
    **{f"{kind}{ending}": "reviewer" for kind in _REVIEWS for ending in ("", "review")},
    "review": "reviewer",
    "meta": "area_chair",
    "metareview": "area_chair",
    "lead": SENIOR,
}


@dataclass
class Seats:
    held: dict[tuple[str, str, str], Place] = field(default_factory=dict)  # paper, address, role
    written: list[Response] = field(default_factory=list)

    def settle(self, translation: Translation) -> None:
        role_of = self._roles(translation)
        for (paper, address, role), place in self.held.items():
            if role == role_of[address]:
                translation.pair(PROPOSED, place, paper, address)
            elif role == SENIOR:
                translation.report.ignore(
                    place.file, "discussion lead", "the person is no senior area chair"
                )
            else:
                # HotCRP has one seat for a person on a paper, so another would take its place.
                reason = "has a seat of another kind on it in HotCRP"
                translation.pair(DECLINES, place, paper, address, reason=reason)
                translation.report.ignore(place.file, "seat", "the member has another role")
        for response in self.written:
            seat = identifier(response.paper), identifier(response.reviewer), "area_chair"
            (translation.meta_reviews if seat in self.held else translation.reviews).append(
                response
            )

    def _roles(self, translation: Translation) -> dict[str, str]:
        """Returns each holder's role. One who has nothing but metareviews becomes an area chair."""
        kinds = defaultdict(set)
        for _, address, role in self.held:
            kinds[address].add(role)
        role_of, promoted = {}, []
        for address, own in kinds.items():
            entry = translation.reviewers.get(address)
            role_of[address] = translation.role_of(address)
            is_open = role_of[address] == "reviewer" and not translation.stated_role_of(address)
            if is_open and own - {SENIOR} == {"area_chair"}:
                role_of[address] = "area_chair"
                if entry:
                    entry.values["role"] = "area_chair"
                    promoted.append(address)
        translation.report.note(*(FileNotice.TAKEN_FOR_AREA_CHAIRS(person=p) for p in promoted))
        return role_of


def read_assignments(translation: Translation, table: Table) -> None:
    translation.expect(PROPOSED)
    for place, row in table.records():
        action = row["action"].lower()
        if action == "clearreview" and "@" not in row["email"]:
            continue  # The download starts each paper with such a row.
        if "@" not in row["email"]:
            translation.report.skip(table.file, "row", "the address is missing")
        elif action == "conflict":
            translation.pair(CONFLICTS, place, row["paper"], row["email"])
        elif action == "declined":  # No download has these rows, but a pull adds them.
            translation.pair(DECLINES, place, row["paper"], row["email"], reason="left the site")
        elif role := _ROLE_OF_ACTION.get(action):
            seat = identifier(row["paper"]), identifier(row["email"]), role
            translation.gathered(Seats).held[seat] = place
        else:
            translation.report.ignore(table.file, "row", f"the action is {shown(action)}")
