"""From the settings and the chair's overrides to the rule."""

import numpy as np

from peerage.services.decisions.jobs.inputs import Inputs
from peerage.services.decisions.methods.rule import Rule, places
from peerage.shared.api.settings import DecisionSettings
from peerage.shared.domain.ids import positions
from peerage.shared.domain.names import fold
from peerage.shared.errors import BadInputError, counted, listed, shown


def rule_of(inputs: Inputs, settings: DecisionSettings) -> tuple[Rule, list[str | None]]:
    """Also the track of each pool. Only papers with reviews count toward a rate."""
    tracks = {fold(paper.track): paper.track for paper in inputs.papers}
    rates, counts = (
        {fold(t): cap for t, cap in caps.items()}
        for caps in (settings.track_rates, settings.track_counts)
    )
    if unknown := sorted({*rates, *counts} - tracks.keys()):
        raise BadInputError(
            f"A cap is set for the track {shown(unknown[0])}, but the papers' tracks are "
            f"{listed(filter(None, tracks.values())) or 'none'}."
        )
    own = tracks.keys() if settings.per_track else {*rates, *counts}
    names = [track if track in own else "\0" for track in (fold(p.track) for p in inputs.papers)]
    pool_of = positions(sorted(set(names)))
    pools, reviewed = np.array([pool_of[name] for name in names]), inputs.reviews.arrays.counts > 0

    def cap(name: str, papers: int) -> int:
        count = counts.get(name, None if name in rates else settings.acceptance_count)
        rate = rates.get(name, settings.acceptance_rate)
        return places(rate, papers) if count is None else int(count)

    caps = [cap(name, int(reviewed[pools == pool].sum())) for name, pool in pool_of.items()]
    verdicts = {paper: 1 if o.decision == "accept" else -1 for paper, o in inputs.overrides.items()}
    forced = [
        verdicts.get(p.id, 0 if has else -1) for p, has in zip(inputs.papers, reviewed, strict=True)
    ]
    rule = Rule(pools, np.array(caps), np.array(forced))
    for name, pool in pool_of.items():
        chosen = [
            inputs.papers[at].id for at in np.flatnonzero((pools == pool) & (rule.forced > 0))
        ]
        if len(chosen) > caps[pool]:
            where = f" in the track {shown(tracks[name])}" if name in tracks else ""
            raise BadInputError(
                f"Overrides accept {counted(len(chosen), 'paper')}{where} ({listed(chosen)}), "
                f"but the cap is {caps[pool]}. Raise it, or take one back."
            )
    return rule, [tracks.get(name) for name in pool_of]
