"""What a rule of detection may know beyond its own record, and what it hands back."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar, TypeVarTuple

from peerage.shared.domain.conflicts.evidence import Cause
from peerage.shared.domain.index import Index, Posting, Value
from peerage.shared.domain.institutions.directory import Directory

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


@dataclass(slots=True)
class Outcome:
    """What one stage has worked out for one paper or member."""

    postings: set[Posting] = field(default_factory=set)  # for later stages to find
    traits: set[str] = field(default_factory=set)
    causes: list[Cause] = field(default_factory=list)
    unused: set[tuple[str, str]] = field(default_factory=set)  # each a kind of value, and a value
    looked_up: set[str] = field(default_factory=set)  # the keys that it depends on


class Facts:
    """The postings of earlier stages. Every lookup is noted in the current `outcome`.

    So an outcome has to be worked out again only if its own record changes, or a key that it
    looked up. A rule must learn of other records in no other way.
    """

    def __init__(self, index: Index, directory: Directory) -> None:
        self._index, self.directory = index, directory
        self.outcome = Outcome()
        self._results: dict[Hashable, tuple[Any, set[str], set[tuple[str, str]]]] = {}

    def find(self, key: str) -> Mapping[Value, int]:
        """Returns the values under a key, in no order. A changed count is no change of the key."""
        self.outcome.looked_up.add(key)
        return self._index.find(key)

    def post(self, key: str, value: Value) -> None:
        self.outcome.postings.add((key, value))

    def set_aside(self, kind: str, value: str) -> None:
        """Notes a value that tells nothing, such as a free mail host, for the chair to see."""
        self.outcome.unused.add((kind, value))

    def shared(
        self, search: Callable[["Facts", *Arguments], Result], *arguments: *Arguments
    ) -> Result:
        """Calls a search that many records repeat only once, and notes its lookups for each."""
        own = self.outcome
        if (known := self._results.get((search, arguments))) is None:
            before = own.looked_up, own.unused
            own.looked_up, own.unused = set(), set()
            known = search(self, *arguments), own.looked_up, own.unused
            self._results[search, arguments] = known
            own.looked_up, own.unused = before
        own.looked_up |= known[1]
        own.unused |= known[2]
        result: Result = known[0]
        return result
