"""Cursors: the sort key of a page's last item, so a change before it never shifts the next page."""

import base64
import json
from collections.abc import Callable, Sequence
from typing import Any

from peerage.shared.errors import BadInputError


def encode(values: Sequence[object]) -> str:
    return base64.urlsafe_b64encode(json.dumps(values).encode()).decode().rstrip("=")


def decode(cursor: str, checks: Sequence[Callable[[object], bool]]) -> tuple[Any, ...]:
    """With a check for each value."""
    try:
        values = tuple(json.loads(base64.urlsafe_b64decode(cursor + "==")))
        if all(fits(value) for value, fits in zip(values, checks, strict=True)):
            return values
    except (ValueError, TypeError, RecursionError):
        pass
    raise BadInputError("The cursor is not one that this list gave out.")
