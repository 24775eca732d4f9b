"""What a change does to each record, old beside new, and which of that is hard to take back."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from peerage.shared.domain.statuses import ACTIVE
from peerage.shared.errors import counted, listed

_LONGEST_VALUE = 200


class Difference(NamedTuple):
    """The API's model of this name, as a tuple, because there can be a million."""

    kind: str
    change: str
    paper: str = ""
    reviewer: str = ""
    field: str = ""
    old: str = ""
    new: str = ""

    @property
    def record(self) -> str:
        return " on ".join(filter(None, [self.reviewer, self.paper and f"paper {self.paper}"]))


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


def _removal_of(*kinds: str) -> Callable[[Difference], bool]:
    return lambda each: each.change == "removed" and each.kind in kinds


# What a slip in a spreadsheet does easily, and a chair would not see until too late.
_CAUTIONS: dict[tuple[str, str], Callable[[Difference], bool]] = {
    ("paper", "Removed, with all bids and conflicts"): _removal_of("papers"),
    ("reviewer", "Removed, with all their bids and conflicts"): _removal_of("reviewers"),
    ("written review", "Deleted for good"): _removal_of("reviews", "meta_reviews"),
    ("declared conflict", "No longer in force"): _removal_of("conflicts"),
    ("decline", "No longer in force"): _removal_of("declines"),
    ("couple", "No longer kept apart"): _removal_of("apart"),
    ("override", "No longer in force"): _removal_of("overrides"),
    ("self-assessment", "Deleted for good"): _removal_of("expertise"),
    ("withdrawn or rejected paper", "Active again, as is any whose status is blank"): (
        lambda each: each.field == "status" and each.new == ACTIVE
    ),
    ("dropout", "Can be given papers again"): (
        lambda each: (each.field, each.old) in (("max_load", "0"), ("dropped_out", "true"))
    ),
}


def cautions(differences: Sequence[Difference]) -> Iterator[str]:
    """Yields a warning for each kind of difference that is hard to take back."""
    lasting = [each for each in differences if each.change != "added"]
    for (noun, what), applies in _CAUTIONS.items():
        if records := [each.record for each in lasting if applies(each)]:
            yield f"{what}: {_several(records, noun)}"
    erased = (e for e in lasting if e.change == "changed" and e.kind != "settings" and not e.new)
    if values := [f"{each.field} of {each.record}" for each in erased if each.old]:
        yield f"Erased, as the new table has nothing there: {_several(values, 'value')}"


def _several(names: Sequence[str], noun: str) -> str:
    return f"{counted(len(names), noun)} ({listed(names, 20)})"
