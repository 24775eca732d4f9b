"""Models that need no self-assessment. Each gives (papers, reviewers), NaN without evidence."""

from collections.abc import Callable

from peerage.services.scoring.models.initial import embedding, hybrid, lda, lm, tfidf
from peerage.services.scoring.models.study import Study
from peerage.shared.numerics.arrays import Floats

INITIAL: dict[str, Callable[[Study], Floats]] = {
    "hybrid": hybrid.score,
    "embedding": embedding.score,
    "tfidf": tfidf.score,
    "lm": lm.score,
    "lda": lda.score,
}
