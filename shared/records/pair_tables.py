"""Records about a paper and a reviewer, such as bids, in columns: incoming ones and stored ones."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from peerage.shared.errors import Place
from peerage.shared.numerics.arrays import Bools, Ints
from peerage.shared.numerics.columns import Column
from peerage.shared.records.kinds import Entry, Key

Fields = dict[str, Any]


@dataclass(frozen=True, eq=False)
class _Pairs:
    papers: Column[str]
    reviewers: Column[str]
    others: Column[Fields]  # the other fields. Rows share these, so none is changed in place.

    def __len__(self) -> int:
        return len(self.papers)

    def __iter__(self) -> Iterator[Key]:
        return zip(self.papers, self.reviewers, strict=True)

    def take(self, rows: Ints | Bools) -> Self:
        chosen = np.flatnonzero(rows) if rows.dtype == bool else rows
        return type(self)(*(getattr(self, each.name).take(chosen) for each in fields(self)))

    def rows_of(self, other: "_Pairs") -> Ints:
        """Returns the row that each pair of another table has in this one, or -1."""
        papers = other.papers.positions_in(self.papers.distinct)
        reviewers = other.reviewers.positions_in(self.reviewers.distinct)
        if not len(self):
            return papers
        order, in_order = self._sorted_numbers
        numbers = papers * len(self.reviewers.distinct) + reviewers
        at = np.searchsorted(in_order, numbers).clip(max=len(self) - 1)
        return np.where((papers >= 0) & (reviewers >= 0) & (in_order[at] == numbers), order[at], -1)

    def repeated_rows(self) -> Ints:
        """Returns the rows whose pair is in another row too."""
        order, in_order = self._sorted_numbers
        again = np.flatnonzero(in_order[1:] == in_order[:-1])
        return np.union1d(order[again], order[again + 1])

    def sorted(self) -> Self:
        papers, reviewers = (
            ids.positions_in(sorted(ids.distinct)) for ids in (self.papers, self.reviewers)
        )
        return self.take(np.argsort(papers * len(self.reviewers.distinct) + reviewers))

    @cached_property
    def _sorted_numbers(self) -> tuple[Ints, Ints]:
        """Numbers each pair. Returns the rows in the order of those numbers, and the numbers."""
        numbers = self.papers.codes * np.int64(len(self.reviewers.distinct)) + self.reviewers.codes
        order = np.argsort(numbers)
        return order, numbers[order]

    @cached_property
    def _codes(self) -> list[dict[str, int]]:
        ids = self.papers.distinct, self.reviewers.distinct
        return [{name: code for code, name in enumerate(own)} for own in ids]

    def _row_of(self, key: Key) -> int:
        (papers, reviewers), (order, in_order) = self._codes, self._sorted_numbers
        number = papers[key[0]] * len(reviewers) + reviewers[key[1]]
        if (at := in_order.searchsorted(number)) == len(order) or in_order[at] != number:
            raise KeyError(key)
        return int(order[at])


@dataclass(frozen=True, eq=False)
class PairRows(_Pairs, Mapping[Key, Fields]):
    """Rows of a table in the database."""

    @classmethod
    def of(cls, keys: Collection[Key]) -> Self:
        """Returns rows that have nothing but their paper and their reviewer."""
        papers, reviewers = (Column.of(key[at] for key in keys) for at in (0, 1))
        return cls(papers, reviewers, Column([{}], np.zeros(len(keys), np.int32)))

    def __getitem__(self, key: Key) -> Fields:
        return {"paper": key[0], "reviewer": key[1], **self.others[self._row_of(key)]}


@dataclass(frozen=True, eq=False)
class PairEntries(_Pairs, Mapping[Key, Entry]):
    """Validated incoming records, in the order in which they came."""

    files: Column[str | None]
    numbers: Ints  # of the rows in the files, or 0

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> Self:
        places: list[Place] = []
        papers, reviewers, others = [], [], []
        for place, values in entries:
            places.append(place)
            papers.append(values.pop("paper"))
            reviewers.append(values.pop("reviewer"))
            others.append(values)
        texts = Column.of(map(repr, others))
        return cls(
            Column.of(papers),
            Column.of(reviewers),
            Column([others[row] for row in texts.first_rows().tolist()], texts.codes),
            Column.of(place.file for place in places),
            np.array([place.row or 0 for place in places], np.int64),
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        first, *rest = [part for part in parts if part] or [cls.of(())]
        for part in rest:
            first = cls(
                (first.papers + part.papers).map(str),
                (first.reviewers + part.reviewers).map(str),
                first.others + part.others,
                first.files + part.files,
                np.concatenate([first.numbers, part.numbers]),
            )
        return first

    def __getitem__(self, key: Key) -> Entry:
        row = self._row_of(key)
        return Entry(self.place(row), self.others[row])

    def place(self, row: int) -> Place:
        return Place(self.files[row], int(self.numbers[row]) or None)
