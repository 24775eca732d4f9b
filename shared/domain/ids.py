"""Generating ids, and sorting and indexing the ids that users choose."""

import re
import secrets
import time
from collections.abc import Iterable

_DIGITS = re.compile(r"([0-9]{1,300})")  # Python refuses to convert thousands of digits.


def new_id(prefix: str) -> str:
    """Returns a unique id that sorts by the time it was made, so paging by id is paging by age."""
    return f"{prefix}_{time.time_ns() // 1000:014x}{secrets.token_hex(5)}"


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Returns a sort key that orders the numbers in ids by value, so p2 comes before p10."""
    parts = _DIGITS.split(name)
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def positions(names: Iterable[str]) -> dict[str, int]:
    """Maps each name to its index."""
    return {name: position for position, name in enumerate(names)}
