"""Blends embeddings, which know synonyms, with the language model, which knows rare terms."""

from peerage.services.scoring.models.initial import embedding, lm
from peerage.services.scoring.models.scaling import standardise
from peerage.services.scoring.models.study import Study
from peerage.shared.numerics.arrays import Floats

NEEDS_ENCODER = True


def score(study: Study) -> Floats:
    # The encoder reads only the title and the abstract, so with full text the words weigh more.
    share = 0.35 if study.full_text else 0.2
    words = standardise(lm.score(study, "ratio"))
    words *= share
    scores = standardise(embedding.score(study))
    scores *= 1 - share
    scores += words
    return scores
