"""Notices that an import adds once it has written its records."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from peerage.shared.domain.conflicts.authors import CommitteeIndex
from peerage.shared.domain.conflicts.identities import listed_authors
from peerage.shared.domain.names import name_in_identifier, spelling_of
from peerage.shared.domain.people import Participants
from peerage.shared.domain.statuses import ACTIVE
from peerage.shared.notices import Notice, PeopleNotice, RecordNotice
from peerage.shared.records.differences import Difference

# The kinds of record whose removal is hard to undo, each with its noun and the consequence.
_LOSSES = {
    "papers": ("paper", "removed, with all bids and conflicts"),
    "reviewers": ("reviewer", "removed, with all bids and conflicts"),
    "reviews": ("written review", "deleted for good"),
    "meta_reviews": ("written review", "deleted for good"),
    "expertise": ("self-assessment", "deleted for good"),
    "conflicts": ("declared conflict", "removed"),
    "declines": ("decline", "removed"),
    "apart": ("separation", "removed"),
    "overrides": ("override", "removed"),
}


def cautions(differences: Iterable[Difference]) -> Iterator[Notice]:
    """Yields a notice for each change that a mistake in a spreadsheet could easily have caused."""
    for kind, change, paper, reviewer, field, old, new in differences:
        if change == "removed" and kind in _LOSSES:
            noun, outcome = _LOSSES[kind]
            yield RecordNotice.RECORDS_REMOVED(paper, reviewer, noun=noun, outcome=outcome)
        if field == "status" and new == ACTIVE:
            yield RecordNotice.PAPERS_ACTIVE_AGAIN(paper)
        if (field, old) in (("max_load", "0"), ("dropped_out", "true")):
            yield RecordNotice.DROPOUTS_BACK(person=reviewer)
        if change == "changed" and kind != "settings" and old and not new:
            yield RecordNotice.VALUES_ERASED(paper, reviewer, field=field)


def namesakes_of_authors(participants: Participants) -> Iterator[Notice]:
    """Yields a notice for each reviewer with an author's full name but no author's address."""
    committee = participants.committee.values()
    index = CommitteeIndex(committee)
    by_name = defaultdict(list)
    for member in committee:
        if exact := spelling_of(member.name).exact:
            by_name[exact].append(member)
    for paper in participants.papers.values() if by_name else ():
        authors = {member.id for member in index.authors_of(paper)}
        names = [author.name for author in listed_authors(paper)]
        names += map(name_in_identifier, paper.authors)
        for exact in dict.fromkeys(spelling_of(name).exact for name in names):
            for member in by_name.get(exact, ()):
                if member.id not in authors:
                    yield PeopleNotice.NAMESAKE_OF_AUTHOR(paper.id, member.id)
