"""Whose data a piece of code is working on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scope:
    """A conference, with the organisation that it is known to belong to."""

    organisation: str
    conference: str
