"""Scores by the mean of the five highest cosines between tf-idf vectors of words and bigrams."""

from scipy import sparse

from peerage.services.scoring.models.initial.closest import mean_of_closest
from peerage.services.scoring.models.study import Study
from peerage.shared.domain.texts.tfidf import weighted
from peerage.shared.numerics.arrays import Floats

NEEDS_PAIRS = True


def score(study: Study) -> Floats:
    vectors = weighted(sparse.hstack([study.counts, study.load_pairs()], format="csr"))
    papers = vectors[study.papers].T.tocsr()
    return mean_of_closest(study, lambda documents: (vectors[documents] @ papers).toarray(), 5)
