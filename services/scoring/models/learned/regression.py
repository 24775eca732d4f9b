"""TPMS's equation 4, θ_r · f(P): each reviewer's own weights on a paper's tf-idf vector f(P)."""

from peerage.services.scoring.models.learned.ridge import VARIANCES, Individual, Ridge
from peerage.services.scoring.models.learned.training import Method
from peerage.services.scoring.models.study import Ratings, Study
from peerage.shared.domain.texts import tfidf


def learner(study: Study, ratings: Ratings) -> Ridge:
    own = Individual("papers", tfidf.weighted(study.counts)[study.papers], ratings)
    return Ridge(study.shape, [("individual", own)], {"individual": VARIANCES})


METHOD = Method(learner, initial="lm")
