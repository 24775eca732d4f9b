"""Finds reviews that are about another paper than the one they were given for.

A review's fit with a paper is the tf-idf cosine of their texts. Its support is that fit plus its
cosine with the paper's other reviews, which know details that the abstract lacks. Its rival is the
other paper that it fits best.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from peerage.services.decisions.checks.written import WrittenReviews
from peerage.shared.domain.findings import Finding
from peerage.shared.domain.texts import tfidf
from peerage.shared.numerics.arrays import Bools, Floats, Ints
from peerage.shared.numerics.sparse_matrices import incidence

_FEWEST_PAPERS = 5
_FEWEST_STEMS = 15  # of a review
_PANEL_WEIGHT = 2  # of the other reviews in the support, beside 1 for the paper's text

# Fit and support, as multiples of the conference's medians.
_GOOD_FIT, _FAIR_FIT, _POOR_FIT = 0.6, 0.42, 0.2
_LOW_SUPPORT = 0.42

# The own paper's fit or support, over the rival's.
_FIT_RATIO = 0.5  # enough by itself
_FIT_RATIO_WITH_PANELS, _SUPPORT_RATIO = 0.85, 0.85  # enough together
_DECISIVE_SUPPORT_RATIO = 0.5  # enough even if the rival fits only fairly
_STRONG_FIT_RATIO = 0.2
_STRONG_FIT_RATIO_WITH_PANELS, _STRONG_SUPPORT_RATIO = 0.35, 0.55

# A generic review fits some paper by chance, but has few specific stems: those of few reviews.
_SPECIFIC_SHARE, _SPECIFIC_COUNT = 0.1, 6
_FEWEST_OF_RIVAL, _FEWEST_OF_RIVAL_FOR_STRONG, _FEWEST_REPEATED = 2, 5, 3
_LEAST_COMMON_WORDS = 0.1  # Two texts in one language share this much, by their stop words alone.


class Match(NamedTuple):
    """How a review suits a paper, in multiples of what is usual for a review and its own paper."""

    fit: float
    support: float  # NaN if the paper has no other review


class Suspect(NamedTuple):
    review: int
    rival: int  # -1 if there is none, with a fit of 0
    with_own: Match
    with_rival: Match


def find(subject: WrittenReviews) -> Iterator[Finding]:
    vectors = subject.vectors.reviews
    reviews_with = np.bincount(vectors.indices, minlength=vectors.shape[1])
    is_specific = reviews_with <= max(_SPECIFIC_SHARE * len(subject.reviews), _SPECIFIC_COUNT)
    for at, rival, own, other in _suspects(subject):
        is_about_rival, is_stray = _is_about_rival(own, other), _is_stray(own)
        if not (is_about_rival or is_stray) or not _shares_language(subject, at):
            continue
        review, paper = subject.reviews[at], subject.papers[subject.texts.paper_of[at]]
        stems, counts = _specifics_not_in_own_paper(subject, at, is_specific)
        of_rival = np.isin(stems, subject.vectors.papers[[rival]].indices).sum()
        measure = f"The review shares {own.fit:.0%} of the usual amount of wording with its paper"
        if is_about_rival and of_rival >= _FEWEST_OF_RIVAL:
            amount = "the full amount" if other.fit >= 1 else f"{other.fit:.0%}"
            yield review.finding(
                f"{measure}, and {amount} with another submission.",
                is_strong=bool(of_rival >= _FEWEST_OF_RIVAL_FOR_STRONG and _is_sure(own, other)),
                weight=1 - own.fit / other.fit,
                other_paper=subject.papers[rival].id,
                other_text=subject.papers[rival].heading,
            )
        elif is_stray and (counts > 1).sum() >= _FEWEST_REPEATED:
            yield review.finding(
                f"{measure}. It may be about a paper that is not at this conference.",
                weight=_GOOD_FIT - own.fit,
                other_text=paper.heading,
            )


def _suspects(subject: WrittenReviews) -> Iterator[Suspect]:
    """Yields the reviews that fit their paper worse than the median review does."""
    paper_of, vectors = subject.texts.paper_of, subject.vectors
    is_long = np.diff(vectors.reviews.indptr) >= _FEWEST_STEMS
    judged = np.flatnonzero(subject.is_described[paper_of] & is_long)
    if len(set(paper_of[judged])) < _FEWEST_PAPERS:
        return
    panels, fit = Panels(subject), subject.own_fit[judged]
    support = fit + _PANEL_WEIGHT * panels.agreement(judged, paper_of[judged])
    usual_fit = np.median(fit)
    usual_support = np.median(support[support > 0]) if (support > 0).any() else np.nan

    def matches(fit: Floats, support: Floats) -> Iterator[Match]:
        return map(Match, (fit / usual_fit).tolist(), (support / usual_support).tolist())

    is_suspect = fit < usual_fit
    reviews = judged[is_suspect]
    rivals, rival_fit = tfidf.nearest(vectors.reviews[reviews], vectors.papers, paper_of[reviews])
    with_own = matches(fit[is_suspect], support[is_suspect])
    with_rival = matches(rival_fit, rival_fit + _PANEL_WEIGHT * panels.agreement(reviews, rivals))
    yield from map(Suspect, reviews.tolist(), rivals.tolist(), with_own, with_rival)


class Panels:
    """The reviews of each paper, summed."""

    def __init__(self, subject: WrittenReviews) -> None:
        self._reviews, self._paper_of = subject.vectors.reviews, subject.texts.paper_of
        papers = incidence([[paper] for paper in self._paper_of.tolist()], len(subject.papers))
        self._sums = papers.T.tocsr() @ self._reviews
        self._sums.sort_indices()
        self._sizes = np.bincount(self._paper_of, minlength=len(subject.papers))

    def agreement(self, reviews: Ints, papers: Ints) -> Floats:
        """Returns each review's mean cosine with the other reviews of a paper, or NaN if none."""
        is_member = self._paper_of[reviews] == papers
        total = tfidf.cosines(self._reviews, reviews, self._sums, papers) - is_member
        others = self._sizes[papers] - is_member
        return np.asarray(total / np.where(others > 0, others, np.nan))


def _is_about_rival(own: Match, rival: Match) -> bool:
    if rival.fit < _GOOD_FIT:
        is_decisive = own.support < _DECISIVE_SUPPORT_RATIO * rival.support
        return is_decisive and rival.fit >= max(_FAIR_FIT, own.fit / _FIT_RATIO_WITH_PANELS)
    panels_agree = own.support < _SUPPORT_RATIO * rival.support
    return own.fit < (_FIT_RATIO_WITH_PANELS if panels_agree else _FIT_RATIO) * rival.fit


def _is_sure(own: Match, rival: Match) -> bool:
    if rival.fit < _GOOD_FIT:
        return False
    if np.isnan(own.support + rival.support):
        return own.fit < _STRONG_FIT_RATIO * rival.fit and _is_stray(own)
    return (
        own.fit < _STRONG_FIT_RATIO_WITH_PANELS * rival.fit
        and own.support < _STRONG_SUPPORT_RATIO * rival.support
    )


def _is_stray(own: Match) -> bool:
    """Returns whether a review has little to do with its paper, whatever else it may be about."""
    return own.fit < _POOR_FIT if np.isnan(own.support) else own.support < _LOW_SUPPORT


def _specifics_not_in_own_paper(
    subject: WrittenReviews, review: int, is_specific: Bools
) -> tuple[Ints, Ints]:
    """Returns a review's specific stems that its paper lacks, and how often it uses each."""
    texts = subject.texts
    stems = texts.reviews.stems[texts.reviews[review]]
    stems, counts = np.unique(stems[stems >= 0], return_counts=True)
    in_paper = texts.papers.stems[texts.papers[texts.paper_of[review]]]
    kept = is_specific[stems] & ~np.isin(stems, in_paper)
    return stems[kept], counts[kept]


def _shares_language(subject: WrittenReviews, review: int) -> bool:
    """Returns whether a review is in its paper's language. If not, their words cannot match."""
    texts = subject.texts
    is_common = np.isin(texts.reviews[review], texts.papers[texts.paper_of[review]])
    return bool(is_common.mean() >= _LEAST_COMMON_WORDS)
