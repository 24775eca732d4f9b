"""A stored value as the text of a form's field, and the fingerprint of that text."""

import hashlib
from typing import Any


def as_text(value: Any) -> str:
    """Returns a stored value as a form shows it."""
    if isinstance(value, list):
        return "; ".join(value)
    if isinstance(value, dict):
        return "; ".join(f"{name}: {as_text(each)}" for name, each in sorted(value.items()))
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else str(value)


def fingerprint(value: Any) -> str:
    """Identifies a value, whatever a browser does to its line breaks."""
    return hashlib.sha256(" ".join(as_text(value).split()).encode()).hexdigest()[:16]
