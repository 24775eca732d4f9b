"""Builds the acceptance rule: which papers compete in which pool, and for how many places."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from peerage.shared.api.records import Override
from peerage.shared.api.settings.decisions import DecisionSettings
from peerage.shared.domain.ids import positions
from peerage.shared.domain.names import fold
from peerage.shared.domain.people import Paper
from peerage.shared.errors import BadInputError, Fault, listed, shown
from peerage.shared.notices import DecisionNotice, Notice
from peerage.shared.numerics.acceptance import Rule, places
from peerage.shared.numerics.arrays import Bools, Ints

_COUNT = "decisions.acceptance_count"
_COMMON_POOL = "\0"  # of the papers whose track has no cap of its own. No track has this name.


def rule_of(
    papers: Sequence[Paper],
    reviewed: Bools,
    rejected: Collection[str],
    overrides: Mapping[str, Override],
    settings: DecisionSettings,
) -> tuple[Rule, list[str | None]]:
    """Returns the acceptance rule, and the track of each of its pools.

    An acceptance rate applies to the papers that are reviewed or were rejected early. `rejected`
    has the papers whose reviews recommend rejection. They do not compete, so places may stay empty.
    """
    tracks = {fold(paper.track): paper.track for paper in papers}
    rates = {fold(track): rate for track, rate in settings.track_rates.items()}
    counts = {fold(track): count for track, count in settings.track_counts.items()}
    if unknown := sorted({*rates, *counts} - tracks.keys()):
        setting = _cap_setting(unknown[0], settings)
        raise BadInputError(
            f"A cap is set for the track {shown(unknown[0])}, but the papers' tracks are "
            f"{listed(filter(None, tracks.values())) or 'none'}.",
            [Fault(field=setting, message="names a track that no paper has")],
        )
    capped = tracks.keys() if settings.per_track else {*rates, *counts}
    paper_tracks = (fold(paper.track) for paper in papers)
    names = [track if track in capped else _COMMON_POOL for track in paper_tracks]
    pool_of = positions(sorted(set(names)))
    pools = np.array([pool_of[name] for name in names])

    def cap(name: str, size: int) -> int:
        count = counts.get(name, None if name in rates else settings.acceptance_count)
        rate = rates.get(name, settings.acceptance_rate)
        return places(rate, size) if count is None else int(count)

    closed = np.array([paper.is_closed for paper in papers])
    sizes = np.bincount(pools[reviewed | closed], minlength=len(pool_of))
    caps = [cap(name, int(sizes[pool])) for name, pool in pool_of.items()]
    eligible = reviewed & ~closed & np.array([paper.id not in rejected for paper in papers])
    rule = Rule(pools, np.array(caps), _forced(papers, eligible, overrides), eligible)
    for name, pool in pool_of.items():
        overridden = np.flatnonzero((pools == pool) & (rule.forced > 0))
        chosen = [papers[at].id for at in overridden.tolist()]
        if len(chosen) > caps[pool]:
            where = f" in the track {shown(tracks[name])}" if name in tracks else ""
            message = f"is too low for the overrides of papers {listed(chosen)}"
            raise BadInputError(
                f"Overrides accept more papers{where} than the cap of {caps[pool]}. Raise the cap, "
                "or take an override back.",
                [Fault(field=_cap_setting(name, settings), message=message, papers=chosen)],
            )
    return rule, [tracks.get(name) for name in pool_of]


def out_by_reviews(
    papers: Sequence[Paper], rejected: Collection[str], overrides: Collection[str]
) -> Bools:
    """Marks the papers that are out of the competition only because their reviews reject them."""
    return np.array([p.id in rejected and not (p.is_closed or p.id in overrides) for p in papers])


def explained(rule: Rule, tracks: list[str | None], settings: DecisionSettings) -> list[Notice]:
    """Warns of a number to accept that no pool uses, and lists caps whose total could surprise."""
    names = [_COMMON_POOL if track is None else fold(track) for track in tracks]
    sources = [_cap_setting(name, settings) for name in names]
    is_unused = settings.acceptance_count is not None and _COUNT not in sources
    unused = [DecisionNotice.COUNT_UNUSED()] if is_unused else []
    has_own = settings.track_counts or settings.track_rates
    if len(tracks) < 2 or not (has_own or settings.acceptance_count is not None):
        return unused
    return unused + [
        DecisionNotice.CAPS_ADD_UP(
            total=rule.caps.sum(),
            places=cap,
            pool="the other papers" if track is None else f"the track {shown(track)}",
            setting=source,
        )
        for track, cap, source in zip(tracks, rule.caps.tolist(), sources, strict=True)
    ]


def _forced(papers: Sequence[Paper], is_ranked: Bools, overrides: Mapping[str, Override]) -> Ints:
    """Returns `Rule.forced`: overrides decide, and any other paper that is not ranked is out."""
    forced = np.where(is_ranked, 0, -1)
    for at, paper in enumerate(papers):
        if override := overrides.get(paper.id):
            forced[at] = 1 if override.decision == "accept" else -1
    return forced


def _cap_setting(pool: str, settings: DecisionSettings) -> str:
    """Returns the name of the setting that gives a pool its cap."""
    if pool in map(fold, settings.track_counts):
        return "decisions.track_counts"
    if pool in map(fold, settings.track_rates):
        return "decisions.track_rates"
    if settings.acceptance_count is not None:
        return _COUNT
    return "decisions.acceptance_rate"
