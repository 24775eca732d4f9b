"""The assignment job: reviewers first, then area chairs."""

from collections.abc import Collection

import numpy as np

from peerage.services.matching.formulation import panels, snapshot
from peerage.services.matching.formulation.panels import AssignmentRequest, Panels
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.formulation.snapshot import Snapshot
from peerage.services.matching.formulation.sources import open_blend
from peerage.services.matching.jobs import recording
from peerage.services.matching.jobs.scoring import wait_for_scores
from peerage.services.matching.solvers import objectives
from peerage.shared.api.records import ROLES
from peerage.shared.api.settings import MatchingSettings
from peerage.shared.domain import conflicts
from peerage.shared.domain.panel_rules import Groups
from peerage.shared.domain.people import PairIds
from peerage.shared.errors import Place, ValidationReport, counted, listed, shown
from peerage.shared.records import queries
from peerage.shared.runtime.jobs.work import Done, Wait, Work

_KEPT = Place("assigned")


def run_assignment(work: Work, request: MatchingSettings) -> Done | Wait:
    with work.database.read() as tx:
        settings = queries.settings(tx, work.scope, {"matching": request.chosen()}).matching
        if wait := wait_for_scores(tx, work.scope):
            return wait
        found = snapshot.load(tx, work.scope, keep_proposed=settings.keep_proposed)
    return assign(
        work, found, settings, AssignmentRequest(must_stay(found, settings)), ValidationReport()
    )


def assign(
    work: Work,
    found: Snapshot,
    settings: MatchingSettings,
    brief: AssignmentRequest,
    report: ValidationReport,
) -> Done:
    budget, others = objectives.budget_of(settings), conflicts.other_ids(found.committee)
    taken, filled = set(brief.kept), list[Panels]()
    for done, role in enumerate(ROLES):
        side = Formulation(found, role)
        has_seats = settings.area_chairs_per_paper or len(side.numbered(brief.kept))
        if role == "reviewer":
            _warn_of_empty_groups(side.groups, settings, report)
        elif not (side.members and has_seats):
            continue
        work.progress(0.6 + 0.3 * done, f"Assigning {side.noun}s")
        in_another_role = [(paper, other) for paper, r in taken for other in others.get(r, ())]
        barred = [*brief.barred, *in_another_role]
        with open_blend(
            side, settings, work.blobs, ValidationReport() if done else report
        ) as blend:
            filled.append(panels.fill(side, blend, settings, brief, barred, budget))
        taken.update(side.named(filled[-1].pairs))
    return recording.record(work, filled, settings, brief, budget, report)


def _warn_of_empty_groups(
    groups: Groups, settings: MatchingSettings, report: ValidationReport
) -> None:
    named = [*settings.group_max, *settings.group_min, settings.reserve_group]
    for group in filter(None, named):
        if not groups.members(group).any():
            known = listed(sorted(groups.listed)) or "none"
            report.warn(f"No reviewer is in the group {shown(group)}; their groups are {known}")


def must_stay(found: Snapshot, settings: MatchingSettings) -> Collection[PairIds]:
    """They cannot be reconciled with a conflict, a demand or a load that they break alone."""
    report, kept = ValidationReport(), found.assigned - found.declines
    for paper, reviewer in sorted(kept):
        if reason := found.conflicts.get((paper, reviewer)):
            pair = f"reviewer {shown(reviewer)} must stay on paper {shown(paper)}"
            report.fault(_KEPT, None, f"{pair}, but has a conflict ({reason}); remove one")
    for side in (Formulation(found, role) for role in ROLES):
        if len(side.numbered(kept)):
            _check_counts(side, settings, kept, report)
    report.raise_faults()
    return kept


def _check_counts(
    side: Formulation,
    settings: MatchingSettings,
    kept: Collection[PairIds],
    report: ValidationReport,
) -> None:
    problem = side.problem(settings, kept=kept)
    panel, load = problem.counts(problem.kept)
    demand = "its reviewers_needed" if side.role == "reviewer" else "area_chairs_per_paper"
    for row in np.flatnonzero(panel > problem.demand).tolist():
        report.fault(
            _KEPT,
            "paper",
            f"{shown(side.papers[row].id)} must keep {counted(panel[row], side.noun)} "
            f"but needs {problem.demand[row]}; raise {demand}",
        )
    for column in np.flatnonzero(load > problem.max_load).tolist():
        report.fault(
            _KEPT,
            "reviewer",
            f"{shown(side.members[column].id)} must keep {counted(load[column], 'paper')} but "
            f"may have {problem.max_load[column]}; raise their max_load",
        )
