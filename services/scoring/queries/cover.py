"""How much of the committee is at home in each group of papers."""

import numpy as np

from peerage.services.scoring.queries.lookup import source
from peerage.shared.api.expertise import Cover, CoverQuery
from peerage.shared.domain.scope import Scope
from peerage.shared.records.participants import participants_of
from peerage.shared.records.versions import cached_until_changed
from peerage.shared.runtime.rpc import QueryContext
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx
from peerage.shared.storage.score_matrix import ScoreMatrix

_BEST_PAPERS = 3
_PAPERS_AT_ONCE = 256


def cover(context: QueryContext, question: CoverQuery) -> Cover:
    """Shares each reviewer out among the groups that hold their three best papers."""
    groups = tuple(map(tuple, question.groups))
    return _cover(context.tx, context.scope, context.blobs, source(context, None)[0], groups)


@cached_until_changed("reviewers")
def _cover(
    tx: Tx, scope: Scope, blobs: Blobs, scores: str, topics: tuple[tuple[str, ...], ...]
) -> Cover:
    committee = participants_of(tx, scope).committee.values()
    reviewers = [m.id for m in committee if m.role == "reviewer" and m.limit != 0]
    papers = [paper for group in topics for paper in group]
    group_of = np.repeat(np.arange(len(topics)), [len(own) for own in topics])
    best = np.full((_BEST_PAPERS, len(reviewers)), -np.inf)
    groups = np.zeros(best.shape, int)
    columns = np.arange(len(reviewers))
    with ScoreMatrix.open(blobs, scores) as matrix:
        read = matrix.aligned(papers, reviewers)
        for start in range(0, len(papers), _PAPERS_AT_ONCE):
            block = read(slice(start, start + _PAPERS_AT_ONCE))
            block = np.where(block > 0, block, -np.inf)
            for _ in range(_BEST_PAPERS):
                top, worst = block.argmax(axis=0), best.argmin(axis=0)
                better = columns[block[top, columns] > best[worst, columns]]
                best[worst[better], better] = block[top[better], better]
                groups[worst[better], better] = group_of[start + top[better]]
                block[top, columns] = -np.inf
    counted = np.isfinite(best)
    shares = counted / counted.sum(axis=0).clip(1)
    return Cover(reviewers=np.bincount(groups.ravel(), shares.ravel(), len(topics)).tolist())
