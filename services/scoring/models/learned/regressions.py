"""The regressions. f(P) and g(A) are the tf-idf vectors of a paper and of an archive."""

import numpy as np
from scipy import sparse

from peerage.services.scoring.models.initial import tfidf
from peerage.services.scoring.models.learned.ridge import Individual, Ridge, Shared
from peerage.services.scoring.models.study import Ratings, Study

_VARIANCES = (0.01, 0.1, 0.3, 1, 3, 10, 30)


def separate(study: Study, ratings: Ratings) -> Ridge:
    """Equation 4: θ_r · f(P)."""
    own = Individual("papers", tfidf.weighted(study.counts)[study.papers], ratings)
    return Ridge(study.shape, [("individual", own)], {"individual": _VARIANCES})


def shared(study: Study, ratings: Ratings) -> Ridge:
    """Equation 5, corrected: b_r + (θ + θ_r) · f(P) + (ω + ω_p) · g(A).

    The paper prints θ_p and ω_r, with which every reviewer would rank the papers alike. A shared
    weight is never held back more than an individual one, as its variance is the sum of both.
    """
    documents = tfidf.weighted(study.counts)
    papers, archives = documents[study.papers], tfidf.unit_rows(study.archives @ documents)
    on_papers = Shared("papers", papers, ratings)
    on_archives = Shared("reviewers", archives, ratings)
    terms: list[tuple[str, Shared | Individual]] = [
        ("bias", _bias(study, ratings)),
        ("by_reviewer", Individual("papers", papers, ratings)),
        ("by_paper", Individual("reviewers", archives, ratings)),
        *((name, on_papers) for name in ("by_reviewer", "shared")),
        *((name, on_archives) for name in ("by_paper", "shared")),
    ]
    names = ("by_reviewer", "by_paper", "shared", "bias")
    return Ridge(study.shape, terms, dict.fromkeys(names, _VARIANCES))


def supervised(study: Study, ratings: Ratings) -> Ridge:
    """What the initial score gets wrong: b_r + θ_r · embedding(P)."""
    papers = study.vectors[study.papers] * study.has_text[:, None]
    terms: list[tuple[str, Shared | Individual]] = [
        ("bias", _bias(study, ratings)),
        ("by_reviewer", Individual("papers", papers, ratings)),
    ]
    return Ridge(study.shape, terms, dict.fromkeys(("by_reviewer", "bias"), _VARIANCES))


def _bias(study: Study, ratings: Ratings) -> Shared:
    return Shared("reviewers", sparse.eye_array(study.shape[1], dtype=np.float32).tocsr(), ratings)
