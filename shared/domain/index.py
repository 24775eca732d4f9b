"""An index from keys to sets of values, which can be stored and loaded a bucket at a time."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any
from zlib import crc32

Value = tuple[str, ...]
Posting = tuple[str, Value]  # a key, and a value to find under it
Bucket = list[Any]  # as JSON: a key, a value and its count, for each posting

BUCKETS = 4096

_NOTHING: Mapping[Value, int] = {}


def hash_of(key: str) -> int:
    """Returns a 32-bit hash that is the same in every process. Stored indexes depend on it."""
    return crc32(key.encode())


class Index:
    """Counts how often each value is posted under a key, so that postings can be taken back.

    `load` returns those of some buckets that are stored. Without it the index starts empty.
    """

    def __init__(self, load: Callable[[Collection[int]], Iterable[Bucket]] | None = None) -> None:
        self._load = load
        self._values: dict[str, dict[Value, int]] = {}
        self._unloaded = set(range(BUCKETS) if load else ())
        self._changed: set[int] = set()

    @classmethod
    def of(cls, postings: Iterable[Posting]) -> "Index":
        index = cls()
        index.replace((), postings)
        return index

    def find(self, key: str) -> Mapping[Value, int]:
        """Returns the values under a key, each with its count."""
        if self._unloaded:
            self.preload([hash_of(key)])
        return self._values.get(key, _NOTHING)

    def preload(self, hashes: Iterable[int]) -> None:
        """Loads the buckets of many keys in one go, which is quicker than one at a time."""
        if self._load and (wanted := self._unloaded.intersection(h % BUCKETS for h in hashes)):
            self._unloaded -= wanted
            for bucket in self._load(wanted):
                for key, value, count in bucket:
                    self._values.setdefault(key, {})[tuple(value)] = count

    def replace(self, old: Iterable[Posting], new: Iterable[Posting]) -> set[int]:
        """Swaps postings. Returns the hashes of the keys that gained or lost a value."""
        steps = Counter(new)
        steps.subtract(old)
        hashes = {key: hash_of(key) for (key, _), step in steps.items() if step}
        self.preload(hashes.values())
        self._changed.update(each % BUCKETS for each in hashes.values())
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
            if (bucket := buckets.get(hash_of(key) % BUCKETS)) is not None:
                bucket += [(key, value, count) for value, count in counts.items()]
        yield from buckets.items()
