"""Choosing the few pairs, out of all, that the sparse network is built from."""

import numpy as np

from peerage.services.matching.problem import FORBIDDEN, Prices
from peerage.shared.matrix import Floats, Ints, row_blocks


def best_for_papers(
    scores: Floats, prices: Prices, count: int, floor: float, taken: Ints, noise: Floats
) -> tuple[Ints, float]:
    """Each paper's best `count` pairs, of those not `taken` whose gain is above `floor`.

    A pair's gain is its score less both prices. Also returns the highest gain that was seen.
    Equal gains are ordered by `noise`, which is twice as long as a row and starts at another
    place for each. Without it, tied papers would all propose the same few reviewers.
    """
    width = scores.shape[1]
    windows = np.lib.stride_tricks.sliding_window_view(noise, width)
    found, highest = [np.empty(0, np.int64)], -np.inf
    for rows in row_blocks(scores.shape):
        first = rows.start * width
        net = np.subtract(scores[rows], prices.reviewers, order="C")
        start, stop = np.searchsorted(taken, [first, rows.stop * width])
        net.ravel()[taken[start:stop] - first] = FORBIDDEN
        above = net > (prices.papers[rows] + floor)[:, None]
        if np.count_nonzero(above) <= count * len(net):
            chosen = np.flatnonzero(above)
        else:
            shifts = np.arange(rows.start, rows.stop) * 7919 % width
            best = np.argpartition(net + windows[shifts], -count, axis=1)[:, -count:]
            chosen = (best + np.arange(len(net))[:, None] * width).ravel()
            chosen = chosen[above.ravel()[chosen]]
        gains = net.ravel()[chosen] - prices.papers[rows][chosen // width]
        highest = max(highest, gains.max(initial=-np.inf))
        found.append(chosen + first)
    return np.concatenate(found), highest


def best_for_reviewers(
    scores: Floats, prices: Prices, count: int, floor: float, taken: Ints, noise: Floats
) -> Ints:
    """The same from the other side."""
    papers, reviewers = scores.shape
    flipped = Prices(prices.reviewers, prices.papers)
    taken = np.sort(taken % reviewers * papers + taken // reviewers)
    found, _ = best_for_papers(scores.T, flipped, count, floor, taken, noise)
    return np.asarray(found % papers * reviewers + found // papers)


def clearing_prices(gains: Floats, least: Ints, most: Ints) -> Floats:
    """For each row, the price nearest 0 at which it would take from `least` to `most` columns."""
    width = gains.shape[1]
    ranked = np.sort(gains, axis=1)

    def best(rank: Ints) -> Floats:
        value = ranked[np.arange(len(ranked)), width - np.clip(rank, 1, width)]
        return np.where(np.isfinite(value) & (rank <= width), value, 0)

    prices: Floats = np.maximum(best(most), 0)
    return np.where((least > 0) & (best(least) < 0), best(least), prices)
