"""TPMS's language model (its equations 1 to 3), as a likelihood ratio per word.

Equation 2 sums log f(w | archive) over a paper's words. That ranks reviewers for one paper, but
mostly measures how long and how unusual the paper is. Dividing by the corpus model and by the
length keeps each paper's ranking, and makes papers comparable:

    log f(w | r) / p(w)  =  log(1 + count(w, r) / (μ p(w)))  +  log(μ / (N_r + μ))

The first term is 0 for a word that the reviewer never used, so all scores are one sparse product.
"""

import numpy as np

from peerage.services.scoring.models.study import Archives, Background, Papers, Study, with_gaps
from peerage.shared.api.settings.scoring import LmForm
from peerage.shared.domain.texts.words import Counts
from peerage.shared.numerics.arrays import Floats, on_all_cores

_REVIEWERS_PER_BLOCK = 64  # or more, if the papers have few words
_CELLS_PER_BLOCK = 2**19
_TINY_SMOOTHING = 1e-200


def score(study: Study) -> Floats:
    return compare(*study.sides)


def compare(
    papers: Papers, archives: Archives, background: Background, form: LmForm | None = None
) -> Floats:
    """Returns the scores in the given form, or by default in the form that the settings name."""
    settings = background.settings
    probability = background.totals / max(background.totals.sum(), 1)
    ratio = likelihood_ratio(papers.counts, archives.counts, probability, settings.smoothing)
    scores = _in_form(form or settings.lm_form, ratio, papers.counts, probability)
    return with_gaps(scores, papers, archives)


def likelihood_ratio(
    papers: Counts, archives: Counts, probability: Floats, smoothing: float
) -> Floats:
    """Returns (papers, reviewers), from word counts (papers, V) and (reviewers, V), and p(w)."""
    used = np.unique(papers.indices)
    frequencies, probability = _frequencies(papers[:, used]), probability[used]
    scores = np.empty((papers.shape[0], archives.shape[0]), np.float32)

    def fill(block: slice) -> None:
        counts = archives[block]
        dilution = -_log1p_over(counts.sum(axis=1), smoothing)
        evidence = counts[:, used]
        evidence.data = word_evidence(evidence.data, probability[evidence.indices], smoothing)
        # Sparse by dense is several times faster than sparse by sparse, and the block is small.
        scores[:, block] = frequencies @ evidence.T.toarray(order="C") + dilution

    step = max(_REVIEWERS_PER_BLOCK, _CELLS_PER_BLOCK // max(len(used), 1))
    on_all_cores(fill, [slice(at, at + step) for at in range(0, archives.shape[0], step)])
    return scores


def word_evidence(counts: Floats, probability: Floats, smoothing: float) -> Floats:
    """Returns log(1 + count(w, r) / (μ p(w))): what a word in an archive adds to the ratio."""
    return _log1p_over(counts / probability, smoothing)


def _log1p_over(values: Floats, smoothing: float) -> Floats:
    """Returns log(1 + values / μ), also where μ is so small that the quotient would overflow."""
    if smoothing > _TINY_SMOOTHING:
        return np.asarray(np.log1p(np.divide(values, smoothing, dtype=np.float64)), np.float32)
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
