"""A pair's score: the weighted mean of its text, subject, bid and uploaded scores.

Each of these sources is a function from a block of papers to their scores, so that only the blended
matrix is ever held in memory whole.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, reduce

import numpy as np

from peerage.shared.domain.affinity import BIDS, SUBJECTS, TEXT
from peerage.shared.errors import BadInputError, Fault, listed
from peerage.shared.numerics.arrays import Floats, Ints, on_all_cores, row_blocks

Source = Callable[[slice], Floats]  # NaN where there is no evidence
Shape = tuple[int, int]

_BLOCKS_FITTED = 32


def shares(sources: list[str], weights: Mapping[str, float]) -> dict[str, float]:
    """Returns the weights of the available sources, scaled to sum to 1."""
    if unknown := weights.keys() - {TEXT, SUBJECTS, BIDS, *sources}:
        raise BadInputError(
            f"`matching.weights` names {listed(sorted(unknown))}, but the conference's sources are "
            f"{listed(sources) or 'none'}.",
            [
                Fault(
                    field="matching.weights",
                    message="names a source that the conference does not have",
                )
            ],
        )
    if len(sources) <= 1:
        return dict.fromkeys(sources, 1.0)
    total = sum(weights.get(name, 0) for name in sources)
    if total == 0:
        raise BadInputError(
            f"`matching.weights` gives no weight to any of {listed(sources)}.",
            [Fault(field="matching.weights", message="must give some source a weight above 0")],
        )
    return {name: weights[name] / total for name in sources if weights.get(name)}


class Blend:
    """The weighted mean of the score sources, computed on demand for any papers."""

    def __init__(
        self, sources: Mapping[str, Source], weights: Mapping[str, float], shape: Shape
    ) -> None:
        self.sources = sources
        self.weights = weights
        self._shape = shape
        self._parts = _without_gaps({name: sources[name] for name in weights}, shape)
        # Keep single precision if all sources have it: at the largest sizes that saves gigabytes.
        self._precision = np.result_type(
            np.float32, *(part(slice(0, 1)) for part in self._parts.values())
        )

    def scores(self) -> Floats:
        """Returns a new array of all the scores: (papers, members)."""
        scores = np.empty(self._shape, self._precision)

        def fill(rows: slice) -> None:
            scores[rows] = self.rows(rows)

        on_all_cores(fill, row_blocks(self._shape))
        return scores

    def rows(self, rows: slice) -> Floats:
        if not self._parts:
            return np.zeros((rows.stop - rows.start, self._shape[1]), self._precision)
        return self._weighted({name: part(rows) for name, part in self._parts.items()})

    def of_papers(self, rows: Ints) -> Floats:
        """Returns a new array of the scores of the papers in `rows`: (rows, members)."""
        scores = np.empty((len(rows), self._shape[1]), self._precision)
        for at, row in enumerate(rows.tolist()):
            scores[at] = self.rows(slice(row, row + 1))[0]
        return scores

    def of_paper(self, row: int) -> tuple[Floats, dict[str, Floats]]:
        """Returns one paper's blended scores, and each source's: (members,) each."""
        values = {name: part(slice(row, row + 1))[0] for name, part in self._parts.items()}
        return self._weighted(values) if values else np.zeros(self._shape[1]), values

    def parts(self, pairs: Ints) -> list[dict[str, float]]:
        """Returns each source's unweighted score for each of these sorted pair numbers."""
        return self.at(pairs)[1]

    def at(self, pairs: Ints) -> tuple[Floats, list[dict[str, float]]]:
        """Returns the blended score and the sources' scores of each of these sorted pairs."""
        scores, table = self.table_at(pairs)
        return scores, [dict(zip(self._parts, own, strict=True)) for own in table.round(7).tolist()]

    def table_at(self, pairs: Ints) -> tuple[Floats, Floats]:
        """Returns what `at` does as arrays: (pairs,) and (pairs, sources)."""
        scores, table = np.zeros(len(pairs)), np.empty((len(pairs), len(self._parts)))

        def fill(block: tuple[slice, slice, Ints]) -> None:
            rows, inside, cells = block
            values = {name: part(rows).take(cells) for name, part in self._parts.items()}
            scores[inside] = self._weighted(values)
            table[inside] = np.column_stack(list(values.values()))

        on_all_cores(fill, pair_blocks(pairs, self._shape) if self._parts else ())
        return scores, table

    def _weighted(self, values: Mapping[str, Floats]) -> Floats:
        weighted = (own * self._precision.type(self.weights[n]) for n, own in values.items())
        return np.asarray(reduce(np.add, weighted))


def pair_blocks(pairs: Ints, shape: Shape) -> Iterator[tuple[slice, slice, Ints]]:
    """Splits sorted pair numbers into blocks of papers.

    Yields each block's rows, the slice of `pairs` that lies in the block, and the flat indexes of
    those pairs within the block.
    """
    width = shape[1]
    for block in row_blocks(shape):
        inside = slice(*np.searchsorted(pairs, [block.start * width, block.stop * width]))
        if inside.stop > inside.start:
            rows = slice(pairs[inside.start] // width, pairs[inside.stop - 1] // width + 1)
            yield rows, inside, pairs[inside] - rows.start * width


def _without_gaps(sources: Mapping[str, Source], shape: Shape) -> dict[str, Source]:
    """Fills the sources' NaNs: with 0, or for text with an estimate, as unknown is not low."""
    others = {name: _or_zero(source) for name, source in sources.items() if name != TEXT}
    if TEXT not in sources:
        return others
    return {TEXT: _with_estimates(sources[TEXT], list(others.values()), shape), **others}


def _or_zero(source: Source) -> Source:
    def filled(rows: slice) -> Floats:
        scores = source(rows)
        gaps = np.isnan(scores)
        return np.where(gaps, 0, scores) if gaps.any() else scores

    return filled


def _with_estimates(text: Source, others: list[Source], shape: Shape) -> Source:
    """Fills gaps in the text scores by regression on the other sources, or by the paper's mean."""

    @cache
    def fit() -> Floats:
        return _fit(text, others, shape)

    def filled(rows: slice) -> Floats:
        scores = text(rows)
        gaps = np.isnan(scores)
        if not gaps.any():
            return scores
        intercept, *slopes = fit()
        if others:
            estimate = intercept + sum(k * o(rows) for k, o in zip(slopes, others, strict=True))
        else:
            known = (~gaps).sum(axis=1, keepdims=True)
            sums = np.nansum(scores, axis=1, keepdims=True, dtype=np.float64)
            estimate = np.where(known, sums / np.maximum(known, 1), intercept)
        return np.where(gaps, estimate, scores).astype(scores.dtype)

    return filled


def _fit(text: Source, others: list[Source], shape: Shape) -> Floats:
    """Regresses the known text scores on the other sources. Returns the intercept and slopes."""
    blocks = list(row_blocks(shape))
    moments = np.zeros((len(others) + 2, len(others) + 2))
    for rows in blocks[:: max(1, len(blocks) // _BLOCKS_FITTED)]:
        scores = text(rows)
        known = ~np.isnan(scores)
        columns = [np.ones(known.sum()), *(other(rows)[known] for other in others), scores[known]]
        data = np.stack(columns)
        moments += data @ data.T
    # Centred, so that a source which is constant over the fitted pairs gets a slope of 0.
    means = moments[0, 1:] / max(moments[0, 0], 1)
    spread = moments[1:, 1:] / max(moments[0, 0], 1) - np.outer(means, means)
    spread[np.abs(spread) < 1e-12] = 0
    slopes = np.linalg.lstsq(spread[:-1, :-1], spread[:-1, -1], rcond=1e-9)[0]
    return np.concatenate([[means[-1] - slopes @ means[:-1]], slopes])
