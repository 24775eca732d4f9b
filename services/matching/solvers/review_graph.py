"""The graph of who reviews whom, and its rings. The checker and the integrity report use it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise, product

from peerage.shared.numerics.arrays import Ints

# Reviewers, from the lowest number. Each reviews the next, and the last reviews the first.
Ring = tuple[int, ...]


class ReviewGraph:
    """A link leads from a reviewer to each author of a paper that they are paired with."""

    def __init__(self, authors: Ints, pairs: Ints, width: int, given: Ints | None = None) -> None:
        """`given` has further links that come from no pair: (links, 2)."""
        self._width = width
        authors_of = defaultdict(list)
        for pair in authors.tolist():
            authors_of[pair // width].append(pair % width)
        self._by: dict[tuple[int, int], list[int | None]] = defaultdict(list)
        for pair in pairs.tolist():
            for author in authors_of.get(pair // width, ()):
                self._by[pair % width, author].append(pair)
        for reviewer, author in [] if given is None else given.tolist():
            self._by[reviewer, author].append(None)
        self._next: dict[int, set[int]] = defaultdict(set)
        self._before: dict[int, set[int]] = defaultdict(set)
        for reviewer, author in self._by:
            if reviewer != author:
                self._next[reviewer].add(author)
                self._before[author].add(reviewer)

    def rings(self, longest: int) -> Iterator[Ring]:
        """Yields every ring of two to `longest` reviewers, the shorter ones first."""
        starts = sorted(self._next.keys() & self._before.keys())
        for length, start in product(range(2, longest + 1), starts):
            lasts = {reviewer for reviewer in self._before[start] if reviewer > start}
            paths: list[Ring] = [(start,)] if lasts else []
            for _ in range(length - 2):
                paths = [
                    (*path, following)
                    for path in paths
                    for following in self._next[path[-1]]
                    if following > start and following not in path
                ]
            for path in paths:
                if closing := self._next[path[-1]] & lasts:
                    yield from ((*path, last) for last in sorted(closing) if last not in path)

    def paths(self, longest: int) -> Iterator[Ring]:
        """Yields every path through two to `longest` reviewers."""
        for start in sorted(self._next):
            paths: list[Ring] = [(start,)]
            for _ in range(longest - 1):
                paths = [(*p, to) for p in paths for to in self._next.get(p[-1], ()) if to not in p]
                yield from paths

    def has_link(self, reviewer: int, author: int) -> bool:
        return (reviewer, author) in self._by

    def rings_by_chance(self, length: int) -> float:
        """Returns about how many rings of this length a random graph with these degrees has."""
        onward = sum(len(own) * len(self._next.get(r, ())) for r, own in self._before.items())
        return float((onward / max(len(self._by), 1)) ** length / length)

    def links(self, ring: Ring) -> list[list[int | None]]:
        """Returns for each reviewer of a ring the pairs by which they review the next."""
        return [self._by[link] for link in pairwise((*ring, ring[0]))]

    def pairs(self, ring: Ring) -> Iterator[tuple[int, ...]]:
        """Yields each sorted set of pairs that makes up a ring and passes no paper twice."""
        for links in product(*self.links(ring)):
            pairs = sorted(pair for pair in links if pair is not None)
            if pairs and len({pair // self._width for pair in pairs}) == len(pairs):
                yield tuple(pairs)
