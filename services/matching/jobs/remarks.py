"""What a chair should know of an assignment that breaks no rule."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from peerage.services.matching.formulation import integrity
from peerage.services.matching.formulation.areas import areas_of, plain_area
from peerage.services.matching.formulation.base_run import BaseRun
from peerage.services.matching.formulation.bids import Bids
from peerage.services.matching.formulation.blend import Blend, blocks_of
from peerage.services.matching.formulation.panels import Panels
from peerage.services.matching.formulation.snapshot import Snapshot
from peerage.services.matching.solvers.budget import Budget
from peerage.shared.api.assignments import IntegrityFinding
from peerage.shared.api.settings import MatchingSettings
from peerage.shared.domain.affinity import BIDS, SUBJECTS
from peerage.shared.domain.hierarchy import SENIOR, unusable_seniors
from peerage.shared.errors import ValidationReport
from peerage.shared.notices import MatchNotice

_MOST_FINDINGS_SHOWN = 20


def integrity_of(
    panels: Panels, blend: Blend, settings: MatchingSettings, base: BaseRun | None
) -> list[IntegrityFinding]:
    """Returns the findings. A revision's are only those with some evidence, for its summary."""
    formulation = panels.formulation
    if not (base and base.run and base.has_todays_scores and "integrity" in base.run.summary):
        return integrity.find(formulation, blend, settings, panels.pairs)
    added = panels.parts.keys() - base.seats.keys()  # All who are new are among those.
    former = formulation.numbered(base.seats)
    removed = formulation.named(np.setdiff1d(former, panels.pairs, assume_unique=True))
    moved = {reviewer for _, reviewer in (*added, *removed, *base.lost)}
    earlier = [IntegrityFinding(**each) for each in base.run.summary["integrity"]]
    touched = [each for each in earlier if moved.intersection(each.reviewers)]
    if any(each.finding == "bids" for each in touched):  # They say who got what.
        return integrity.find(formulation, blend, settings, panels.pairs)
    bids = Bids(formulation, settings)
    if base.has_todays_authors and not touched and not any(bids.is_positive(*p) for p in added):
        return earlier
    rings = integrity.rings_that_were_bid_for(formulation, blend, settings, panels.pairs)
    return integrity.ranked([*rings, *(each for each in earlier if each.finding == "bids")])


def notable(
    findings: Sequence[IntegrityFinding], report: ValidationReport
) -> list[IntegrityFinding]:
    """Returns the first few findings that have more than weak evidence, and warns of the strong."""
    for each in findings:
        if each.evidence == "strong":
            report.note(MatchNotice.BIDDING_RINGS(papers=each.papers, people=each.reviewers))
    if sum(each.finding == "ring" for each in findings) >= integrity.MOST_RINGS:
        report.note(MatchNotice.TOO_MANY_RINGS())
    return [each for each in findings if each.evidence != "weak"][:_MOST_FINDINGS_SHOWN]


def uncovered_subjects(panels: Panels, settings: MatchingSettings, report: ValidationReport) -> int:
    """Counts the subjects that some reviewer has, but none on the panel."""
    formulation = panels.formulation
    known = _subjects_known(tuple(tuple(member.subjects) for member in formulation.members))
    papers, reviewers = panels.problem.split(panels.pairs)
    starts = np.searchsorted(papers, np.arange(len(formulation.papers) + 1)).tolist()
    columns = reviewers.tolist()
    lacking = []
    for paper, (start, stop) in zip(formulation.papers, pairwise(starts), strict=True):
        for subject in paper.subjects if stop > start else ():
            having = known.get(plain_area(subject))
            if having and having.isdisjoint(columns[start:stop]):
                lacking.append(MatchNotice.SUBJECTS_UNCOVERED(paper.id, area=subject))
    if settings.cover_subjects:
        report.note(*lacking)
    return len(lacking)


@lru_cache(maxsize=1)  # A revision finds it ready.
def _subjects_known(subjects: tuple[tuple[str, ...], ...]) -> dict[str, set[int]]:
    """Returns the columns of those who have each subject."""
    having = defaultdict(set)
    for column, own in enumerate(subjects):
        for area in areas_of(own):
            having[area].add(column)
    return dict(having)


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
    report.note(*(MatchNotice.PAPERS_WITHOUT_EVIDENCE(formulation.papers[r].id) for r in rows))


def warn_of_seniors(
    snapshot: Snapshot, settings: MatchingSettings, last: Panels, report: ValidationReport
) -> None:
    """Warns where the seniors are not as their records or the settings ask."""
    report.note(*unusable_seniors(snapshot.committee))
    if last.formulation.role != SENIOR:
        if snapshot.has_seniors:
            report.note(MatchNotice.SENIORS_IDLE())
        return
    loads = Counter(last.senior_of.values())
    for senior in last.formulation.members:
        load, least = loads[senior.id], senior.min_load or 0
        most = settings.senior_area_chair_max_load if senior.limit is None else senior.limit
        if most is not None and load > most:
            report.note(MatchNotice.SENIORS_OVER_LIMIT(person=senior.id, load=load, limit=most))
        elif load < least and most != 0:
            report.note(MatchNotice.SENIORS_UNDER_MINIMUM(person=senior.id, load=load, limit=least))


def warn_of_an_early_end(gap: float, budget: Budget, report: ValidationReport) -> None:
    """Says why the search ended, unless it came as near to its bound as was asked."""
    if budget.ran_out:
        report.note(MatchNotice.TIME_LIMIT_HIT())
    elif gap > budget.gap + 1e-9:
        report.note(MatchNotice.GAP_NOT_REACHED(gap=gap, wanted=budget.gap))
