"""Tells the chair what could not be checked for conflicts, and which values were set aside."""

from collections.abc import Collection, Iterable, Iterator

from peerage.shared.domain.people import Participants
from peerage.shared.notices import Notice, PeopleNotice


def of_unused(values: Iterable[tuple[str, str]]) -> list[Notice]:
    return [PeopleNotice.NOT_USED_FOR_CONFLICTS(what=w, value=value) for w, value in sorted(values)]


def of_missing(participants: Participants, with_archive: Collection[str]) -> Iterator[Notice]:
    lacking, members = PeopleNotice.CONFLICTS_PARTLY_CHECKED, participants.committee.values()
    for paper in participants.papers.values():
        if not (paper.authors or paper.author_names):
            yield lacking(paper.id, noun="paper", missing="authors")
    without = {
        "address": [m for m in members if not m.addresses],
        "institution": [m for m in members if not (m.institution or m.domains)],
        "dated publications": [m for m in members if m.id not in with_archive],
    }
    for missing, those in without.items():
        # If no member has an institution (or an archive), the chair knows, so it is not reported.
        if missing == "address" or len(those) < len(members):
            yield from (lacking(person=m.id, noun="reviewer", missing=missing) for m in those)
