"""Sorting the accepted papers into tiers."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from peerage.shared.api.decisions import POSTER
from peerage.shared.api.records import Override
from peerage.shared.notices import DecisionNotice, Notice
from peerage.shared.numerics.acceptance import Ranking, places
from peerage.shared.numerics.arrays import Ints


class Tiers(NamedTuple):
    """The tiers of the accepted papers. Each mapping goes from a paper's id to a tier."""

    given: dict[str, str]
    tied_for: dict[str, str]  # the tier at whose boundary the paper's score index ties with others
    missed: dict[str, str]  # the tier that the paper lost, as calibration did not break the tie


def names(shares: Mapping[str, float]) -> list[str]:
    """Returns the tiers from the top, or none if no shares are set."""
    return list(dict.fromkeys([*shares, POSTER])) if shares else []


def of_papers(
    papers: Sequence[str],
    ranking: Ranking,
    overrides: Mapping[str, Override],
    shares: Mapping[str, float],
) -> Tiers:
    """Gives out the tiers: to overrides first, then by rank. Tied papers all get the lower tier.

    An undecided paper's place counts, so that deciding it moves no other paper to another tier.
    """
    chosen = {paper: own.tier for paper, own in overrides.items() if own.tier}
    if not shares:
        return Tiers(chosen, {}, {})
    placed = [at for at in ranking.order.tolist() if ranking.accepted[at]]
    taken = Counter(chosen.values())
    left = (
        tier
        for tier, share in shares.items()
        for _ in range(places(share, len(placed)) - taken[tier])
    )
    by_rank = {at: next(left, POSTER) for at in placed if papers[at] not in chosen}

    def split(levels: Ints) -> dict[str, list[str]]:
        """Returns the papers whose tie spans several tiers, each with the tiers that it spans."""
        reached: defaultdict[int, list[str]] = defaultdict(list)
        for at, tier in by_rank.items():
            reached[levels[at]].append(tier)
        own = {papers[at]: reached[levels[at]] for at in by_rank}
        return {paper: tiers for paper, tiers in own.items() if tiers[0] != tiers[-1]}

    equal = split(ranking.levels)
    given = {papers[at]: tier for at, tier in by_rank.items()}
    return Tiers(
        given | {paper: tiers[-1] for paper, tiers in equal.items()} | chosen,
        {paper: tiers[0] for paper, tiers in split(ranking.index_levels).items()},
        {paper: tiers[0] for paper, tiers in equal.items()},
    )


def notices(
    tiers: Tiers, overrides: Mapping[str, Override], shares: Mapping[str, float]
) -> Iterator[Notice]:
    for override in overrides.values():
        if override.tier and override.tier not in names(shares):
            yield DecisionNotice.TIER_UNKNOWN(override.paper, tier=override.tier)
    sizes = Counter(tiers.given.values())
    for tier, share in shares.items():
        if sizes[tier] > (most := places(share, sizes.total())) and tier != POSTER:
            if sum(each.tier == tier for each in overrides.values()) > most:
                yield DecisionNotice.TIER_OVERFULL(count=sizes[tier], tier=tier, places=most)
        elif share and not most and not sizes[tier]:
            yield DecisionNotice.TIER_EMPTY(tier=tier, share=share, accepted=sizes.total())
