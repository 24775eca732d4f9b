"""A column of a long table, kept as its distinct values and a code for each row."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, Generic, TypeVar

import numpy as np

from peerage.shared.numerics.arrays import Bools, Ints

Value = TypeVar("Value")
Mapped = TypeVar("Mapped", bound=Hashable)


@dataclass(frozen=True)
class Column(Generic[Value]):
    """Row i has the value `distinct[codes[i]]`, so work on a value is done only once."""

    distinct: list[Value]
    codes: Ints

    @staticmethod
    def of(values: Iterable[Mapped]) -> "Column[Mapped]":
        builder = ColumnBuilder[Mapped]()
        builder.extend(values)
        return builder.column()

    def __len__(self) -> int:
        return len(self.codes)

    def __iter__(self) -> Iterator[Value]:
        distinct = np.fromiter(self.distinct, object, len(self.distinct))
        values: list[Value] = distinct[self.codes].tolist()
        return iter(values)

    def __getitem__(self, row: int) -> Value:
        value: Value = self.distinct[self.codes[row]]
        return value

    def __add__(self, other: "Column[Value]") -> "Column[Value]":
        """Returns both columns' rows. A value that is in both has two codes, until `map`."""
        codes = np.concatenate([self.codes, other.codes + len(self.distinct)])
        return Column([*self.distinct, *other.distinct], codes)

    def take(self, rows: Ints | Bools) -> "Column[Value]":
        """Returns some rows, with only the values that they have."""
        codes = self.codes[rows]
        is_used = np.zeros(len(self.distinct), bool)
        is_used[codes] = True
        used = [self.distinct[code] for code in np.flatnonzero(is_used).tolist()]
        return Column(used, (np.cumsum(is_used, dtype=np.int32) - 1)[codes])

    def with_rows(self, values: Mapping[int, Value]) -> "Column[Value]":
        """Returns the column with other values in some rows."""
        codes = self.codes.copy()
        codes[list(values)] = len(self.distinct) + np.arange(len(values))
        return Column([*self.distinct, *values.values()], codes)

    def map(self, change: Callable[[Value], Mapped]) -> "Column[Mapped]":
        """Changes each distinct value. Values that come out equal share a code."""
        changed = Column.of(map(change, self.distinct))
        return Column(changed.distinct, changed.codes[self.codes])

    def where(self, holds: Callable[[Value], Any]) -> Bools:
        """Returns, for each row, whether a condition holds of its value."""
        return np.fromiter(map(bool, map(holds, self.distinct)), bool)[self.codes]

    def positions_in(self, values: Sequence[Value]) -> Ints:
        """Returns where each row's value stands among `values`, or -1."""
        position = dict(zip(values, count()))
        return np.array([position.get(each, -1) for each in self.distinct], np.int64)[self.codes]

    def first_rows(self) -> Ints:
        """Returns the first row of each distinct value."""
        first = np.full(len(self.distinct), len(self))
        np.minimum.at(first, self.codes, np.arange(len(self)))
        return first


class ColumnBuilder(Generic[Mapped]):
    """Collects a column a block at a time, so that repeated values are never all in memory."""

    def __init__(self) -> None:
        self._code_of: defaultdict[Mapped, int] = defaultdict(count().__next__)
        self._blocks = [np.zeros(0, np.int32)]

    def extend(self, values: Iterable[Mapped]) -> None:
        self._blocks.append(np.fromiter(map(self._code_of.__getitem__, values), np.int32))

    def column(self) -> Column[Mapped]:
        return Column(list(self._code_of), np.concatenate(self._blocks))
