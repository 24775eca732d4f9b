"""Finds reviews that share much of their text. Each gets one finding, with its closest match."""

from collections.abc import Iterator

import numpy as np

from peerage.services.decisions.checks.written import WrittenReviews
from peerage.services.decisions.methods.copying import Overlap, overlaps
from peerage.shared.domain.findings import Finding
from peerage.shared.numerics.arrays import Bools, Ints

_LEAST_SHARE, _FEWEST_WORDS_OF_A_PASSAGE = 0.3, 35
_NEARLY_ALL = 0.8
_FEWEST_REVIEWS_TO_KNOW_THE_FORM = 5
_FEWEST_WORDS_FOR_STRONG = 50
# The share at which a finding is strong. It is lower if the text is known to be about another
# paper, as the text then cannot be a template that two reviewers use.
_STRONG_SHARE, _STRONG_SHARE_OF_A_KNOWN_COPY = 0.6, 0.4
_CLEARLY_BETTER, _LEAST_FIT = 1.5, 0.1  # a ratio of cosines with two papers; a cosine


def find(subject: WrittenReviews) -> Iterator[Finding]:
    # Of many copies, the review that best fits its own paper is likeliest to be the source.
    ranks = np.argsort(np.argsort(-subject.own_fit, kind="stable"))
    knows_form = len(subject.reviews) >= _FEWEST_REVIEWS_TO_KNOW_THE_FORM
    sides = [
        side
        for pair in overlaps(subject.texts, ranks)
        if _is_copying(*pair, knows_form)
        for side in pair
    ]
    reviews = np.array([side.review for side in sides], int)
    others = np.array([side.other for side in sides], int)
    is_copy = _fits_other_paper(subject, reviews, others)
    is_source = _fits_other_paper(subject, others, reviews)

    accused = [at for at in range(len(sides)) if is_copy[at] or not is_source[at]]
    accused.sort(key=lambda at: (not is_copy[at], -sides[at].words, sides[at].other))
    closest: dict[int, int] = {}
    for at in accused:
        closest.setdefault(sides[at].review, at)
    for at in closest.values():
        yield _finding(subject, sides[at], bool(is_copy[at]))


def _is_copying(one: Overlap, other: Overlap, knows_form: bool) -> bool:
    """Returns whether two reviews share enough. Stock phrases count only if they are all."""
    if min(one.share, other.share) >= _NEARLY_ALL:
        return True
    is_passage = knows_form and min(one.words, other.words) >= _FEWEST_WORDS_OF_A_PASSAGE
    return is_passage and max(one.rare_share, other.rare_share) >= _LEAST_SHARE


def _fits_other_paper(subject: WrittenReviews, reviews: Ints, others: Ints) -> Bools:
    """Returns whether each review is clearly about the paper of the other review, not its own."""
    paper_of = subject.texts.paper_of
    is_described = subject.is_described[paper_of[reviews]]
    there = subject.fit(reviews, paper_of[others])
    is_better = there >= np.maximum(_CLEARLY_BETTER * subject.own_fit[reviews], _LEAST_FIT)
    return np.asarray(is_described & is_better)


def _finding(subject: WrittenReviews, overlap: Overlap, is_copy: bool) -> Finding:
    review, other = subject.reviews[overlap.review], subject.reviews[overlap.other]
    if review.reviewer == other.reviewer:
        where = "the same reviewer's review of another paper"
    else:
        which = "this" if review.paper == other.paper else "another"
        where = f"another reviewer's review of {which} paper"
    evidence = f"{overlap.share:.0%} of the review ({overlap.words:,} words) is also in {where}."
    if is_copy:
        evidence += " The review fits that paper better than this one."
    elif review.reviewer != other.reviewer:
        evidence += " The texts do not tell which is the copy."
    is_known_copy = is_copy and review.reviewer != other.reviewer
    strong_share = _STRONG_SHARE_OF_A_KNOWN_COPY if is_known_copy else _STRONG_SHARE
    return review.finding(
        evidence,
        is_strong=bool(
            overlap.rare_share >= strong_share and overlap.words >= _FEWEST_WORDS_FOR_STRONG
        ),
        weight=overlap.share,
        grounds=f"{review.text}\n{other.text}",
        other_text=other.text,
        other_paper=other.paper,
        other_reviewer=other.reviewer,
    )
