"""The mean of a reviewer's three highest cosines between embeddings.

The highest alone ranks worse, and one planted publication would be enough to game it.
"""

from peerage.services.scoring.models.initial.closest import mean_of_closest
from peerage.services.scoring.models.study import Study
from peerage.shared.numerics.arrays import Floats

NEEDS_ENCODER = True


def score(study: Study) -> Floats:
    papers = study.vectors[study.papers].T
    return mean_of_closest(study, lambda documents: study.vectors[documents] @ papers, 3)
