"""In words: why a paper should be discussed, and what could not be estimated."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from peerage.services.decisions.jobs.snapshot import Snapshot
from peerage.services.decisions.methods import index
from peerage.services.decisions.methods.calibration import repeats
from peerage.services.decisions.methods.procedure import Outcome
from peerage.services.decisions.methods.rule import Ranking
from peerage.shared.api.decisions import DISPLACED, PROMOTED
from peerage.shared.api.settings import DecisionSettings
from peerage.shared.domain.ids import positions
from peerage.shared.errors import counted, listed
from peerage.shared.numerics.arrays import Bools

_MOST_NAMED = 1000


def reasons(snapshot: Snapshot, outcome: Outcome, settings: DecisionSettings) -> list[list[str]]:
    """Returns each paper's reasons for discussion. One that the chair has decided has none."""
    reviews, metas = snapshot.reviews.arrays, snapshot.metas.arrays
    reviewed = reviews.counts > 0
    too_few = reviewed & (reviews.counts < settings.min_reviews)
    lowest_meta = (outcome.score_index == 0) & (index.normalised(reviews.means()) > 0)
    of_reviews = {
        f"has fewer than {settings.min_reviews} reviews": too_few,
        "has no meta-review": reviewed & (metas.counts == 0) & metas.counts.any(),
        "its reviewers disagree strongly": _disagreement(snapshot, settings.disagreement),
        "has an index of 0 only because its meta-review is the lowest": lowest_meta,
    }
    rows_by_reason = {
        **_rows_of({"has no reviews": ~reviewed}),
        **_rows_of(of_threshold(outcome.ranking, outcome.calibrated_ranking)),
        **_of_conflicts(snapshot),
        **_rows_of(of_reviews),
        **_rows_of(of_overrides(outcome.ranking, outcome.without_chair)),
    }
    by_paper: list[list[str]] = [[] for _ in snapshot.papers]
    for reason, papers in rows_by_reason.items():
        for at in papers:
            if snapshot.papers[at].id not in snapshot.overrides:
                by_paper[at].append(reason)
    return by_paper


def _rows_of(papers_by_reason: Mapping[str, Bools]) -> dict[str, list[int]]:
    return {reason: np.flatnonzero(own).tolist() for reason, own in papers_by_reason.items()}


def _of_conflicts(snapshot: Snapshot) -> dict[str, list[int]]:
    row_of = positions(paper.id for paper in snapshot.papers)
    rows: defaultdict[str, list[int]] = defaultdict(list)
    for _, paper, reviewer, _ in snapshot.conflicted:
        rows[f"has a review by {reviewer}, who is in conflict with it"].append(row_of[paper])
    return dict(sorted(rows.items()))


def of_threshold(ranking: Ranking, calibrated: Ranking) -> dict[str, Bools]:
    """Returns the papers that have each of the reasons which lie in where the threshold is."""
    return {
        "calibration would reject it": ranking.accepted & ~calibrated.accepted,
        "calibration would accept it": calibrated.accepted & ~ranking.accepted,
        "ties at the threshold": ranking.tied,
    }


def of_overrides(ranking: Ranking, without_chair: Ranking) -> dict[str, Bools]:
    """Returns the papers that an override of another has displaced, or has made room for."""
    return {
        DISPLACED: without_chair.accepted & ~ranking.accepted,
        PROMOTED: ranking.accepted & ~without_chair.accepted,
    }


def conflicted_reviews(snapshot: Snapshot) -> list[str]:
    """Warns of the reviews of those who are in conflict with the paper."""
    if not snapshot.conflicted:
        return []
    pairs = (f"{each.reviewer} on paper {each.paper}" for each in snapshot.conflicted)
    return [
        "Reviews count although their reviewer is in conflict with the paper: "
        f"{listed(pairs, _MOST_NAMED)}. Discuss each paper, or delete the review and decide again"
    ]


def limits(snapshot: Snapshot, outcome: Outcome) -> Iterator[str]:
    """Yields a warning for each thing that these reviews do not let the model estimate."""
    fit = outcome.fit
    if not fit.noise:
        yield "All scores are equal, so nothing could be estimated, and the ranking is arbitrary"
        return
    papers_repeat, reviewers_repeat = repeats(fit.system.design)
    quality, bias, noise = fit.variances
    if not papers_repeat:
        yield (
            "No paper has two reviews, so quality cannot be told from noise. Intervals and "
            "probabilities assume that they vary equally"
        )
    elif not quality:
        yield (
            "The papers differ no more than noise would make them, so the variance of quality is "
            "estimated as 0. The reviews then say nothing of which should be accepted, intervals "
            "have no width, and probabilities rest on the meta-reviews alone, if there are any"
        )
    if not reviewers_repeat:
        yield "No reviewer has two reviews, so bias cannot be told from noise, and none was removed"
    elif not bias:
        yield "The variance of reviewers' bias is estimated as 0, so none was removed"
    if noise < 1e-5 * (quality + bias):
        yield "The scores fit with no noise at all, so intervals and probabilities are too sure"
    if unreviewed := int((snapshot.reviews.arrays.counts == 0).sum()):
        yield f"Not ranked, for want of reviews: {counted(unreviewed, 'paper')}"


def _disagreement(snapshot: Snapshot, share: float) -> Bools:
    """Returns which papers' scores are `share` of the whole range apart, and over a step."""
    reviews = snapshot.reviews.arrays
    highest, lowest = np.full(reviews.paper_count, -np.inf), np.full(reviews.paper_count, np.inf)
    np.maximum.at(highest, reviews.papers, reviews.scores)
    np.minimum.at(lowest, reviews.papers, reviews.scores)
    apart = highest - lowest
    return np.asarray((apart >= share * np.ptp(reviews.scores)) & (apart > 1.5 * snapshot.step))
