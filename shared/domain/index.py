"""An index from keys to sets of values, which can be stored and loaded a bucket at a time."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Set
from typing import Any
from zlib import crc32

Value = tuple[str, ...]
Posting = tuple[str, Value]  # a key, and a value to find under it
Postings = Mapping[Value, Set[str]]  # the keys of each value
Bucket = list[Any]  # as JSON: keys, each with its values and their counts

_BUCKETS = 2**14  # At 5,000 papers, a bucket then has about twenty keys.

_NOTHING: Mapping[Value, int] = {}


def hash_of(key: str) -> int:
    """Returns a 32-bit hash that is the same in every process. Stored indexes depend on it."""
    return crc32(key.encode())


def grouped(postings: Iterable[Posting]) -> Postings:
    keys = defaultdict(set)
    for key, value in postings:
        keys[value].add(key)
    return keys


class Index:
    """Counts how often each value is posted under a key, so that postings can be taken back.

    `load` returns the stored ones among some buckets, or with None all. Without it the index
    starts empty.
    """

    def __init__(
        self, load: Callable[[Collection[int] | None], Iterable[tuple[int, Bucket]]] | None = None
    ) -> None:
        self._load = load  # None once there is nothing more to load
        self._values: dict[str, dict[Value, int]] = {}
        self._loaded: set[int] = set()
        self._changed: set[str] = set()  # the keys that have to be stored again

    @classmethod
    def of(cls, postings: Iterable[Posting]) -> "Index":
        index = cls()
        index.replace([({}, grouped(postings))])
        return index

    def find(self, key: str) -> Mapping[Value, int]:
        """Returns the values under a key, each with its count."""
        if self._load:
            self.preload([hash_of(key)])
        return self._values.get(key, _NOTHING)

    def preload(self, hashes: Iterable[int]) -> None:
        """Loads the buckets of many keys in one go, which is quicker than one at a time."""
        if self._load and (wanted := {each % _BUCKETS for each in hashes} - self._loaded):
            self._add(self._load(wanted))
            self._loaded |= wanted

    def load_all(self) -> None:
        if self._load:
            self._add(self._load(None))
            self._load = None

    def replace(self, swaps: Iterable[tuple[Postings, Postings]]) -> set[str]:
        """Swaps old postings for new ones. Returns the keys that gained or lost a value."""
        gone: list[tuple[Value, Set[str]]] = []
        come: list[tuple[Value, Set[str]]] = []
        for old, new in swaps:
            gone += _without(old, new)
            come += _without(new, old)
        touched = set[str]().union(*(keys for _, keys in (*gone, *come)))
        self.preload(map(hash_of, touched))
        self._changed |= touched
        changed, values = set(), self._values
        for given, keys in come:  # These go first, so that a value which only moves stays.
            value = tuple(given)  # A named tuple is much slower to store.
            for key in keys:
                if (counts := values.get(key)) is None:
                    values[key] = {value: 1}
                elif value in counts:
                    counts[value] += 1
                    continue
                else:
                    counts[value] = 1
                changed.add(key)
        for value, keys in gone:
            for key in keys:
                if left := values[key].pop(value) - 1:
                    values[key][value] = left
                else:
                    changed.add(key)
        return changed

    def changed_buckets(self) -> Iterator[tuple[int, Bucket]]:
        """Yields the number and the content of each bucket that has to be stored again."""
        keys_in, changed = defaultdict(list), self._changed
        for key in self._values:
            keys_in[hash_of(key) % _BUCKETS].append(key)
        for number, keys in sorted(keys_in.items()):
            if not changed.isdisjoint(keys):
                yield number, [(key, [*own.items()]) for key in keys if (own := self._values[key])]

    def _add(self, stored: Iterable[tuple[int, Bucket]]) -> None:
        for number, bucket in stored:
            for key, counts in bucket if number not in self._loaded else ():
                self._values[key] = {tuple(value): count for value, count in counts}


def _without(some: Postings, others: Postings) -> Iterable[tuple[Value, Set[str]]]:
    if not others:
        return some.items()
    return [(value, keys - others.get(value, set())) for value, keys in some.items()]
