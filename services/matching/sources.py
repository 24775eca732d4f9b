"""The sources of a pair's score, lined up with the papers and reviewers that are being matched."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from peerage.services.matching.blend import BIDS, SUBJECTS, Source
from peerage.services.matching.inputs import Inputs
from peerage.shared import scales
from peerage.shared.blobs import Blobs
from peerage.shared.errors import BadInputError
from peerage.shared.ids import positions
from peerage.shared.matrix import Floats, ScoreMatrix


@contextmanager
def open_sources(
    inputs: Inputs, reviewers: Sequence[Any], blobs: Blobs
) -> Iterator[dict[str, Source]]:
    paper_ids, reviewer_ids = [p.id for p in inputs.papers], [r.id for r in reviewers]
    with ExitStack() as stack:
        sources: dict[str, Source] = {
            name: stack.enter_context(ScoreMatrix.open(blobs, blob)).aligned(
                paper_ids, reviewer_ids
            )
            for name, blob in inputs.matrices.items()
        }
        areas = [p.subjects for p in inputs.papers], [r.subjects for r in reviewers]
        if all(map(any, areas)):
            from peerage.services.matching.subjects import Relevance

            sources[SUBJECTS] = Relevance(*areas).rows
        if inputs.bids:
            sources[BIDS] = _bids(inputs, paper_ids, reviewer_ids)
        if not sources:
            raise BadInputError(
                "Matching needs scores, subject areas on both sides, or bids. To compute scores, "
                "it needs papers with text and reviewers with archives."
            )
        yield sources


def _bids(inputs: Inputs, papers: list[str], reviewers: list[str]) -> Source:
    row_of, column_of = positions(papers), positions(reviewers)
    placed = sorted(
        (row_of[paper], column_of[reviewer], scales.BIDS.weight(bid))
        for (paper, reviewer), bid in inputs.bids.items()
        if reviewer in column_of
    )
    table = np.array(placed).reshape(-1, 3)
    rows, columns, values = table[:, 0].astype(int), table[:, 1].astype(int), table[:, 2]

    def source(block: slice) -> Floats:
        shape = block.stop - block.start, len(reviewers)
        scores = np.full(shape, scales.BIDS.weight(scales.NO_BID), np.float32)
        inside = slice(*np.searchsorted(rows, [block.start, block.stop]))
        scores[rows[inside] - block.start, columns[inside]] = values[inside]
        return scores

    return source
