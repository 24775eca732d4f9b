"""Results as somebody sees them who is in conflict with some of the papers.

Each figure is worked out again from the other papers, or left out: a total would give away the
hidden ones by subtraction. A field that is not named here is not shown.
"""

from collections import Counter, defaultdict
from typing import Any

import sqlalchemy as sa

from peerage.services.gateway.reporting.decision_tables import RANKING
from peerage.shared.api.assignments import Breach, Candidates, Swaps, SwapVerdict
from peerage.shared.api.jobs import Kind
from peerage.shared.api.problems import Problem
from peerage.shared.api.settings import MatchingSettings
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import Fault, ForbiddenError, listed
from peerage.shared.notices import (
    Notice,
    RunNotice,
)
from peerage.shared.records.participants import authors_of
from peerage.shared.records.screens import Screen
from peerage.shared.results import assignments, runs
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row, Tx

Summary = dict[str, Any]

_WITHHELD = "Withheld, as it may be about a paper that you are in conflict with."
_PLAIN_FIELDS = ("settings", "inputs", "solve_seconds")


def summary(tx: Tx, run: Row, screen: Screen) -> Summary:
    """Returns a run's summary, or raises ForbiddenError if too little of it could be shown."""
    whole: Summary = run.summary
    if not screen:
        return whole
    if run.kind == Kind.ASSIGNMENT:
        return _assignment(tx, run, screen)
    if run.kind == Kind.DECISIONS:
        return _decisions(tx, run, screen)
    if run.kind == Kind.AUDIT:
        screen.require_nothing_hidden()
    shown = dict(whole)
    if run.kind == Kind.IMPORT:
        shown["changes"] = {kind: each | {"details": []} for kind, each in whole["changes"].items()}
        shown["differences"] = _of_open_papers(whole.get("differences", []), screen)
    elif run.kind == Kind.SCORES:
        shown["best_scores"] = runs.histogram([])
        shown["coverage"] = whole["coverage"] | {
            name: _open(whole["coverage"][name], screen)
            for name in ("papers_without_text", "papers_nobody_knows")
        }
    elif run.kind == Kind.EVALUATION:
        shown["models"] = [model | {"top_scores": []} for model in whole["models"]]
    elif run.kind == Kind.ELICITATION:
        shown["papers"] = _open(whole["papers"], screen)
    return shown


def notices(run: Row, screen: Screen) -> list[Notice]:
    """Returns those of a run's notices that tell nothing of the hidden papers."""
    if screen and run.kind in (Kind.ASSIGNMENT, Kind.DECISIONS):
        # Even a notice about an open paper can follow from the hidden papers' seats or reviews.
        return [RunNotice.FIGURES_SCREENED()]
    if run.kind == Kind.EXPORT and not screen.hidden.issubset(run.summary.get("left_out", ())):
        return [RunNotice.EXPORT_WITHHELD()]  # A missing notice would reveal that there was one.
    return [notice for notice in runs.notices(run) if not notice.may_concern(screen.hidden)]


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
    return error.model_copy(update={"errors": faults})


def verdict(whole: SwapVerdict, screen: Screen) -> SwapVerdict:
    def shown(breach: Breach) -> Breach:
        if screen.hidden.isdisjoint(breach.papers):
            return breach
        return Breach(
            rule=breach.rule, message=f"it would break {breach.rule}", papers=[], reviewers=[]
        )

    return whole.model_copy(update={"breaches": [shown(breach) for breach in whole.breaches]})


def ring_closers(tx: Tx, scope: Scope, run: str, screen: Screen) -> set[str]:
    """Returns the authors for whom a hidden panel decides whether they close a forbidden ring.

    Whether such a person may join a paper would tell who is on that panel.
    """
    if not screen:
        return set()
    settings = MatchingSettings(**assignments.usable(tx, scope.conference, run).summary["settings"])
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
    """Returns the candidates who break no rule, with loads that leave out the hidden papers."""
    if not screen:
        return whole
    pairs = runs.rows(Kind.ASSIGNMENT, assignments.usable(tx, scope.conference, run).id)
    closers = ring_closers(tx, scope, run, screen)
    hidden = pairs.where(pairs.selected_columns.paper.in_(sorted(screen.hidden)))
    hidden_load = Counter(row.reviewer for row in tx.execute(hidden))
    items = [
        each.model_copy(update={"load": max(each.load - hidden_load[each.reviewer], 0)})
        for each in whole.items
        if not each.breaks and each.reviewer not in closers
    ]
    return whole.model_copy(update={"items": items})


def _assignment(tx: Tx, run: Row, screen: Screen) -> Summary:
    whole = run.summary
    pairs = tx.execute(screen.rows(runs.rows(run.kind, run.id))).all()
    reviews = [pair for pair in pairs if pair.role == "reviewer"]
    sums: defaultdict[str, float] = defaultdict(float)
    for pair in reviews:
        sums[pair.paper] += pair.score

    def loads(role: str) -> Counter[int]:
        return Counter(Counter(pair.reviewer for pair in pairs if pair.role == role).values())

    kept = (*_PLAIN_FIELDS, "status", "time_limit_hit", "base", "weights", "reviewers", "conflicts")
    return {name: whole[name] for name in kept} | {
        "settings": whole["settings"] | {"seed": None},  # With it, they could repeat the draw.
        "total": sum(sums.values()) if sums else None,
        "worst_paper": min(sums.values(), default=None),
        "shortage": whole["shortage"] and _shortage(whole["shortage"], screen),
        "open_seats": _of_open_papers(whole["open_seats"], screen),
        "held_back": {
            p: why for p, why in whole.get("held_back", {}).items() if p not in screen.hidden
        },
        "changes": _of_open_papers(whole["changes"], screen),
        "papers": whole["papers"],
        "pairs": len(reviews),
        "scores": runs.histogram([pair.score for pair in reviews]),
        "loads": dict(sorted(loads("reviewer").items())),
        "area_chair_loads": dict(sorted(loads("area_chair").items())),
        "seniors": whole.get("seniors", {}),
        "bids": {},
        "mutual_reviewing": [],
    }


def _shortage(whole: Summary, screen: Screen) -> Summary:
    return {name: whole[name] for name in ("role", "rule", "missing", "proven")} | {
        "papers": _open(whole["papers"], screen),
        "reviewers": [],
        "explanation": f"There is no full assignment under {whole['rule']}.",
        "fixes": [],
    }


def _decisions(tx: Tx, run: Row, screen: Screen) -> Summary:
    whole = run.summary
    papers = tx.execute(RANKING.rows(run.id, screen)).all()
    accepted = [paper for paper in papers if paper.decision == "accept"]
    reviews = sa.select(*schema.calibrated_reviews.c["paper", "calibrated"])
    reviews = screen.rows(reviews.filter_by(run_id=run.base_id or run.id, role="reviewer"))
    calibrated = [round(review.calibrated, 1) for review in tx.execute(reviews)]
    return {name: whole[name] for name in _PLAIN_FIELDS} | {
        "variances": {name: round(value, 1) for name, value in whole["variances"].items()},
        "meta_review_variance": None,
        "accepted": len(accepted),
        "undecided": whole.get("undecided") and sum(p.decision == "undecided" for p in papers),
        "papers": len(papers),
        "reviews": len(calibrated),
        "discuss": sum(paper.discuss for paper in papers),
        "threshold": min((p.score_index for p in accepted if not p.override), default=None),
        "pools": [],
        "second_committee": None,
        "more_reviews": [each for each in whole["more_reviews"] if each["id"] not in screen.hidden],
        "awaiting_reviews": _open(whole.get("awaiting_reviews", []), screen),
        "awards": _open(whole["awards"], screen),
        "similar_reviews": [
            group
            for group in whole["similar_reviews"]
            if _of_open_papers(group["reviews"], screen) == group["reviews"]
        ],
        "overrides": _of_open_papers(whole["overrides"], screen),
        "score_indexes": runs.histogram([paper.score_index for paper in papers]),
        "calibrated_scores": runs.histogram(calibrated, 30),
    }


def _open(papers: list[str], screen: Screen) -> list[str]:
    return [paper for paper in papers if paper not in screen.hidden]


def _of_open_papers(items: list[Summary], screen: Screen) -> list[Summary]:
    return [item for item in items if item["paper"] not in screen.hidden]
