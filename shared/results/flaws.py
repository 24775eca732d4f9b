"""The changes to a conference that make a run out of date, and the message for each."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from peerage.shared.api.jobs import Kind
from peerage.shared.api.notices import worded
from peerage.shared.api.results import Staleness
from peerage.shared.domain.ids import natural_key
from peerage.shared.domain.people import Member
from peerage.shared.notices import Notice, RunNotice

CONFLICTED_REVIEW = "conflicted_review"

# Each kind of flaw with its heading, in the order in which they are shown.
_HEADINGS = {
    "conflict": "Assigned reviewers are now in conflict with their paper",
    CONFLICTED_REVIEW: "Reviews no longer count, as their reviewer is in conflict with the paper",
    "declined": "Reviewers have declined",
    "dropped_out": "Reviewers have dropped out, or are over their own `max_load`",
    "removed": "The paper or the reviewer has left the conference, or the role has changed",
    "withdrawn": "Withdrawn papers still have reviewers",
    "open_seats": "Seats are open",
    "missing_pair": "Pinned pairs, or seats that the platform has, are missing",
    "rule": "A rule is broken",
    "suspected_conflict": "A conflict is suspected",
    "allowed_again": "Pairs that were ruled out are allowed again",
    "pairs": "Conflicts, declines or pairs that must stay have changed",
    "papers": "Papers have changed",
    "reviewers": "The committee has changed",
    "addresses": "Addresses have changed",
    "prospects": "Prospects or their answers have changed",
    "archives": "Archives have changed",
    "ratings": "Self-assessments have changed",
    "bids": "Bids have changed",
    "scores": "The scores are out of date",
    "reviews": "Reviews have changed",
    "overrides": "Overrides have changed",
    "settings": "The conference's settings have changed",
    "superseded": "Newer results have become current",
    "records": "Records have changed since this dry run",
}
_NEXT_STEP = {
    Kind.IMPORT: "Check the files again",
    Kind.SCORES: "Score again; a match or a refill does so by itself",
    Kind.EVALUATION: "Evaluate again",
    Kind.ELICITATION: "Choose the papers again",
    Kind.ASSIGNMENT: "A refill brings the assignment up to date, and moves nobody else",
    Kind.TRIAL: "Try the rules again",
    Kind.AUDIT: "Audit again",
    Kind.RECRUITING: "Look for recruits again",
    Kind.DECISIONS: "Decide again",
    Kind.EXPORT: "Bring the results up to date, and export again",
}
# A refill does not mend these kinds of flaw.
_NEXT_STEP_FOR_ASSIGNMENT = {
    "rule": "Swap a reviewer out, or pin the reviewers to accept the panel",
    "suspected_conflict": "Confirm or clear each conflict",
    "settings": "Match again, or refill with the new settings",
}


def is_mended_by_refill(stale: Iterable[Staleness]) -> bool:
    """Returns whether a refill would mend any of the ways in which an assignment is stale."""
    return any(each.kind not in _NEXT_STEP_FOR_ASSIGNMENT for each in stale)


class Flaw(NamedTuple):
    """One way in which a run is out of date. It is hidden from whoever may not see its paper."""

    kind: str
    paper: str = ""
    reviewer: str = ""
    detail: str = ""


def as_notices(flaws: Iterable[Flaw], run_kind: Kind) -> dict[str, list[Notice]]:
    """Returns the flaws of each kind as notices, with the step that mends this kind of run."""
    by_kind = defaultdict(set)
    for flaw in flaws:
        is_of_paper = flaw.kind == "withdrawn"
        by_kind[flaw.kind].add(flaw._replace(reviewer="") if is_of_paper else flaw)
    special = _NEXT_STEP_FOR_ASSIGNMENT if run_kind == Kind.ASSIGNMENT else {}
    return {
        kind: [
            RunNotice.OUT_OF_DATE(
                paper,
                reviewer,
                what=heading,
                detail=detail,
                step=special.get(kind, _NEXT_STEP[run_kind]),
            )
            for _, paper, reviewer, detail in sorted(by_kind[kind], key=_by_paper)
        ]
        for kind, heading in _HEADINGS.items()
        if kind in by_kind
    }


def in_words(
    flaws: Iterable[Flaw], run_kind: Kind, committee: Mapping[str, Member]
) -> list[Staleness]:
    """Returns a message for each kind of flaw, which names the first few and the next step."""
    labels = {member.id: member.label for member in committee.values()}
    return [
        Staleness(kind=kind, message=f"{worded(notices, labels).warnings[0]}.")
        for kind, notices in as_notices(flaws, run_kind).items()
    ]


def _by_paper(flaw: Flaw) -> tuple[Any, Flaw]:
    return natural_key(flaw.paper), flaw
