"""Ranked lists and score requests. The matrix is mapped, and only the cells asked for are read."""

import math
from itertools import product
from typing import Any

from peerage.shared import cursors, runs
from peerage.shared.api.assignments import CURRENT
from peerage.shared.api.expertise import RankedPair, Ranking, ScoreRequest, ScoreTable
from peerage.shared.api.resources import Page
from peerage.shared.catalogue import views
from peerage.shared.catalogue.conferences import TEXT
from peerage.shared.catalogue.roll import conflicts_of, roll_of
from peerage.shared.errors import BadInputError, listed
from peerage.shared.jobs.kinds import Kind
from peerage.shared.matrix import ScoreMatrix
from peerage.shared.questions import Desk

_MOST_CELLS = 1_000_000


def rank(desk: Desk, question: Ranking) -> Page[RankedPair]:
    roll, conflicts = roll_of(desk.tx, desk.scope), conflicts_of(desk.tx, desk.scope)
    if question.paper is not None:
        names = [roll.paper(question.paper).id]
        reviewers = [name for name, m in roll.committee.items() if question.role in (None, m.role)]
    else:
        names, reviewers = list(roll.papers), [roll.member(question.reviewer or "").id]
    scores = read(desk, question.run, names, reviewers)
    ranked = sorted(
        (math.inf if score is None else -score, paper, reviewer)
        for paper, row in zip(names, scores, strict=True)
        for reviewer, score in zip(reviewers, row, strict=True)
        if (paper, reviewer) not in conflicts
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
    roll, conflicts = roll_of(desk.tx, desk.scope), conflicts_of(desk.tx, desk.scope)
    unknown = [f"paper {name!r}" for name in request.papers if name not in roll.papers]
    unknown += [f"reviewer {name!r}" for name in request.reviewers if name not in roll.committee]
    if unknown:
        raise BadInputError(f"These take no part in the conference: {listed(unknown)}.")
    return ScoreTable(
        papers=request.papers,
        reviewers=request.reviewers,
        scores=read(desk, request.run, request.papers, request.reviewers),
        conflicts=[
            pair for pair in product(request.papers, request.reviewers) if pair in conflicts
        ],
    )


def source(desk: Desk, run: str | None) -> tuple[str, Any | None]:
    """The blob of the scores, and their run unless they were uploaded."""
    tx, conference = desk.tx, desk.scope.conference
    if run is None and (uploaded := views.signals(tx, desk.scope).get(TEXT)):
        return uploaded, None
    row = runs.find(tx, conference, Kind.SCORES, run or CURRENT)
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
