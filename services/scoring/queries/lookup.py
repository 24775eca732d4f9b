"""Looks up ranked lists and tables of scores, reading only the cells that are asked for."""

import math
from itertools import product
from typing import Any

from peerage.services.scoring.best_scores import best_scores_of
from peerage.shared.api import cursors
from peerage.shared.api.assignments import CURRENT
from peerage.shared.api.expertise import (
    BestScores,
    BestScoresQuery,
    RankedPair,
    Ranking,
    ScoreRequest,
    ScoreTable,
)
from peerage.shared.api.resources import Page
from peerage.shared.domain.affinity import TEXT
from peerage.shared.errors import BadInputError, NotFoundError, listed
from peerage.shared.records import queries
from peerage.shared.records.conflicts import conflicts_of, of_members, of_papers
from peerage.shared.records.participants import participants_of
from peerage.shared.results import runs
from peerage.shared.runtime.rpc import QueryContext
from peerage.shared.storage.score_matrix import ScoreMatrix

_MOST_CELLS = 1_000_000


def rank(context: QueryContext, question: Ranking) -> Page[RankedPair]:
    """Returns a page of a paper's reviewers or of a reviewer's papers, from the best.

    Conflicts are left out.
    """
    participants = participants_of(context.tx, context.scope)
    if question.paper is not None:
        papers = [participants.paper(question.paper).id]
        conflicts = of_papers(context.tx, context.scope, papers)
        reviewers = [
            name for name, m in participants.committee.items() if question.role in (None, m.role)
        ]
    else:
        papers = [paper for paper in participants.papers if paper not in question.hidden]
        reviewers = [participants.member(question.reviewer or "").id]
        conflicts = of_members(context.tx, context.scope, reviewers)
    scores, left_out = read(context, question.run, papers, reviewers), conflicts.kept_apart
    ranked = sorted(
        (math.inf if score is None else -score, paper, reviewer)
        for paper, row in zip(papers, scores, strict=True)
        for reviewer, score in zip(reviewers, row, strict=True)
        if (paper, reviewer) not in left_out
    )
    if question.cursor:
        last = cursors.decode(
            question.cursor, [cursors.is_number, cursors.is_text, cursors.is_text]
        )
        ranked = [entry for entry in ranked if entry > last]
    page = ranked[: question.limit]
    return Page(
        items=[
            RankedPair(
                paper=paper,
                reviewer=reviewer,
                score=None if key == math.inf else -key,
                conflict=conflicts.certainty((paper, reviewer)),
            )
            for key, paper, reviewer in page
        ],
        next_cursor=cursors.encode(page[-1]) if len(ranked) > len(page) else None,
    )


def table(context: QueryContext, request: ScoreRequest) -> ScoreTable:
    """Returns the scores of these papers and reviewers, and the conflicts among them."""
    if len(request.papers) * len(request.reviewers) > _MOST_CELLS:
        raise BadInputError(f"Ask for up to {_MOST_CELLS:,} scores, or download scores.npz.")
    participants = participants_of(context.tx, context.scope)
    conflicts = conflicts_of(context.tx, context.scope).kept_apart
    unknown = [f"paper {name!r}" for name in request.papers if name not in participants.papers]
    unknown += [
        f"reviewer {name!r}" for name in request.reviewers if name not in participants.committee
    ]
    if unknown:
        raise BadInputError(
            f"The conference has no such active paper or committee member: {listed(unknown)}."
        )
    return ScoreTable(
        papers=request.papers,
        reviewers=request.reviewers,
        scores=read(context, request.run, request.papers, request.reviewers),
        conflicts=[
            pair for pair in product(request.papers, request.reviewers) if pair in conflicts
        ],
    )


def best_scores(context: QueryContext, _: BestScoresQuery) -> BestScores:
    run = runs.SCORES.find(context.tx, context.scope.conference, CURRENT)
    if runs.BEST_SCORES not in run.blobs:
        raise NotFoundError("These scores were stored without each paper's best. Score again.")
    with ScoreMatrix.open(context.blobs, run.blobs[runs.MATRIX]) as matrix:
        pairs = zip(matrix.papers, best_scores_of(context.blobs, run).tolist(), strict=True)
    return BestScores(by_paper={paper: best for paper, best in pairs if math.isfinite(best)})


def source(context: QueryContext, run: str | None) -> tuple[str, Any | None]:
    """Returns the score matrix's blob, and its run, which is None for uploaded scores."""
    tx, conference = context.tx, context.scope.conference
    if run is None and (uploaded := queries.signals(tx, context.scope).get(TEXT)):
        return uploaded, None
    row = runs.SCORES.find(tx, conference, run or CURRENT)
    return row.blobs[runs.MATRIX], row


def read(
    context: QueryContext, run: str | None, papers: list[str], reviewers: list[str]
) -> list[list[float | None]]:
    """Returns a row of scores for each paper, with None where there is no evidence."""
    with ScoreMatrix.open(context.blobs, source(context, run)[0]) as matrix:
        rows = matrix.pick(papers, reviewers).tolist()
    return [[None if math.isnan(score) else score for score in row] for row in rows]
