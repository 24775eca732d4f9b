"""Ranked lists and score requests. The matrix is mapped, and only the cells asked for are read."""

import math
from typing import Any

from peerage.shared import cursors, runs
from peerage.shared.api.expertise import RankedPair, Ranking, ScoreRequest, ScoreTable
from peerage.shared.api.resources import Page
from peerage.shared.catalogue import conflicts, views
from peerage.shared.catalogue.conferences import TEXT
from peerage.shared.errors import BadInputError, NotFoundError, listed
from peerage.shared.jobs.kinds import Kind
from peerage.shared.matrix import ScoreMatrix
from peerage.shared.questions import Desk

_MOST_CELLS = 1_000_000


def rank(desk: Desk, question: Ranking) -> Page[RankedPair]:
    tx, scope = desk.tx, desk.scope
    committee = tx.execute(views.committee(scope)).all()
    if question.paper is not None:
        papers = [views.one(tx, views.active_papers(scope), "paper", question.paper)]
        reviewers = [member.id for member in committee if question.role in (None, member.role)]
    else:
        papers = list(tx.execute(views.active_papers(scope)))
        reviewers = [views.one(tx, views.committee(scope), "reviewer", question.reviewer or "").id]
    barred = conflicts.find(tx, scope, papers, committee, question.reviewer)
    names = [paper.id for paper in papers]
    scores = read(desk, question.run, names, reviewers)
    ranked = sorted(
        (math.inf if score is None else -score, paper, reviewer)
        for paper, row in zip(names, scores, strict=True)
        for reviewer, score in zip(reviewers, row, strict=True)
        if (paper, reviewer) not in barred
    )
    if question.cursor:
        last = cursors.decode(question.cursor, [_is_number, _is_text, _is_text])
        ranked = [entry for entry in ranked if entry > last]
    page = ranked[: question.limit]
    return Page(
        items=[
            RankedPair(paper=paper, reviewer=reviewer, score=None if key == math.inf else -key)
            for key, paper, reviewer in page
        ],
        next_cursor=cursors.encode(page[-1]) if len(ranked) > len(page) else None,
    )


def table(desk: Desk, request: ScoreRequest) -> ScoreTable:
    if len(request.papers) * len(request.reviewers) > _MOST_CELLS:
        raise BadInputError(f"Ask for up to {_MOST_CELLS:,} scores, or download scores.npz.")
    papers = {row.id: row for row in desk.tx.execute(views.active_papers(desk.scope))}
    committee = {row.id: row for row in desk.tx.execute(views.committee(desk.scope))}
    if unknown := [f"paper {name!r}" for name in request.papers if name not in papers] + [
        f"reviewer {name!r}" for name in request.reviewers if name not in committee
    ]:
        raise BadInputError(f"These take no part in the conference: {listed(unknown)}.")
    asked, reviewers = [papers[name] for name in request.papers], set(request.reviewers)
    barred = conflicts.find(desk.tx, desk.scope, asked, list(committee.values()))
    return ScoreTable(
        papers=request.papers,
        reviewers=request.reviewers,
        scores=read(desk, request.run, request.papers, request.reviewers),
        conflicts=sorted(pair for pair in barred if pair[1] in reviewers),
    )


def source(desk: Desk, run: str | None) -> tuple[str, Any | None]:
    """The blob of the scores, and their run unless they were uploaded."""
    tx, conference = desk.tx, desk.scope.conference
    if run is None and (uploaded := views.signals(tx, desk.scope).get(TEXT)):
        return uploaded, None
    row = (
        runs.find(tx, conference, Kind.SCORES, run)
        if run
        else runs.latest(tx, conference, Kind.SCORES)
    )
    if row is None:
        raise NotFoundError("The conference has no scores yet.")
    return row.blobs[runs.MATRIX], row


def read(
    desk: Desk, run: str | None, papers: list[str], reviewers: list[str]
) -> list[list[float | None]]:
    with ScoreMatrix.open(desk.blobs, source(desk, run)[0]) as matrix:
        rows = matrix.pick(papers, reviewers).tolist()
    return [[None if math.isnan(score) else score for score in row] for row in rows]


def _is_number(value: object) -> bool:
    return isinstance(value, float)


def _is_text(value: object) -> bool:
    return isinstance(value, str)
