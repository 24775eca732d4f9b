"""TPMS's equation 5, corrected: b_r + (θ + θ_r) · f(P) + (ω + ω_p) · g(A).

f(P) and g(A) are the tf-idf vectors of a paper and of an archive. The TPMS paper prints θ_p and
ω_r, with which every reviewer would rank the papers alike. A shared weight is never penalised more
than an individual weight, as its variance is the sum of both hyperparameters.
"""

from peerage.services.scoring.models.learned.ridge import (
    VARIANCES,
    Individual,
    NamedTerm,
    Ridge,
    Shared,
    reviewer_bias,
)
from peerage.services.scoring.models.learned.training import Method
from peerage.services.scoring.models.study import Ratings, Study
from peerage.shared.domain.texts import tfidf


def learner(study: Study, ratings: Ratings) -> Ridge:
    documents = tfidf.weighted(study.counts)
    papers = documents[study.papers]
    archives = tfidf.unit_rows(study.archives @ documents)
    on_papers = Shared("papers", papers, ratings)
    on_archives = Shared("reviewers", archives, ratings)
    terms: list[NamedTerm] = [
        ("bias", reviewer_bias(study, ratings)),
        ("by_reviewer", Individual("papers", papers, ratings)),
        ("by_paper", Individual("reviewers", archives, ratings)),
        ("by_reviewer", on_papers),
        ("shared", on_papers),
        ("by_paper", on_archives),
        ("shared", on_archives),
    ]
    names = ("by_reviewer", "by_paper", "shared", "bias")
    return Ridge(study.shape, terms, dict.fromkeys(names, VARIANCES))


METHOD = Method(learner, initial="lm")
