"""Explaining shortages that senior area chairs cause or suffer."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from peerage.services.matching.formulation.oversight import Oversight, senior_objection
from peerage.services.matching.formulation.panels import Panels
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.objectives import best_total
from peerage.services.matching.solvers.problem import Problem
from peerage.shared.api.assignments import Fix, Shortage
from peerage.shared.domain.hierarchy import SENIOR, SeniorOf
from peerage.shared.errors import counted, listed

_MAX_LOAD = "senior_area_chair_max_load"
_UNPROVEN = " The search ended without proving that no other choice of seniors would do."


def of_chairs(
    shortage: Shortage, oversight: Oversight, is_proven: bool, moves: SeniorOf
) -> Shortage:
    """Adds to a shortage of area chairs which seniors cannot take the papers concerned.

    `moves` has new seniors for some area chairs, if that would fill the seats.
    """
    seniors, closing = oversight.seniors, []
    for paper in shortage.papers:
        columns = np.flatnonzero(oversight.closed[seniors.row_of[paper]]).tolist()
        if names := [seniors.members[column].label for column in columns]:
            closing.append(f"paper {paper} ({listed(names, 3)})")
    if not closing:
        return shortage
    explanation = (
        f"{shortage.explanation} An area chair is not eligible where their senior area chair "
        f"cannot take the paper, which is so for {listed(closing, 5)}."
    )
    explanation += "" if is_proven else _UNPROVEN
    fixes = list(shortage.fixes)
    if moves:
        label_of = seniors.snapshot.label_of
        each = listed(f"{label_of(chair)} under {label_of(to)}" for chair, to in moves.items())
        records = [{"id": chair, "senior_area_chair": to} for chair, to in moves.items()]
        fixes.append(Fix(description=f"put {each}", reviewers=records))
        explanation += f" The seats can be filled if you put {each}."
    is_proven &= shortage.proven
    return shortage.model_copy(
        update={"explanation": explanation, "proven": is_proven, "fixes": fixes}
    )


def of_seniors(
    chairs: Panels, seniors: Panels, links: Problem, frozen: Collection[str], is_proven: bool
) -> Shortage | None:
    """Returns a shortage if an area chair has no senior, or has a paper their senior can't take."""
    formulation, senior_of = chairs.formulation, seniors.senior_of
    seated = set(seniors.formulation.pair_ids(seniors.pairs))
    papers, label_of = formulation.snapshot.participants.papers, formulation.snapshot.label_of
    alone = [
        (paper, chair)
        for paper, chair in formulation.pair_ids(chairs.pairs)
        if (paper, senior_of.get(chair)) not in seated
        and not (paper in frozen or papers[paper].is_closed)
    ]
    serving = [formulation.members[column].id for column in np.flatnonzero(links.demand).tolist()]
    if without := [chair for chair in serving if chair not in senior_of]:
        fixes = _more_room(seniors, links)
        rule, members, missing = _MAX_LOAD, without, len(without)
        explanation = (
            f"{counted(len(serving), 'area chair')} must each have a senior area chair, and the "
            f"seniors can take {len(senior_of):,} of them: {missing:,} missing. To fix it, "
            f"{fixes[0].description if fixes else 'add a senior, or raise their own `max_load`'}."
        )
    elif alone:
        fixes, rule, members, missing = [], SENIOR, sorted({c for _, c in alone}), len(alone)
        reasons = (
            senior_objection(formulation.snapshot, senior_of, (paper, chair))
            or f"{label_of(chair)} is under {label_of(senior_of[chair])}, "
            f"who cannot join the panel of paper {paper}"
            for paper, chair in alone
        )
        explanation = (
            "Area chairs must stay on papers that their seniors cannot take: "
            f"{listed(reasons, 5)}. To fix it, give the area chair another `senior_area_chair`, or "
            f"the paper another area chair.{'' if is_proven else _UNPROVEN}"
        )
    else:
        return None
    return Shortage(
        role=SENIOR,
        rule=rule,
        papers=list(dict.fromkeys(paper for paper, _ in alone)),
        reviewers=members,
        missing=missing,
        proven=is_proven or bool(without),
        explanation=explanation,
        fixes=fixes,
    )


def _more_room(seniors: Panels, links: Problem) -> list[Fix]:
    """Returns the fix with the lowest seniors' load that gives each area chair a senior, if any."""
    is_usual = np.array([member.limit is None for member in seniors.formulation.members])
    highest = int(links.demand.sum())
    for load in range(int(links.max_load[is_usual].min(initial=highest)) + 1, highest + 1):
        most = np.where(is_usual, np.maximum(links.max_load, load), links.max_load)
        roomier = replace(links, min_load=np.zeros_like(most), max_load=most)
        if most.sum() >= highest and not best_total(roomier, Budget()).short:
            return [Fix(description=f"raise `{_MAX_LOAD}` to {load}", settings={_MAX_LOAD: load})]
    return []
