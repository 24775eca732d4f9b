"""Results as somebody sees them who is in conflict with some of the papers.

Each figure is worked out again from the other papers, or left out: a total would give away the
hidden ones by subtraction. A field that is not named here is not shown.
"""

from collections import Counter, defaultdict
from typing import Any, TypeVar

import sqlalchemy as sa
from pydantic import BaseModel

from peerage.services.gateway.reporting.decision_tables import RANKING
from peerage.shared.api.assignments import (
    AssignmentSummary,
    Candidates,
    Change,
    OpenSeats,
    Shortage,
    Swaps,
    TrialSummary,
)
from peerage.shared.api.decisions import DecisionsSummary, StoredOverride, Variances
from peerage.shared.api.jobs import Kind
from peerage.shared.api.problems import Problem
from peerage.shared.api.records import Pair
from peerage.shared.api.resources import Difference
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import Fault, ForbiddenError, listed
from peerage.shared.notices import (
    Notice,
    RecruitingNotice,
    RunNotice,
)
from peerage.shared.records.conflicts import authors_of
from peerage.shared.records.screens import Screen
from peerage.shared.results import assignments, runs
from peerage.shared.results.runs import (
    AnyRun,
    StoredAssignment,
    StoredDecisions,
)
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row, Tx

Model = TypeVar("Model", bound=BaseModel)
OfPaper = TypeVar("OfPaper", Change, Difference, OpenSeats, Pair, StoredOverride)

_WITHHELD = "Withheld, as it may be about a paper that you are in conflict with."


def summary(tx: Tx, run: AnyRun, screen: Screen) -> Any:
    """Returns a run's summary, or raises ForbiddenError if too little of it could be shown."""
    whole = run.summary
    if not screen:
        return whole
    match run.kind:
        case Kind.ASSIGNMENT:
            return _assignment(tx, run, screen)
        case Kind.TRIAL:
            return TrialSummary(**dict(_assignment(tx, run, screen)), beside=whole.beside)
        case Kind.DECISIONS:
            return _decisions(tx, run, screen)
        case Kind.AUDIT:
            screen.require_nothing_hidden()
    return _with(whole, **_screened_fields(tx, run, screen))


def _screened_fields(tx: Tx, run: AnyRun, screen: Screen) -> dict[str, Any]:
    """Returns the fields of a run's summary that must differ for this viewer."""
    whole = run.summary
    shown: dict[str, Any] = {}
    match run.kind:
        case Kind.IMPORT:
            shown["changes"] = {kind: _with(own, details=[]) for kind, own in whole.changes.items()}
            shown["differences"] = _of_open_papers(whole.differences, screen)
            sender = tx.scalar(sa.select(schema.jobs.c.requested_by).filter_by(id=run.id))
            shown["untold"] = whole.untold if sender in screen.callers else []
        case Kind.LETTERS if not covers_no_hidden_paper(run, screen):
            shown = {"letters": 0, "recipients": {}, "told_before": 0}
        case Kind.RECRUITING if not covers_no_hidden_paper(run, screen):
            shown = {"papers": 0, "min_fit": None, "candidates": 0}
            shown |= {"gaps": [], "recruits": [], "duties": []}
        case Kind.CHECK:
            shown = {"open": {}, "reviews": 0}
        case Kind.SCORES:
            shown["best_scores"] = runs.histogram([])
            shown["coverage"] = _with(
                whole.coverage,
                papers_without_text=_open(whole.coverage.papers_without_text, screen),
                papers_nobody_knows=_open(whole.coverage.papers_nobody_knows, screen),
            )
        case Kind.EVALUATION:
            shown["models"] = [_with(model, top_scores=[]) for model in whole.models]
        case Kind.ELICITATION:
            shown["papers"] = _open(whole.papers, screen)
    return shown


def covers_no_hidden_paper(run: AnyRun, screen: Screen) -> bool:
    """Returns whether the files or letters that a run's job wrote may be shown as they are."""
    if run.kind == Kind.LETTERS and run.summary.kind == "invitation":
        return True
    may_leave_out = run.kind in (Kind.EXPORT, Kind.LETTERS, Kind.RECRUITING)
    return screen.hidden.issubset(run.summary.left_out if may_leave_out else ())


def notices(run: AnyRun, screen: Screen) -> list[Notice]:
    """Returns those of a run's notices that tell nothing of the hidden papers."""
    if screen and run.kind in (*runs.WITH_PANELS, Kind.DECISIONS):
        # Even a notice about an open paper can follow from the hidden papers' seats or reviews.
        return [RunNotice.FIGURES_SCREENED()]
    if run.kind == Kind.EXPORT and not covers_no_hidden_paper(run, screen):
        return [RunNotice.EXPORT_WITHHELD()]  # A missing notice would reveal that there was one.
    if run.kind == Kind.LETTERS and not covers_no_hidden_paper(run, screen):
        return [RunNotice.LETTERS_WITHHELD()]
    if run.kind == Kind.RECRUITING and not covers_no_hidden_paper(run, screen):
        return [RecruitingNotice.RECRUITING_WITHHELD()]
    return [notice for notice in run.notices if not notice.may_concern(screen.hidden)]


def problem(job: Row, screen: Screen) -> Problem:
    """Returns why a job failed. Of another person's job, that is withheld altogether."""
    error = Problem(**job.error)
    if not screen:
        return error
    if job.requested_by not in screen.callers:
        return error.model_copy(update={"detail": _WITHHELD, "errors": []})

    def is_open(fault: Fault) -> bool:
        # A job that waited for an import has its faults, perhaps of another person's file.
        is_inherited = bool(fault.file and fault.row) and job.kind != Kind.IMPORT
        names_its_papers = "papers" in fault.model_fields_set  # Those of older jobs do not.
        return names_its_papers and screen.hidden.isdisjoint(fault.papers) and not is_inherited

    faults = [fault if is_open(fault) else Fault(message=_WITHHELD) for fault in error.errors]
    detail = error.detail if all(map(is_open, error.errors)) else _WITHHELD
    return error.model_copy(update={"detail": detail, "errors": faults})


def ring_closers(tx: Tx, scope: Scope, run: str, screen: Screen) -> set[str]:
    """Returns the authors for whom a hidden panel decides whether they close a forbidden ring.

    Whether such a person may join a paper would tell who is on that panel.
    """
    if not screen:
        return set()
    settings = assignments.usable(tx, scope.conference, run).summary.settings
    authors = authors_of(tx, scope)
    if settings.forbid_rings > 2 and "forbid_rings" not in settings.soft:
        return {author for _, author in authors}
    rules = {
        "forbid_rings": settings.forbid_rings,
        "no_mutual_reviewing": settings.no_mutual_reviewing,
    }
    is_hard = any(is_set and rule not in settings.soft for rule, is_set in rules.items())
    return {author for paper, author in authors if is_hard and paper in screen.hidden}


def require_no_ring_closers(tx: Tx, scope: Scope, swaps: Swaps, screen: Screen) -> None:
    added = {swap.add for swap in swaps.swaps}
    if screen and (names := ring_closers(tx, scope, swaps.base, screen).intersection(added)):
        raise ForbiddenError(
            f"Whether {listed(sorted(names))} would close a ring of reviewers could depend on a "
            "paper that you are in conflict with, so another organizer has to make this swap."
        )


def candidates(tx: Tx, scope: Scope, run: str, whole: Candidates, screen: Screen) -> Candidates:
    """Returns the candidates without those who could close a ring through a hidden paper."""
    closers = ring_closers(tx, scope, run, screen)
    return _with(whole, items=[each for each in whole.items if each.reviewer not in closers])


def _assignment(tx: Tx, run: StoredAssignment, screen: Screen) -> AssignmentSummary:
    whole = run.summary
    pairs = tx.execute(screen.rows(runs.rows(run.kind, run.id))).all()
    reviews = [pair for pair in pairs if pair.role == "reviewer"]
    sums: defaultdict[str, float] = defaultdict(float)
    for pair in reviews:
        sums[pair.paper] += pair.score
    sizes = Counter(pair.paper for pair in reviews)

    def loads(role: str) -> Counter[int]:
        return Counter(Counter(pair.reviewer for pair in pairs if pair.role == role).values())

    shown = ["inputs", "solve_seconds", "status", "time_limit_hit", "base", "weights"]
    shown += ["reviewers", "conflicts", "papers", "seniors"]
    return AssignmentSummary(
        **{name: getattr(whole, name) for name in shown},
        settings=_with(whole.settings, seed=None),  # With the seed, they could repeat the draw.
        total=sum(sums.values()) if sums else None,
        worst_paper=min(sums.values(), default=None),
        weakest_fit=min((sums[paper] / size for paper, size in sizes.items()), default=None),
        shortage=whole.shortage and _shortage(whole.shortage, screen),
        open_seats=_of_open_papers(whole.open_seats, screen),
        held_back={p: why for p, why in whole.held_back.items() if p not in screen.hidden},
        changes=_of_open_papers(whole.changes, screen),
        pairs=len(reviews),
        scores=runs.histogram([pair.score for pair in reviews]),
        loads=dict(sorted(loads("reviewer").items())),
        area_chair_loads=dict(sorted(loads("area_chair").items())),
        bids={},
        mutual_reviewing=[],
    )


def _shortage(whole: Shortage, screen: Screen) -> Shortage:
    return Shortage(
        **whole.model_dump(include={"role", "rule", "missing", "proven"}),
        papers=_open(whole.papers, screen),
        reviewers=[],
        explanation=f"There is no full assignment under `{whole.rule}`.",
        fixes=[],
    )


def _decisions(tx: Tx, run: StoredDecisions, screen: Screen) -> DecisionsSummary:
    whole = run.summary
    papers = tx.execute(RANKING.rows(run.id, screen)).all()
    accepted = [paper for paper in papers if paper.decision == "accept"]
    reviews = sa.select(*schema.calibrated_reviews.c["paper", "calibrated"])
    reviews = screen.rows(reviews.filter_by(run_id=run.base_id or run.id, role="reviewer"))
    calibrated = [round(review.calibrated, 1) for review in tx.execute(reviews)]
    return DecisionsSummary(
        settings=whole.settings,
        inputs=whole.inputs,
        solve_seconds=whole.solve_seconds,
        variances=Variances(**{name: round(value, 1) for name, value in whole.variances}),
        meta_review_variance=None,
        accepted=len(accepted),
        undecided=whole.undecided and sum(paper.decision == "undecided" for paper in papers),
        awaiting_reviews=_open(whole.awaiting_reviews, screen),
        papers=len(papers),
        reviews=len(calibrated),
        discuss=sum(paper.discuss for paper in papers),
        threshold=min((p.score_index for p in accepted if not p.override), default=None),
        pools=[],
        second_committee=None,
        more_reviews=[each for each in whole.more_reviews if each.id not in screen.hidden],
        awards=_open(whole.awards, screen),
        similar_reviews=[
            group
            for group in whole.similar_reviews
            if _of_open_papers(group.reviews, screen) == group.reviews
        ],
        overrides=_of_open_papers(whole.overrides, screen),
        score_indexes=runs.histogram([paper.score_index for paper in papers]),
        calibrated_scores=runs.histogram(calibrated, 30),
    )


def _with(model: Model, **values: object) -> Model:
    return model.model_copy(update=values)


def _open(papers: list[str], screen: Screen) -> list[str]:
    return [paper for paper in papers if paper not in screen.hidden]


def _of_open_papers(items: list[OfPaper], screen: Screen) -> list[OfPaper]:
    return [item for item in items if item.paper not in screen.hidden]
