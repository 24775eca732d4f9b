"""Measures the text that reviews share, less the form's headings and quotations of the paper."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from peerage.shared.domain.ids import positions
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.texts import runs
from peerage.shared.domain.texts.sequences import Sequences, numbered
from peerage.shared.numerics.arrays import Ints

_FEWEST_WORDS = 20  # Short reviews are alike by nature.


class ReviewTexts(NamedTuple):
    """Reviews and their papers, in one vocabulary."""

    reviews: Sequences  # without the form's headings
    papers: Sequences
    paper_of: Ints  # (reviews,)
    writers: Ints  # (reviews,)

    @classmethod
    def of(cls, pairs: Sequence[PairIds], papers: Sequence[str], texts: Sequences) -> "ReviewTexts":
        """Takes the text of each pair's review from `texts`, and then the text of each paper."""
        row_of, number_of = positions(papers), positions(dict.fromkeys(name for _, name in pairs))
        writers = np.array([number_of[name] for _, name in pairs], int)
        return cls(
            runs.without_boilerplate(texts.part(0, len(pairs)), writers),
            texts.part(len(pairs), len(pairs) + len(papers)),
            np.array([row_of[paper] for paper, _ in pairs], int),
            writers,
        )


class Overlap(NamedTuple):
    """How much of a review another review has too."""

    review: int
    other: int
    words: int
    share: float  # of the review's words
    rare_share: float  # the same, without phrases that many reviewers use


def overlaps(texts: ReviewTexts, ranks: Ints) -> Iterator[tuple[Overlap, Overlap]]:
    """Yields each pair of reviews that share a passage, as seen from each of the two.

    Of many reviews with one passage, each is paired with the review of the lowest rank.
    """
    repeated = runs.repeats(texts.reviews)
    stock = repeated.stock_phrases(texts.writers)
    for first, second in runs.proposals(texts.reviews, repeated, ranks):
        own = {review: runs.runs_in(texts.reviews, review) for review in (first, second)}
        papers = runs.runs_of(texts.papers.take(np.unique(texts.paper_of[[first, second]])))
        sides = []
        for review, other in ((first, second), (second, first)):
            is_written = ~own[review].words_in(papers)
            is_shared = own[review].among(np.sort(own[other].hashes))
            shared = own[review].covered_by(is_shared) & is_written
            rare = own[review].covered_by(is_shared & ~own[review].among(stock)) & is_written
            words, written = int(shared.sum()), max(int(is_written.sum()), 1)
            sides.append(Overlap(review, other, words, words / written, rare.sum() / written))
        if min(side.words for side in sides) >= _FEWEST_WORDS:
            yield sides[0], sides[1]


def groups(
    pairs: Sequence[PairIds],
    reviews: Sequence[str],
    papers: Mapping[str, str],
    least_share: float,
    cleared: Collection[PairIds] = (),
) -> list[tuple[list[int], float]]:
    """Returns each group of similar reviews: their positions, and the lowest share linking them.

    The share is that of the shorter review. Two reviews that are both `cleared` are not linked.
    """
    if not any(reviews):
        return []
    texts = ReviewTexts.of(pairs, list(papers), numbered([*reviews, *papers.values()]))
    links = [
        (one.review, one.other, share)
        for one, other in overlaps(texts, np.arange(len(pairs)))
        if (share := max(one.share, other.share)) >= least_share
        and not (pairs[one.review] in cleared and pairs[one.other] in cleared)
    ]
    if not links:
        return []
    first, second, shares = zip(*links, strict=True)
    graph = sparse.coo_array((shares, (first, second)), shape=(len(pairs),) * 2)
    labels = connected_components(graph, directed=False)[1]
    found: dict[int, tuple[set[int], list[float]]] = {}
    for review, other, share in links:
        members, own_shares = found.setdefault(labels[review], (set(), []))
        members.update((review, other))
        own_shares.append(share)
    return [(sorted(members), min(own_shares)) for members, own_shares in found.values()]
