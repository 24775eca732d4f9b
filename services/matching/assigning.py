"""The assignment job: reviewers first, then area chairs."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from peerage.services.matching import inputs, objectives, panels, recording
from peerage.services.matching.formulation import Formulation
from peerage.services.matching.inputs import Inputs
from peerage.services.matching.panels import Brief, Panels
from peerage.services.matching.sources import open_blend
from peerage.shared import schema
from peerage.shared.api.records import ROLES
from peerage.shared.api.settings import MatchingSettings
from peerage.shared.catalogue import conflicts, views
from peerage.shared.catalogue.conflicts import Pair
from peerage.shared.errors import Findings, Place, counted, shown
from peerage.shared.jobs.work import Done, Wait, Work

_KEPT = Place("assigned")


def run_assignment(work: Work) -> Done | Wait:
    with work.database.read() as tx:
        settings = views.settings(tx, work.scope, {"matching": work.request}).matching
        if wait := inputs.scoring_first(tx, work.scope):
            return wait
        found = inputs.load(tx, work.scope)
        if settings.keep_proposed:
            found = replace(
                found, assigned=found.assigned | views.pair_set(tx, work.scope, schema.proposed)
            )
    return assign(work, found, settings, Brief(must_stay(found, settings)), Findings())


def assign(
    work: Work, found: Inputs, settings: MatchingSettings, brief: Brief, findings: Findings
) -> Done:
    budget, others = objectives.budget_of(settings), conflicts.other_ids(found.committee)
    taken, filled = set(brief.kept), list[Panels]()
    for done, role in enumerate(ROLES):
        side = Formulation(found, role)
        has_seats = settings.area_chairs_per_paper or len(side.numbered(brief.kept))
        if role == "reviewer":
            side.groups.warn_of_empty(settings, findings)
        elif not (side.members and has_seats):
            continue
        work.progress(0.6 + 0.3 * done, f"Assigning {side.noun}s")
        in_another_role = [(paper, other) for paper, r in taken for other in others.get(r, ())]
        barred = [*brief.barred, *in_another_role]
        with open_blend(side, settings, work.blobs, Findings() if done else findings) as blend:
            filled.append(panels.fill(side, blend, settings, brief, barred, budget))
        taken.update(side.named(filled[-1].pairs))
    return recording.record(work, filled, settings, brief, budget, findings)


def must_stay(found: Inputs, settings: MatchingSettings) -> Collection[Pair]:
    """They cannot be reconciled with a conflict, a demand or a load that they break alone."""
    findings, kept = Findings(), found.assigned - found.declines
    for paper, reviewer in sorted(kept):
        if reason := found.conflicts.get((paper, reviewer)):
            pair = f"reviewer {shown(reviewer)} must stay on paper {shown(paper)}"
            findings.fault(_KEPT, None, f"{pair}, but has a conflict ({reason}); remove one")
    for side in (Formulation(found, role) for role in ROLES):
        if len(side.numbered(kept)):
            _check_counts(side, settings, kept, findings)
    findings.raise_faults()
    return kept


def _check_counts(
    side: Formulation, settings: MatchingSettings, kept: Collection[Pair], findings: Findings
) -> None:
    problem = side.problem(settings, kept=kept)
    panel, load = problem.counts(problem.kept)
    demand = "its reviewers_needed" if side.role == "reviewer" else "area_chairs_per_paper"
    for row in np.flatnonzero(panel > problem.demand).tolist():
        findings.fault(
            _KEPT,
            "paper",
            f"{shown(side.papers[row].id)} must keep {counted(panel[row], side.noun)} "
            f"but needs {problem.demand[row]}; raise {demand}",
        )
    for column in np.flatnonzero(load > problem.max_load).tolist():
        findings.fault(
            _KEPT,
            "reviewer",
            f"{shown(side.members[column].id)} must keep {counted(load[column], 'paper')} but "
            f"may have {problem.max_load[column]}; raise their max_load",
        )
