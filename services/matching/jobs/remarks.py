"""What a chair should know of an assignment that breaks no rule."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from peerage.services.matching.formulation import integrity
from peerage.services.matching.formulation.areas import areas_of
from peerage.services.matching.formulation.base_run import BaseRun
from peerage.services.matching.formulation.blend import Blend, blocks_of
from peerage.services.matching.formulation.panels import Panels
from peerage.shared.api.assignments import IntegrityFinding
from peerage.shared.api.settings import MatchingSettings
from peerage.shared.domain.sources import BIDS, SUBJECTS
from peerage.shared.errors import ValidationReport, counted, listed

_MOST_FINDINGS_SHOWN = 20


def integrity_of(
    panels: Panels, blend: Blend, settings: MatchingSettings, base: BaseRun | None
) -> list[IntegrityFinding]:
    """Returns the findings. A revision's are only those with some evidence, for its summary."""
    formulation = panels.formulation
    if not (base and base.run and base.has_todays_scores and "integrity" in base.run.summary):
        return integrity.find(formulation, blend, settings, panels.pairs)
    moved = {r for _, r in set(formulation.named(panels.pairs)) ^ base.seats.keys()}
    earlier = [IntegrityFinding(**each) for each in base.run.summary["integrity"]]
    of_bids = [each for each in earlier if each.finding == "bids"]
    if any(moved.intersection(each.reviewers) for each in of_bids):  # They say who got what.
        return integrity.find(formulation, blend, settings, panels.pairs)
    rings = integrity.rings_that_were_bid_for(formulation, blend, settings, panels.pairs)
    return integrity.ranked([*rings, *of_bids])


def notable(
    findings: Sequence[IntegrityFinding], report: ValidationReport
) -> list[IntegrityFinding]:
    """Returns the first few findings that have more than weak evidence, and warns of the strong."""
    if strong := [each for each in findings if each.evidence == "strong"]:
        groups = listed((" with ".join(each.reviewers) for each in strong), 3)
        report.warn(
            f"In {counted(len(strong), 'ring')}, reviewers bid for each other's papers, some far "
            f"from their expertise: {groups}. integrity.csv has the evidence, which proves nothing"
        )
    if sum(each.finding == "ring" for each in findings) >= integrity.MOST_RINGS:
        report.warn("There are too many rings for integrity.csv, which lacks some of the longest")
    return [each for each in findings if each.evidence != "weak"][:_MOST_FINDINGS_SHOWN]


def uncovered_subjects(panels: Panels, settings: MatchingSettings, report: ValidationReport) -> int:
    """Counts, and warns of, the papers' subjects that some reviewer has but none on the panel."""
    formulation = panels.formulation
    known = [areas_of(member.subjects) for member in formulation.members]
    anywhere: set[str] = set().union(*known)
    covered = defaultdict(set)
    for pair in panels.pairs.tolist():
        row, column = divmod(pair, len(known))
        covered[row].update(known[column])
    lacking = [
        f"{subject} on paper {formulation.papers[row].id}"
        for row, own in covered.items()
        for area, subject in areas_of(formulation.papers[row].subjects).items()
        if area in anywhere and area not in own
    ]
    if lacking:
        remedy = "Raise" if settings.cover_subjects else "Set"
        report.warn(
            f"Nobody on the panel has the subject {listed(lacking)}. {remedy} "
            "matching.cover_subjects to reward panels that do"
        )
    return len(lacking)


def warn_of_papers_without_evidence(panels: Panels, blend: Blend, report: ValidationReport) -> None:
    """Names the papers that were given reviewers although no source says anything of them."""
    formulation, width = panels.formulation, panels.problem.width
    filled = np.unique(np.setdiff1d(panels.pairs, panels.problem.kept) // width)
    doubtful = [
        row
        for row in filled.tolist()
        if not (SUBJECTS in blend.weights and formulation.papers[row].subjects)
        and not (BIDS in blend.weights and formulation.papers[row].id in formulation.snapshot.bids)
    ]
    rows = np.array(doubtful if blend.weights else [], np.int64)
    for name in blend.weights.keys() - {SUBJECTS, BIDS}:
        is_blank = np.empty(len(rows), bool)
        for block, inside, cells in blocks_of(rows * width, formulation.shape):
            is_blank[inside] = np.isnan(blend.sources[name](block)[cells // width]).all(axis=1)
        rows = rows[is_blank]
    if papers := [formulation.papers[row].id for row in rows.tolist()]:
        report.warn(
            f"There are no scores, subjects or bids for {counted(len(papers), 'paper')}, so their "
            f"reviewers were chosen by loads and conflicts alone: {listed(papers, 20)}"
        )
