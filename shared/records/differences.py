"""The differences that a change makes to records and settings, with old and new values."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

_LONGEST_VALUE = 200


class Difference(NamedTuple):
    """The API's `Difference` as a light tuple, because an import can have a million."""

    kind: str
    change: str
    paper: str = ""
    reviewer: str = ""
    field: str = ""
    old: str = ""
    new: str = ""


def as_text(value: object) -> str:
    """Formats a value as a table's cell, cut short if it is long."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = "; ".join(value)
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 1]}…"


def of_settings(before: Mapping[str, Any], after: Mapping[str, Any]) -> Iterator[Difference]:
    """Yields each setting that differs. Both arguments have every setting, by section."""
    for section, values in after.items():
        for name in sorted({*values, *before[section]}):
            if (old := before[section].get(name)) != (new := values.get(name)):
                field = f"{section}.{name}"
                yield Difference(
                    "settings", "changed", field=field, old=as_text(old), new=as_text(new)
                )
