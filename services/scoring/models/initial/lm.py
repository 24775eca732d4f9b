"""TPMS's language model (its equations 1 to 3), as a likelihood ratio per word.

Equation 2 sums log f(w | archive) over a paper's words. That ranks reviewers for one paper, but
mostly measures how long and how unusual the paper is. Dividing by the corpus model and by the
length keeps each paper's ranking, and makes papers comparable:

    log f(w | r) / p(w)  =  log(1 + count(w, r) / (μ p(w)))  +  log(μ / (N_r + μ))

The first term is 0 for a word that the reviewer never used, so all scores are one sparse product.
"""

import numpy as np

from peerage.services.scoring.features.words import Counts
from peerage.services.scoring.models.study import Study
from peerage.shared.api.settings import LmForm
from peerage.shared.numerics.arrays import Floats, on_all_cores

_REVIEWERS_PER_BLOCK = 64


def score(study: Study, form: LmForm | None = None) -> Floats:
    """Returns the scores in the given form, or by default in the form that the settings name."""
    papers = study.counts[study.papers]
    corpus = study.counts.sum(axis=0, dtype=np.float64)
    probability = corpus / max(corpus.sum(), 1)
    archives = study.archives @ study.counts
    scores = likelihood_ratio(papers, archives, probability, study.settings.smoothing)
    return study.with_gaps(_in_form(form or study.settings.lm_form, scores, papers, probability))


def likelihood_ratio(
    papers: Counts, archives: Counts, probability: Floats, smoothing: float
) -> Floats:
    """Returns (papers, reviewers), from word counts (papers, V) and (reviewers, V), and p(w)."""
    dilution = -_log1p_over(archives.sum(axis=1), smoothing)
    used = np.unique(papers.indices)
    frequencies = _frequencies(papers[:, used])
    evidence = archives[:, used]
    evidence.data = word_evidence(evidence.data, probability[used][evidence.indices], smoothing)

    scores = np.empty((papers.shape[0], archives.shape[0]), np.float32)

    def fill(start: int) -> None:
        block = slice(start, start + _REVIEWERS_PER_BLOCK)
        # Sparse by dense is several times faster than sparse by sparse, and the block is small.
        scores[:, block] = frequencies @ evidence[block].T.toarray(order="C") + dilution[block]

    on_all_cores(fill, range(0, archives.shape[0], _REVIEWERS_PER_BLOCK))
    return scores


def word_evidence(counts: Floats, probability: Floats, smoothing: float) -> Floats:
    """Returns log(1 + count(w, r) / (μ p(w))): what a word in an archive adds to the ratio."""
    return _log1p_over(counts / probability, smoothing)


def _log1p_over(values: Floats, smoothing: float) -> Floats:
    """Returns log(1 + values / μ), also where μ is so small that the quotient would overflow."""
    with np.errstate(divide="ignore"):  # The logarithm of 0 is -inf, which gives 0 below.
        logarithms = np.log(values, dtype=np.float64)
    return np.asarray(np.logaddexp(0, logarithms - np.log(smoothing)), np.float32)


def _in_form(form: LmForm, ratio: Floats, papers: Counts, probability: Floats) -> Floats:
    """Converts the likelihood ratio to one of TPMS's own forms of the score.

    The forms differ from the ratio only by terms and factors that depend on the paper alone.
    """
    if form == "ratio":
        return ratio
    frequencies = _frequencies(papers)
    scores = ratio + (frequencies @ np.log(probability))[:, None]  # equation 2 over the length
    if form == "raw":
        scores *= papers.sum(axis=1)[:, None]
    elif form == "kl":  # minus the divergence of the archive's model from the paper's words
        frequencies.data *= np.log(frequencies.data)
        scores -= frequencies.sum(axis=1)[:, None]
    return np.asarray(scores)


def _frequencies(counts: Counts) -> Counts:
    frequencies = counts.copy()
    frequencies.data /= np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
    return frequencies
