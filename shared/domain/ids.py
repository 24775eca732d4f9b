"""The ids that peerage mints, and the order of the ids that users choose."""

import re
import secrets
import time
from collections.abc import Iterable

_DIGITS = re.compile(r"([0-9]+)")


def new_id(prefix: str) -> str:
    """Unique, and sorted by the time it was made, so that paging by id is paging by age."""
    return f"{prefix}_{time.time_ns() // 1000:014x}{secrets.token_hex(5)}"


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sorts p2 before p10."""
    parts = _DIGITS.split(name)
    return [int(part) if odd % 2 else part for odd, part in enumerate(parts)], name


def positions(names: Iterable[str]) -> dict[str, int]:
    return {name: position for position, name in enumerate(names)}
