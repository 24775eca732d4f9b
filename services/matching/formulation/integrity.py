"""Finding signs of collusion: rings of reviewers, and bids far from the bidder's expertise.

Chance and honest bids leave the same signs, so each finding gives its evidence and accuses nobody.
A "far bid" is a positive bid on a paper that is far from the bidder's expertise.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, Literal, TypeGuard

import numpy as np

from peerage.services.matching.formulation.base_run import BaseRun
from peerage.services.matching.formulation.bids import Bids
from peerage.services.matching.formulation.blend import Blend, Source, pair_blocks
from peerage.services.matching.formulation.panels import Panels
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.solvers.review_graph import ReviewGraph, Ring
from peerage.shared.api.assignments import IntegrityFinding
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.domain.affinity import SUBJECTS, TEXT
from peerage.shared.errors import counted, listed
from peerage.shared.numerics.arrays import Bools, Floats, Ints

COLUMNS = list(IntegrityFinding.model_fields)
MOST_RINGS = 10_000  # per strength of evidence; a small committee of authors can have millions

_LONGEST_RING = 4
_MOST_PATHS = 2_000_000  # Among more paths of far bids than this, any ring is chance.
_CAUTION = "That is worth a look, but may have an innocent reason."
_FROM_THE_STRONGEST = "strong", "some", "weak"

Evidence = Literal["strong", "some", "weak"]
_SAMPLES, _SAMPLE_HEIGHT = 16, 8  # blocks of papers, to estimate a reviewer's mean score


def find(
    formulation: Formulation, blend: Blend, settings: MatchingSettings, pairs: Ints
) -> list[IntegrityFinding]:
    """Returns the findings on an assignment and on the bids, the strongest first."""
    positive = Bids(formulation, settings).positive
    far = _far_pairs(formulation, blend, positive)
    rings = _rings(formulation, pairs, np.intersect1d(pairs, positive), set(far.tolist()))
    bids = [
        *_rings_of_bids(formulation, positive, far, pairs),
        *_far_bids(formulation, positive, far, pairs),
    ]
    return _strongest_first([*rings, *bids])


def _rings_that_were_bid_for(
    formulation: Formulation, blend: Blend, granted: Ints
) -> list[IntegrityFinding]:
    """Returns only the rings in which every review was bid for. It is much faster than `find`."""
    graph = ReviewGraph(formulation.authors, granted, formulation.shape[1])
    rings = islice(graph.rings(_LONGEST_RING), MOST_RINGS)
    in_rings = {pair for ring in rings for link in graph.links(ring) for pair in link}
    far = _far_pairs(formulation, blend, np.array(sorted(filter(_is_pair, in_rings)), np.int64))
    return list(_rings(formulation, granted, granted, set(far.tolist())))


def _strongest_first(findings: Sequence[IntegrityFinding]) -> list[IntegrityFinding]:
    return sorted(findings, key=lambda each: _FROM_THE_STRONGEST.index(each.evidence))


def rows(findings: Sequence[IntegrityFinding]) -> list[list[Any]]:
    return [[getattr(finding, column) for column in COLUMNS] for finding in findings]


def _rings(
    formulation: Formulation, pairs: Ints, granted: Ints, far: set[int]
) -> Iterator[IntegrityFinding]:
    """Yields the rings of reviewers who review each other's papers in `pairs`.

    `granted` are the assigned pairs that had a positive bid, and `far` are the far bids.
    """
    width, wanted = formulation.shape[1], set(granted.tolist())
    graph, of_bids = (ReviewGraph(formulation.authors, own, width) for own in (pairs, granted))
    both = (islice(each.rings(_LONGEST_RING), MOST_RINGS) for each in (of_bids, graph))
    for ring in dict.fromkeys(ring for rings in both for ring in rings):
        links = _links(graph, ring, lambda pair: (pair in far, pair in wanted))
        bid, unlikely = (sum(pair in among for pair in links) for among in (wanted, far))
        evidence: Evidence = "weak"
        if bid < len(links):
            reading = f"{bid or 'None'} of them bid for that paper. Such rings arise by chance."
        elif 2 * unlikely < len(links):
            evidence = "some"
            reading = "Each bid for that paper, as people who share a field also would."
        else:
            evidence = "strong"
            reading = (
                f"Each bid for that paper, and of those bids {_so_many(unlikely, links)} far "
                f"from the bidder's expertise. {_CAUTION}"
            )
        yield _of_ring(formulation, "ring", links, "reviews", reading, evidence)


def _rings_of_bids(
    formulation: Formulation, positive: Ints, far: Ints, pairs: Ints
) -> Iterator[IntegrityFinding]:
    """Yields the rings of bids in which all the bids, or all but one, are far bids.

    A ring whose bids were all granted is skipped, as it is reported as a ring of reviews.
    """
    width, assigned, unlikely = formulation.shape[1], set(pairs.tolist()), set(far.tolist())
    of_far, of_all = (ReviewGraph(formulation.authors, own, width) for own in (far, positive))
    is_rare = {n: of_far.rings_by_chance(n) < 1 for n in range(2, _LONGEST_RING + 1)}
    paths = islice(of_far.paths(_LONGEST_RING), _MOST_PATHS)
    closed = (_from_the_lowest(path) for path in paths if of_all.has_link(path[-1], path[0]))
    for ring in dict.fromkeys(islice(closed, MOST_RINGS)):
        links = _links(of_all, ring, lambda pair: (pair in unlikely, pair in assigned))
        if assigned.issuperset(links):
            continue
        count = len(unlikely.intersection(links))
        reading = (
            f"Of those bids, {_so_many(count, links)} far from the bidder's expertise, and "
            f"{len(assigned.intersection(links)) or 'none'} got the paper. "
        )
        evidence: Evidence = "weak"
        if is_rare[len(ring)]:
            evidence = "strong" if count > 1 else "some"
        reading += (
            _CAUTION if is_rare[len(ring)] else "Far bids are so common here that chance does that."
        )
        yield _of_ring(formulation, "bids", links, "bid for", reading, evidence)


def _from_the_lowest(ring: Ring) -> Ring:
    first = ring.index(min(ring))
    return ring[first:] + ring[:first]


def _far_bids(
    formulation: Formulation, positive: Ints, far: Ints, pairs: Ints
) -> Iterator[IntegrityFinding]:
    """Yields each reviewer who was granted a far bid, or at least half of whose bids are far."""
    made = Counter(reviewer for _, reviewer in formulation.pair_ids(positive))
    granted = set(formulation.pair_ids(np.intersect1d(far, pairs)))
    papers_of = defaultdict(list)
    for paper, reviewer in formulation.pair_ids(far):
        papers_of[reviewer].append(paper)
    for reviewer, papers in papers_of.items():
        given = [paper for paper in papers if (paper, reviewer) in granted]
        is_habit = 2 * len(papers) >= made[reviewer]
        if given or is_habit:
            yield IntegrityFinding(
                finding="bids",
                reviewers=[reviewer],
                papers=papers,
                explanation=(
                    f"{reviewer} made {counted(made[reviewer], 'positive bid')}, {len(papers):,} "
                    "of them far from their expertise as their archive or subjects show it, and "
                    f"was given {'paper ' + listed(given) if given else 'none'} of those. An "
                    "archive may be out of date, and people bid on what they are curious about."
                ),
                evidence="some" if given and is_habit else "weak",
            )


def _links(graph: ReviewGraph, ring: Ring, telling: Callable[[int], tuple[bool, ...]]) -> list[int]:
    """Returns the most suspicious pair of each link of a ring, as ranked by `telling`."""
    return [max(filter(_is_pair, link), key=telling) for link in graph.links(ring)]


def _is_pair(pair: int | None) -> TypeGuard[int]:
    return pair is not None


def _so_many(count: int, among: Sequence[int]) -> str:
    return "all are" if count == len(among) else f"{count} {'is' if count == 1 else 'are'}"


def _of_ring(
    formulation: Formulation,
    finding: Literal["ring", "bids"],
    links: list[int],
    verb: str,
    reading: str,
    evidence: Evidence,
) -> IntegrityFinding:
    papers, reviewers = (list(ids) for ids in zip(*formulation.pair_ids(links), strict=True))
    steps = zip(reviewers, papers, [*reviewers[1:], reviewers[0]], strict=True)
    story = "; ".join(f"{one} {verb} paper {paper}, by {author}" for one, paper, author in steps)
    return IntegrityFinding(
        finding=finding,
        reviewers=reviewers,
        papers=list(dict.fromkeys(papers)),
        explanation=f"{story}. {reading}",
        evidence=evidence,
    )


def _far_pairs(formulation: Formulation, blend: Blend, pairs: Ints) -> Ints:
    """Returns the pairs, of these sorted ones, whose paper is far from the reviewer's expertise.

    By both text and subjects, where known, such a pair scores below the paper's average reviewer
    and no higher than the reviewer's average paper. A pair with no evidence at all is not far.
    """
    is_known, is_far = np.zeros(len(pairs), bool), np.ones(len(pairs), bool)
    papers, reviewers = np.divmod(pairs, formulation.shape[1])
    for name in blend.sources.keys() & {TEXT, SUBJECTS} if len(pairs) else ():
        source = blend.sources[name]
        values, of_paper = np.empty(len(pairs)), np.empty(len(pairs))
        for rows, inside, cells in pair_blocks(pairs, formulation.shape):
            scores = source(rows)
            values[inside] = scores.take(cells)
            of_paper[inside] = _means(scores, axis=1)[papers[inside] - rows.start]
        has_evidence: Bools = ~np.isnan(values)
        if name == SUBJECTS:
            has_evidence &= np.array([bool(p.subjects) for p in formulation.papers])[papers]
            has_evidence &= np.array([bool(m.subjects) for m in formulation.members])[reviewers]
        of_reviewer = _means(_sample(source, formulation.shape[0]), axis=0)[reviewers]
        rounding = 1e-5 * np.abs(values)
        is_low = (values < of_paper - rounding) & ~(values > of_reviewer + rounding)
        is_known |= has_evidence
        is_far &= is_low | ~has_evidence
    return pairs[is_known & is_far]


def _sample(source: Source, papers: int) -> Floats:
    if papers <= _SAMPLES * _SAMPLE_HEIGHT:
        return source(slice(0, papers))
    starts = np.linspace(0, papers - _SAMPLE_HEIGHT, _SAMPLES).astype(int).tolist()
    return np.concatenate([source(slice(start, start + _SAMPLE_HEIGHT)) for start in starts])


def _means(scores: Floats, axis: int) -> Floats:
    """Returns the means of the scores that are known, or NaN where none is."""
    sums = scores.sum(axis=axis)
    if not np.isnan(sums).any():
        return np.asarray(sums / np.int64(scores.shape[axis]))
    known = np.count_nonzero(~np.isnan(scores), axis=axis)
    return np.where(known, np.nansum(scores, axis=axis) / np.maximum(known, 1), np.nan)


def for_run(
    panels: Panels, blend: Blend, settings: MatchingSettings, base: BaseRun | None
) -> list[IntegrityFinding]:
    """Returns a run's findings, reusing those of the `base` run where the changes allow.

    Reused findings come from the base's summary, which leaves out weak evidence.
    """
    formulation = panels.formulation
    if not (
        base
        and base.run
        and base.scores_unchanged
        and "integrity" in base.run.summary.model_fields_set
    ):
        return find(formulation, blend, settings, panels.pairs)
    former = formulation.pair_numbers(base.seats)
    removed = formulation.pair_ids(np.setdiff1d(former, panels.pairs, assume_unique=True))
    positive = Bids(formulation, settings).positive
    granted = np.intersect1d(panels.pairs, positive, assume_unique=True)
    newly_granted = formulation.pair_ids(np.setdiff1d(granted, former, assume_unique=True))
    moved = {reviewer for _, reviewer in (*newly_granted, *removed, *base.lost)}
    earlier = base.run.summary.integrity
    touched = [each for each in earlier if moved.intersection(each.reviewers)]
    # The base may not have seen the bids on a paper that had no reviewer in it.
    width = formulation.shape[1]
    has_new_bids = not np.isin(positive // width, former // width).all()
    # A finding on bids says which of them were granted.
    if has_new_bids or any(each.finding == "bids" for each in touched):
        return find(formulation, blend, settings, panels.pairs)
    if base.authors_unchanged and not touched and not newly_granted:
        return earlier
    rings = _rings_that_were_bid_for(formulation, blend, granted)
    return _strongest_first([*rings, *(each for each in earlier if each.finding == "bids")])
