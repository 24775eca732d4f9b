"""Regresses `hybrid`'s residuals for each reviewer: b_r + θ_r · embedding(P)."""

from peerage.services.scoring.models.learned.ridge import (
    VARIANCES,
    Individual,
    NamedTerm,
    Ridge,
    reviewer_bias,
)
from peerage.services.scoring.models.learned.training import Method
from peerage.services.scoring.models.study import Ratings, Study


def learner(study: Study, ratings: Ratings) -> Ridge:
    papers = study.vectors[study.papers] * study.has_text[:, None]
    terms: list[NamedTerm] = [
        ("bias", reviewer_bias(study, ratings)),
        ("by_reviewer", Individual("papers", papers, ratings)),
    ]
    return Ridge(study.shape, terms, dict.fromkeys(("by_reviewer", "bias"), VARIANCES))


METHOD = Method(learner, initial="hybrid", corrects=True, needs_encoder=True)
