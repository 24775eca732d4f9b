"""The conference and the organisation whose data a piece of code works on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scope:
    """A conference, with the organisation that it is known to belong to."""

    organisation: str
    conference: str
