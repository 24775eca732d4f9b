"""An index from keys to sets of values, which can be stored and loaded a bucket at a time."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any
from zlib import crc32

Value = tuple[str, ...]
Posting = tuple[str, Value]  # a key, and a value to find under it
Bucket = list[Any]  # as JSON: a key, a value and its count, for each posting

_BUCKETS = 2**16  # At 5,000 papers, a bucket then has a handful of keys.

_NOTHING: Mapping[Value, int] = {}


def hash_of(key: str) -> int:
    """Returns a 32-bit hash that is the same in every process. Stored indexes depend on it."""
    return crc32(key.encode())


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
        self._changed: set[int] = set()

    @classmethod
    def of(cls, postings: Iterable[Posting]) -> "Index":
        index = cls()
        index.replace((), postings)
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

    def replace(self, old: Iterable[Posting], new: Iterable[Posting]) -> set[int]:
        """Swaps postings. Returns the hashes of the keys that gained or lost a value."""
        steps = Counter(new)
        steps.subtract(old)
        hashes = {key: hash_of(key) for (key, _), step in steps.items() if step}
        self.preload(hashes.values())
        self._changed.update(each % _BUCKETS for each in hashes.values())
        changed = set()
        for (key, value), step in steps.items():
            if step:
                counts = self._values.setdefault(key, {})
                before = counts.pop(value, 0)
                if after := before + step:
                    counts[value] = after
                if not (before and after):
                    changed.add(hashes[key])
        return changed

    def changed_buckets(self) -> Iterator[tuple[int, Bucket]]:
        """Yields the number and the content of each bucket that has to be stored again."""
        buckets: dict[int, Bucket] = {number: [] for number in self._changed}
        for key, counts in self._values.items():
            if (bucket := buckets.get(hash_of(key) % _BUCKETS)) is not None:
                bucket += [(key, value, count) for value, count in counts.items()]
        yield from buckets.items()

    def _add(self, stored: Iterable[tuple[int, Bucket]]) -> None:
        for number, bucket in stored:
            for key, value, count in bucket if number not in self._loaded else ():
                self._values.setdefault(key, {})[tuple(value)] = count
