"""A notice, and how each kind of notice is declared."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property, partial
from numbers import Integral, Real
from typing import Literal

# From the most severe: something waits for the chair, may need mending, or is worth knowing.
Severity = Literal["held_back", "warning", "info"]
Action = Literal[
    "import",
    "edit_papers",
    "edit_committee",
    "edit_settings",
    "settle_conflicts",
    "settle_findings",
    "score",
    "match",
    "refill",
    "swap",
    "decide",
    "override",
]
Value = str | int | float


@dataclass(frozen=True)
class Notice:
    """One thing to tell a chair, such as that one reviewer was assigned against their bid."""

    code: str
    # Every paper that it tells of. None means that they are unknown, and it could be about any.
    papers: tuple[str, ...] | None = ()
    people: tuple[str, ...] = ()  # ids of committee members
    values: Mapping[str, Value] = field(default_factory=dict)
    count: int = 1  # how many rows, seats or the like it stands for

    def may_concern(self, papers: frozenset[str]) -> bool:
        return bool(papers) and (self.papers is None or not papers.isdisjoint(self.papers))


@dataclass(frozen=True)
class Wording:
    """The templates of one kind of notice, which read "heading: item, item. Advice".

    Notices with the same heading and advice are told together, each as an item. The templates are
    `str.format` strings over a notice's values. `{count:paper}` gives "2 papers", and
    `{count:paper has|papers have}` chooses a form. An item may also use `{paper}`, `{other_paper}`,
    `{person}`, `{others}` and `{subject}`, which is "Ada Moss (r1) on paper 7" or a part of that.
    A setting's name stands in backticks, for the console to show its label.
    """

    severity: Severity
    heading: str
    item: str = "{subject}"
    advice: str = ""
    action: Action | None = None

    @cached_property
    def common_fields(self) -> list[str]:
        """The values that all notices of a group share, as the heading or the advice shows them."""
        return re.findall(r"\{(\w+)", self.heading + self.advice)


held_back = partial(Wording, "held_back")
warning = partial(Wording, "warning")
info = partial(Wording, "info")


class Code(Enum):
    """Kinds of notice, each with its Wording. Call a member to make a Notice."""

    @property
    def code(self) -> str:
        return self.name.lower()

    def __call__(
        self,
        paper: str = "",
        person: str = "",
        *,
        papers: Iterable[str] = (),
        people: Iterable[str] = (),
        count: int = 1,
        **values: object,
    ) -> Notice:
        return Notice(
            self.code,
            tuple(filter(None, (paper, *papers))),
            tuple(filter(None, (person, *people))),
            {name: _storable(value) for name, value in values.items()},
            int(count),
        )


def _storable(value: object) -> Value:
    """Converts a value, which may be one of NumPy's numbers, to what JSON can hold."""
    if isinstance(value, Integral):
        return int(value)
    return float(value) if isinstance(value, Real) else str(value)
