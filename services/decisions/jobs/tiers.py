"""Sorting the accepted papers into tiers."""

from collections import Counter
from collections.abc import Iterator, Mapping

from peerage.services.decisions.jobs.tables import Rows
from peerage.services.decisions.methods.rule import places
from peerage.shared.api.decisions import POSTER
from peerage.shared.api.records import Override


def names(shares: Mapping[str, float]) -> list[str]:
    """Returns the tiers from the top, or none if no shares are set."""
    return list(dict.fromkeys([*shares, POSTER])) if shares else []


def of_papers(
    decided: Rows, overrides: Mapping[str, Override], shares: Mapping[str, float]
) -> dict[str, str]:
    """Returns each accepted paper's tier. Overrides take their places first, and ranks the rest."""
    accepted = sorted((row["rank"], row["paper"]) for row in decided if row["decision"] == "accept")
    tiers = {p: own.tier for p, own in overrides.items() if own.tier and own.tier in names(shares)}
    taken = Counter(tiers.values())
    left = (
        tier
        for tier, share in shares.items()
        for _ in range(places(share, len(accepted)) - taken[tier])
    )
    others = (paper for _, paper in accepted if shares and paper not in tiers)
    return tiers | {paper: next(left, POSTER) for paper in others}


def warnings(
    decided: Rows, overrides: Mapping[str, Override], shares: Mapping[str, float]
) -> Iterator[str]:
    for override in overrides.values():
        if override.tier and override.tier not in names(shares):
            yield (
                f"The override of paper {override.paper} names the tier {override.tier}, which "
                "decisions.tiers does not have, so that is not used"
            )
    sizes = Counter(row["tier"] for row in decided if row["tier"])
    for tier, share in shares.items():
        if sizes[tier] > (most := places(share, sizes.total())) and tier != POSTER:
            yield f"Overrides put {sizes[tier]:,} in the tier {tier}, whose share is {most:,}"
        elif share and not sizes[tier]:
            yield f"The tier {tier} is empty, as {share:g} of {sizes.total():,} is under one paper"
