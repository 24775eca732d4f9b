"""Cursors for paging through lists.

A cursor holds the sort key of a page's last item, so changes to earlier items never shift the next
page.
"""

import base64
import json
from collections.abc import Callable, Sequence
from typing import Any

from peerage.shared.errors import BadInputError


def encode(values: Sequence[object]) -> str:
    """Returns the cursor that stands for a sort key."""
    return base64.urlsafe_b64encode(json.dumps(values).encode()).decode().rstrip("=")


def decode(cursor: str, checks: Sequence[Callable[[object], bool]]) -> tuple[Any, ...]:
    """Returns the sort key in a cursor. `checks` has one predicate for each value of the key."""
    try:
        values = tuple(json.loads(base64.urlsafe_b64decode(cursor + "==")))
        if all(fits(value) for value, fits in zip(values, checks, strict=True)):
            return values
    except (ValueError, TypeError, RecursionError):
        pass
    raise BadInputError("The cursor is not valid for this list. Pass a reply's `next_cursor`.")


def is_number(value: object) -> bool:
    return isinstance(value, int | float)


def is_text(value: object) -> bool:
    return isinstance(value, str)
