"""What a change does to each record, old beside new, and which of that is hard to take back."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from peerage.shared.domain.statuses import ACTIVE
from peerage.shared.notices import (
    Notice,
    RecordNotice,
)

_LONGEST_VALUE = 200
# The kinds of record whose removal is hard to take back, each with its noun and what it means.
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


class Difference(NamedTuple):
    """The API's model of this name, as a tuple, because there can be a million."""

    kind: str
    change: str
    paper: str = ""
    reviewer: str = ""
    field: str = ""
    old: str = ""
    new: str = ""


def as_text(value: object) -> str:
    """Returns a value as a table would have it."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = "; ".join(value)
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 1]}…"


def of_settings(before: Mapping[str, Any], after: Mapping[str, Any]) -> Iterator[Difference]:
    """Yields the settings in force that differ. Both are given whole, by section."""
    for section, values in after.items():
        for name in sorted({*values, *before[section]}):
            if (old := before[section].get(name)) != (new := values.get(name)):
                field = f"{section}.{name}"
                yield Difference(
                    "settings", "changed", field=field, old=as_text(old), new=as_text(new)
                )


def cautions(differences: Iterable[Difference]) -> Iterator[Notice]:
    """Yields a notice for each difference that a slip in a spreadsheet causes easily."""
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
