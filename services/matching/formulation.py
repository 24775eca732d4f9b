"""From a conference's records to a Problem."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from peerage.services.matching.inputs import Inputs
from peerage.services.matching.problem import FORBIDDEN, Problem
from peerage.shared.api.settings import MatchingSettings
from peerage.shared.catalogue.conflicts import Pair, fold
from peerage.shared.errors import Findings, Place, counted, shown
from peerage.shared.ids import positions
from peerage.shared.matrix import Floats, Ints

_KEPT = Place("assigned")


def formulate(
    inputs: Inputs, reviewers: Sequence[Any], scores: Floats, findings: Findings
) -> Problem:
    """Takes `scores` over, and marks the pairs that may not be chosen in it."""
    papers, settings = inputs.papers, inputs.settings
    row_of, column_of = positions(p.id for p in papers), positions(r.id for r in reviewers)

    def numbered(pairs: Iterable[Pair]) -> Ints:
        inside = [row_of[p] * len(reviewers) + column_of[r] for p, r in pairs if r in column_of]
        return np.sort(np.array(inside, np.int64))

    kept = numbered(inputs.kept)
    kept_scores = scores.flat[kept]
    _forbid_other_tracks(scores, papers, reviewers)
    scores.flat[kept] = kept_scores  # A chair may cross tracks by hand.
    scores.flat[numbered(inputs.conflicts)] = FORBIDDEN

    demand = np.array([_first(p.reviewers_needed, settings.reviewers_per_paper) for p in papers])
    problem = Problem(scores, demand, *_loads(reviewers, settings, int(demand.sum())), kept)
    _check_kept(problem, inputs, reviewers, findings)
    findings.raise_faults()
    return problem


def _loads(reviewers: Sequence[Any], settings: MatchingSettings, seats: int) -> tuple[Ints, Ints]:
    """A reviewer's own limit wins, also over the conference's limit on the other side."""
    most = _first(settings.max_load, max(math.ceil(seats / len(reviewers)) + 1, settings.min_load))
    max_load = [_first(r.max_load, max(most, r.min_load or 0)) for r in reviewers]
    min_load = [_first(r.min_load, settings.min_load) for r in reviewers]
    return np.minimum(min_load, max_load), np.array(max_load)


def _first(own: int | None, default: int) -> int:
    return default if own is None else own


def _forbid_other_tracks(scores: Floats, papers: Sequence[Any], reviewers: Sequence[Any]) -> None:
    tracks = np.array([fold(paper.track) for paper in papers])
    served = [{fold(track) for track in reviewer.tracks} for reviewer in reviewers]
    for track in set(tracks.tolist()) - {""}:
        outsiders = np.array([bool(own) and track not in own for own in served])
        scores[np.ix_(tracks == track, outsiders)] = FORBIDDEN


def _check_kept(
    problem: Problem, inputs: Inputs, reviewers: Sequence[Any], findings: Findings
) -> None:
    """Pairs that must stay cannot be reconciled with a rule that they break by themselves."""
    for paper, reviewer in inputs.kept:
        if reason := inputs.conflicts.get((paper, reviewer)):
            pair = f"reviewer {shown(reviewer)} must stay on paper {shown(paper)}"
            findings.fault(_KEPT, None, f"{pair}, but has a conflict ({reason}); remove one")
    panel, load = problem.counts(problem.kept)
    for row in np.flatnonzero(panel > problem.demand):
        findings.fault(
            _KEPT,
            "paper",
            f"{shown(inputs.papers[row].id)} must keep {counted(panel[row], 'reviewer')} but "
            f"needs {problem.demand[row]}; raise its reviewers_needed",
        )
    for column in np.flatnonzero(load > problem.max_load).tolist():
        findings.fault(
            _KEPT,
            "reviewer",
            f"{shown(reviewers[column].id)} must keep {counted(load[column], 'paper')} but "
            f"may have {problem.max_load[column]}; raise their max_load",
        )
