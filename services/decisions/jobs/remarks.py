"""In words: why a paper should be discussed, and what could not be estimated."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import numpy as np

from peerage.services.decisions.jobs.snapshot import Snapshot
from peerage.services.decisions.methods import index
from peerage.services.decisions.methods.calibration import repeats
from peerage.services.decisions.methods.procedure import Outcome
from peerage.services.decisions.methods.rule import Ranking, Rule
from peerage.shared.api.decisions import DISPLACED, PROMOTED, StoredOverride
from peerage.shared.api.settings import DecisionSettings
from peerage.shared.domain.ids import positions
from peerage.shared.domain.people import Paper
from peerage.shared.errors import counted, listed
from peerage.shared.numerics import disagreement
from peerage.shared.numerics.arrays import Bools

_MOST_NAMED = 1000
_NEAR_EVEN = 0.15


def reasons(snapshot: Snapshot, outcome: Outcome, settings: DecisionSettings) -> list[list[str]]:
    """Returns each paper's reasons for discussion. One that the chair has settled has none."""
    reviews, metas = snapshot.reviews.arrays, snapshot.metas.arrays
    reviewed = reviews.counts > 0
    too_few = reviewed & (reviews.counts < settings.min_reviews)
    lowest_meta = (outcome.score_index == 0) & (index.normalised(reviews.means()) > 0)
    chances = outcome.uncertainty.accept_probability
    of_reviews = {
        "its chance of acceptance is near even": np.abs(chances - 0.5) <= _NEAR_EVEN,
        f"has fewer than {settings.min_reviews} reviews": too_few,
        "has no meta-review": reviewed & (metas.counts == 0) & metas.counts.any(),
        "its reviewers disagree strongly": disagreement.is_wide(
            reviews.papers,
            reviews.scores,
            reviews.paper_count,
            settings.disagreement,
            snapshot.step,
        ),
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
            if not (snapshot.papers[at].id in snapshot.overrides or snapshot.papers[at].is_closed):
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


def places_taken(
    papers: Sequence[Paper],
    rule: Rule,
    ranking: Ranking,
    without_chair: Ranking,
    overrides: Mapping[str, StoredOverride],
) -> Iterator[str]:
    """Says which paper each override displaces, or makes room for. Later ones reach further."""
    changed = [
        at for at in ranking.order.tolist() if ranking.accepted[at] != without_chair.accepted[at]
    ]
    for pool, is_accepting in product(set(rule.pools[changed].tolist()), (True, False)):
        own = [(papers[at].id, ranking.accepted[at]) for at in changed if rule.pools[at] == pool]
        causes = [p for p, now in own if p in overrides and now == is_accepting]
        moved = [p for p, now in own if p not in overrides and now != is_accepting]
        causes.sort(key=lambda paper: overrides[paper].created_at, reverse=True)
        for cause, paper in zip(causes, moved if is_accepting else moved[::-1], strict=False):
            if is_accepting:
                yield f"The override that accepts paper {cause} displaces paper {paper}"
            else:
                yield f"The override that rejects paper {cause} makes room for paper {paper}"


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
    if outcome.meta_range:
        yield (
            "The meta-reviews so far do not reach from rejection to acceptance, so they are scaled "
            "over the whole range that they could have, and not over their own"
        )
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
    counts = zip(snapshot.papers, snapshot.reviews.arrays.counts.tolist(), strict=True)
    if unreviewed := sum(not count and not paper.is_closed for paper, count in counts):
        yield f"Not ranked, for want of reviews: {counted(unreviewed, 'paper')}"
