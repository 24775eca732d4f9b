"""Scores by the three highest cosines between a paper's embedding and a reviewer's papers'.

Their mean is used. The highest cosine alone ranks worse, and one planted publication could game it.
"""

from peerage.services.scoring.models.initial.closest import mean_of_closest
from peerage.services.scoring.models.study import Study
from peerage.shared.numerics.arrays import Floats

NEEDS_ENCODER = True


def score(study: Study) -> Floats:
    papers = study.vectors[study.papers].T
    return mean_of_closest(study, lambda documents: study.vectors[documents] @ papers, 3)
