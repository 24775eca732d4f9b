"""The notices of an assignment run: what a chair should know about its inputs and its result."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache
from itertools import pairwise

import numpy as np

from peerage.services.matching.formulation import integrity
from peerage.services.matching.formulation.areas import areas_of, plain_area
from peerage.services.matching.formulation.blend import Blend, pair_blocks
from peerage.services.matching.formulation.panels import AssignmentRequest, Panels
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.formulation.snapshot import MatchingSnapshot
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.pricing import best_sums
from peerage.shared.api.assignments import (
    IntegrityFinding,
    OpenSeats,
)
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.domain import duplicates
from peerage.shared.domain.affinity import BIDS, SUBJECTS
from peerage.shared.domain.hierarchy import SENIOR, unusable_seniors
from peerage.shared.domain.names import fold
from peerage.shared.domain.panel_rules import AUTHOR, distinct_fields
from peerage.shared.domain.people import PairIds, by_paper
from peerage.shared.domain.seats import Seats
from peerage.shared.errors import ValidationReport, listed
from peerage.shared.notices import MatchNotice
from peerage.shared.numerics.arrays import Floats

_MOST_FINDINGS_SHOWN = 20
_NOTABLE_GAP = 0.01


def notable_findings(
    findings: Sequence[IntegrityFinding], report: ValidationReport
) -> list[IntegrityFinding]:
    """Warns of strong integrity findings, and returns the first few that are more than weak."""
    for each in findings:
        if each.evidence == "strong":
            report.note(MatchNotice.BIDDING_RINGS(papers=each.papers, people=each.reviewers))
    if sum(each.finding == "ring" for each in findings) >= integrity.MOST_RINGS:
        report.note(MatchNotice.TOO_MANY_RINGS())
    return [each for each in findings if each.evidence != "weak"][:_MOST_FINDINGS_SHOWN]


def uncovered_subjects(panels: Panels, settings: MatchingSettings, report: ValidationReport) -> int:
    """Counts the papers' subjects that some reviewer has, but nobody on the paper's panel."""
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


@lru_cache(maxsize=1)  # so that a revision need not compute it again
def _subjects_known(subjects: tuple[tuple[str, ...], ...]) -> dict[str, set[int]]:
    """Returns, for each subject, the columns of the members who have it."""
    having = defaultdict(set)
    for column, own in enumerate(subjects):
        for area in areas_of(own):
            having[area].add(column)
    return dict(having)


def warn_of_papers_without_evidence(panels: Panels, blend: Blend, report: ValidationReport) -> None:
    """Warns of the papers that got reviewers although no source has any score for them."""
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
        for block, inside, cells in pair_blocks(rows * width, formulation.shape):
            is_blank[inside] = np.isnan(blend.sources[name](block)[cells // width]).all(axis=1)
        rows = rows[is_blank]
    report.note(*(MatchNotice.PAPERS_WITHOUT_EVIDENCE(formulation.papers[r].id) for r in rows))


def warn_of_seniors(
    snapshot: MatchingSnapshot, settings: MatchingSettings, last: Panels, report: ValidationReport
) -> None:
    """Warns of senior area chairs who are unusable, unused, or outside their load limits."""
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
    """Warns if the search hit its time limit, or ended outside the requested optimality gap."""
    if budget.ran_out:
        report.note(MatchNotice.TIME_LIMIT_HIT())
    elif gap > budget.gap + 1e-9:
        report.note(MatchNotice.GAP_NOT_REACHED(gap=gap, wanted=budget.gap))


def warn_of_overruled_pins(snapshot: MatchingSnapshot, report: ValidationReport) -> None:
    """Warns of the pinned pairs that are dropped because they now have a conflict of interest."""
    barred = snapshot.conflicts.barred
    for pair in sorted(snapshot.assigned & barred.keys()):
        report.note(MatchNotice.PINS_IN_CONFLICT(*pair, evidence=barred[pair].text))
    participants = snapshot.participants
    for paper, reviewer in sorted(snapshot.assigned - snapshot.pins - snapshot.reviewed):
        if paper in participants.papers and participants.committee[reviewer].dropped_out:
            report.note(MatchNotice.PINS_OF_DROPOUTS(paper, reviewer))


def warn_of_idle_rules(
    formulation: Formulation, settings: MatchingSettings, report: ValidationReport
) -> None:
    """Warns of rules that cannot apply for lack of data, and refuses a mistyped group name."""
    idle = {}
    for field in distinct_fields(settings):
        if not any(getattr(member, field) for member in formulation.members):
            idle[f"distinct.{field}"] = f"no reviewer has any {field}"
    if (settings.no_mutual_reviewing or settings.forbid_rings) and not len(formulation.authors):
        rule = "forbid_rings" if settings.forbid_rings else "no_mutual_reviewing"
        idle[rule] = "no paper has a reviewer's address among its authors"
    if settings.cover_subjects and not any(member.subjects for member in formulation.members):
        idle["cover_subjects"] = "no reviewer has any subjects"
    report.note(*(MatchNotice.RULE_IDLE(rule=rule, reason=why) for rule, why in idle.items()))
    groups = formulation.groups
    named = [*settings.group_max, *settings.group_min, settings.reserve_group]
    for group in filter(None, named):
        if group != AUTHOR and get_close_matches(fold(group), groups.listed, cutoff=0.75):
            groups.require(group, "matching")  # A mistyped group would turn its rule off.
        elif not groups.members(group).any():
            known = listed(sorted(groups.listed)) or "none"
            report.note(MatchNotice.GROUP_EMPTY(group=group, known=known))


def warn_of_weak_draws(filled: Sequence[Panels], report: ValidationReport) -> None:
    """Warns where a random assignment is less random, or less good, than the settings ask for."""
    for panels in filled:
        if panels.solved is None:
            continue
        noun, cap = panels.formulation.noun, panels.solved.totals.problem.cap
        wanted = float(panels.problem.cap)
        if cap > panels.problem.cap:
            report.note(
                MatchNotice.PROBABILITY_CAP_RAISED(role=noun, wanted=wanted, used=float(cap))
            )
        if undrawn := panels.solved.undrawn:
            report.note(MatchNotice.SEATS_NOT_DRAWN(count=undrawn, role=noun, wanted=wanted))
        if lottery := panels.solved.solution.lottery:
            if (gap := panels.solved.verdict.gap) > _NOTABLE_GAP and not panels.shortage:
                report.note(MatchNotice.PROBABILITIES_NOT_OPTIMAL(role=noun, gap=gap))
            if lottery.among:
                report.note(MatchNotice.DRAW_AMONG_FEW(count=lottery.among, role=noun))


def warn_of_weak_panels(
    panels: Panels,
    sums: Floats,
    settings: MatchingSettings,
    request: AssignmentRequest,
    report: ValidationReport,
) -> None:
    """Warns of papers under `min_paper_score`, or of worst-off papers that cannot do better."""
    problem = panels.problem
    papers = panels.formulation.papers
    sums = np.where(problem.demand > 0, sums, np.inf)
    if settings.min_paper_score is not None:
        under = np.flatnonzero(sums < settings.min_paper_score - 1e-7)
        report.note(*(MatchNotice.UNDER_MINIMUM_SCORE(papers[at].id) for at in under))
    elif settings.objective == "fair" and request.base is None:
        pinned = (sums <= sums.min() + 1e-9) & (sums >= best_sums(problem) - 1e-9)
        if pinned.any() and np.isfinite(sums.min()):
            worst = np.flatnonzero(pinned)
            report.note(*(MatchNotice.WORST_PAPERS_CANNOT_GAIN(papers[at].id) for at in worst))


def warn_of_unwanted_seats(
    snapshot: MatchingSnapshot,
    seats: Seats,
    parts: Mapping[PairIds, dict[str, float]],
    request: AssignmentRequest,
    report: ValidationReport,
) -> None:
    """Warns of new seats that go against a bid, and of panels with people to be kept apart."""
    unwilling = (p for p, own in parts.items() if own.get(BIDS) == 0 and p not in request.kept)
    report.note(*(MatchNotice.UNWILLING_SEATS(*pair) for pair in sorted(unwilling)))
    beside = (pair for pair in snapshot.apart_from(seats) if pair in seats)
    for paper, chair in sorted({pair for pair in beside if seats[pair].role != "reviewer"}):
        others = (r for _, r in snapshot.apart_from([(paper, chair)]) if (paper, r) in seats)
        if reviewers := [r for r in others if seats[paper, r].role == "reviewer"]:
            role = seats[paper, chair].role.replace("_", " ")
            report.note(MatchNotice.KEPT_SEATS_NOT_APART(paper, chair, people=reviewers, role=role))
    _warn_of_chairs_with_coauthors(snapshot, seats, report)


def _warn_of_chairs_with_coauthors(
    snapshot: MatchingSnapshot, seats: Seats, report: ValidationReport
) -> None:
    """Names each area chair who has written with a reviewer of the same paper."""
    for paper, panel in sorted(by_paper(seats if snapshot.coauthors else ()).items()):
        reviewers = [name for name in panel if seats[paper, name].role == "reviewer"]
        for chair in (name for name in panel if seats[paper, name].role == "area_chair"):
            if own := [
                r for r in reviewers if (min(chair, r), max(chair, r)) in snapshot.coauthors
            ]:
                report.note(MatchNotice.CHAIRS_WITH_COAUTHORS(paper, chair, people=own))


def ask_about_probable_authors(
    snapshot: MatchingSnapshot, open_seats: Iterable[OpenSeats], report: ValidationReport
) -> None:
    """Asks the chair about each probable author who could have filled a seat that is still open."""
    committee, conflicts = snapshot.participants.committee, snapshot.conflicts
    lacking = {(each.paper, each.role) for each in open_seats}
    for paper, name in sorted(conflicts.probable_authors if lacking else ()):
        if (paper, committee[name].role) in lacking:
            evidence = conflicts.suspected[paper, name].text
            report.note(MatchNotice.SEAT_OPEN_FOR_AUTHOR(paper, name, evidence=evidence))


def warn_of_suspected_conflicts(
    snapshot: MatchingSnapshot, seats: Seats, report: ValidationReport
) -> None:
    """Warns of assigned pairs with a suspected conflict, and of members who are listed twice."""
    suspected = snapshot.conflicts.suspected
    for pair in filter(suspected.among(seats).__contains__, seats):
        report.note(MatchNotice.SUSPECTED_SEATS(*pair, evidence=suspected[pair].text))
    report.note(*duplicates.suspected_duplicates(snapshot.committee))
    report.note(*duplicates.doubled_entries(snapshot.committee))
