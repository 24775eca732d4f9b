"""Blends embeddings, which know synonyms, with the language model, which knows rare terms."""

from peerage.services.scoring.models import scaling
from peerage.services.scoring.models.initial import embedding, lm
from peerage.services.scoring.models.study import Archives, Background, Papers, Study
from peerage.shared.numerics.arrays import Floats

NEEDS_ENCODER = True


def score(study: Study) -> Floats:
    return compare(*study.sides)


def compare(papers: Papers, archives: Archives, background: Background) -> Floats:
    def weighted(name: str, scores: Floats, weight: float) -> Floats:
        """Standardises a model's scores over all pairs, and weights them, in place."""
        scores -= background.figure(f"mean of {name}", lambda: scaling.mean(scores))
        variance = background.figure(f"variance of {name}", lambda: scaling.mean(scores, power=2))
        scores *= weight / (variance**0.5 or 1)
        return scores

    # The encoder reads only the title and the abstract, so with full text the words weigh more.
    share = 0.35 if background.full_text else 0.2
    words = weighted("words", lm.compare(papers, archives, background, "ratio"), share)
    scores = weighted("meaning", embedding.compare(papers, archives, background), 1 - share)
    scores += words
    return scores
