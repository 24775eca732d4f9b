"""TPMS's language model (its equations 1 to 3), as a likelihood ratio per word.

Equation 2 sums log f(w | archive) over a paper's words. That ranks reviewers for one paper, but
mostly measures how long and how unusual the paper is. Dividing by the corpus model and by the
length keeps each paper's ranking, and makes papers comparable:

    log f(w | r) / p(w)  =  log(1 + count(w, r) / (μ p(w)))  +  log(μ / (N_r + μ))

The first term is 0 for a word that the reviewer never used, so all scores are one sparse product.
"""

import numpy as np

from peerage.services.scoring.words import Counts
from peerage.shared.matrix import Floats, row_blocks


def likelihood_ratio(papers: Counts, archives: Counts, corpus: Floats, smoothing: float) -> Floats:
    """(papers, reviewers), from word counts of shape (papers, V), (reviewers, V) and (V,)."""
    probability = corpus / max(corpus.sum(), 1)
    evidence = archives.T.tocsr()  # (V, reviewers)
    prior_counts = np.repeat(smoothing * probability, np.diff(evidence.indptr))
    evidence.data = np.log1p(evidence.data / prior_counts).astype(np.float32)
    dilution = -np.log1p(archives.sum(axis=1) / smoothing)
    lengths = np.maximum(papers.sum(axis=1), 1)

    scores = np.empty((papers.shape[0], archives.shape[0]), np.float32)
    for rows in row_blocks(scores.shape):
        scores[rows] = (papers[rows] @ evidence).toarray() / lengths[rows, None] + dilution
    return scores
