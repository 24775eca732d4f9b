"""What a rule of detection may know beyond its own record, and what it hands back."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar, TypeVarTuple

from peerage.shared.domain.conflicts.evidence import Cause
from peerage.shared.domain.index import Index, Postings, Value, hash_of
from peerage.shared.domain.institutions.directory import Directory

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


@dataclass(slots=True)
class Outcome:
    """What one stage has worked out for one paper or member."""

    # For later stages to find: the keys of each value.
    postings: defaultdict[Value, set[str]] = field(default_factory=lambda: defaultdict(set))
    traits: Collection[str] = ()
    causes: Sequence[Cause] = ()
    unused: list[tuple[str, str]] = field(default_factory=list)  # a kind of value, and a value
    # The hashes of the keys that it depends on.
    looked_up: "array[int]" = field(default_factory=lambda: array("I"))


class Facts:
    """The postings of earlier stages. Every lookup is noted in the current `outcome`.

    So an outcome has to be worked out again only if its own record changes, or a key that it
    looked up. A rule must learn of other records in no other way.
    """

    def __init__(self, index: Index, directory: Directory) -> None:
        self._index, self.directory = index, directory
        self.outcome = Outcome()
        self._results: dict[Hashable, tuple[Any, array[int], Sequence[tuple[str, str]]]] = {}

    def find(self, key: str) -> Mapping[Value, int]:
        """Returns the values under a key, in no order. A changed count is no change of the key."""
        self.outcome.looked_up.append(hash_of(key))
        return self._index.find(key)

    def post(self, key: str, value: Value) -> None:
        self.outcome.postings[value].add(key)

    def post_all(self, postings: Postings) -> None:
        for value, keys in postings.items():
            self.outcome.postings[value].update(keys)

    def set_aside(self, kind: str, value: str) -> None:
        """Notes a value that tells nothing, such as a free mail host, for the chair to see."""
        self.outcome.unused.append((kind, value))

    def shared(
        self, search: Callable[["Facts", *Arguments], Result], *arguments: *Arguments
    ) -> Result:
        """Calls a search that many records repeat only once, and notes its lookups for each."""
        looked_up, unused = self.outcome.looked_up, self.outcome.unused
        if known := self._results.get(call := (search, *arguments)):
            looked_up += known[1]
            unused += known[2]
        else:
            lookups_before, unused_before = len(looked_up), len(unused)
            found = search(self, *arguments)
            known = found, looked_up[lookups_before:], tuple(unused[unused_before:])
            self._results[call] = known
        result: Result = known[0]
        return result
