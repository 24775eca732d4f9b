"""The elicitation job."""

from itertools import compress

import numpy as np

from peerage.services.matching.formulation import snapshot
from peerage.services.matching.formulation.blend import Blend
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.formulation.sources import model_warnings, open_blend
from peerage.services.matching.jobs.scoring import wait_for_scores
from peerage.services.matching.solvers import elicitation
from peerage.services.matching.solvers.problem import FORBIDDEN, no_pairs
from peerage.shared.api.expertise import ElicitationSummary
from peerage.shared.api.jobs import Kind
from peerage.shared.api.settings import ElicitationSettings
from peerage.shared.domain.people import PairIds
from peerage.shared.errors import BadInputError, Fault, ValidationReport, listed, shown
from peerage.shared.numerics.arrays import Bools, Floats, row_blocks
from peerage.shared.records import queries
from peerage.shared.results import runs
from peerage.shared.runtime.jobs.work import Done, Wait, Work
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx, insert_many


def run_elicitation(work: Work, request: ElicitationSettings) -> Done | Wait:
    with work.database.read() as tx:
        everything = queries.settings(tx, work.scope, {"elicitation": request.chosen()})
        settings = everything.elicitation
        if wait := wait_for_scores(tx, work.scope):
            return wait
        side = Formulation(snapshot.load(tx, work.scope, keep_proposed=False), settings.role)
        rated = queries.pair_set(tx, work.scope, schema.expertise)
        earlier = _first_round(tx, work, side, rated) if settings.round == "second" else set()

    with open_blend(side, everything.matching, work.blobs, ValidationReport()) as blend:
        scores = blend.scores()
        side.forbid(scores, rated, np.zeros(len(side.members), bool), no_pairs())
        if settings.suggested_by:
            _only_suggested(scores, blend, settings.suggested_by.lower())
        included = _papers_of_round(side, scores, settings, earlier)
        each = [settings.papers_per_reviewer * (m.max_load != 0) for m in side.members]
        chosen = elicitation.choose(
            scores[included].T.copy(), np.array(each), everything.matching.seed
        )
        columns, rows = np.divmod(chosen, included.sum())
        pairs = np.sort(np.flatnonzero(included)[rows] * len(each) + columns)
        parts = blend.parts(pairs)

    values, named = scores.flat[pairs].tolist(), side.named(pairs)
    same = {"run_id": work.id, "role": settings.role, "kept": False}
    table = [
        same
        | {"position": position, "paper": named[at][0], "reviewer": named[at][1]}
        | {"score": values[at], "parts": parts[at]}
        for position, at in enumerate(np.lexsort((np.negative(values), pairs % len(each))))
    ]
    summary = ElicitationSummary(
        settings=settings,
        inputs=work.blobs.put(side.inputs.manifest(rated=sorted(rated))),
        pairs=len(table),
        papers=list(compress(side.row_of, included)),
        reviewers=len(each),
        reviewers_with_fewer=list(
            compress(side.column_of, np.bincount(columns, minlength=len(each)) < each)
        ),
        warnings=model_warnings(side.inputs, blend),
    )

    def save(tx: Tx) -> None:
        runs.save(tx, work, Kind.ELICITATION, summary, {runs.INPUTS: summary.inputs})
        insert_many(tx, schema.assignment_pairs, table)

    return Done(save)


def _first_round(tx: Tx, work: Work, side: Formulation, rated: set[PairIds]) -> set[str]:
    """The papers of the latest; without one, those that this role has rated."""
    for run in tx.execute(runs.of_kind(work.scope.conference, Kind.ELICITATION)).all():
        theirs = run.summary["settings"]
        if theirs["round"] == "first" and theirs["role"] == side.role:
            return set(run.summary["papers"])
    papers = {paper for paper, reviewer in rated if reviewer in side.column_of}
    if not papers:
        raise BadInputError(
            "A second round needs a first, or the self-assessments that it brought.",
            [Fault(field="elicitation.round", message="is second, but there was no first")],
        )
    return papers


def _only_suggested(scores: Floats, blend: Blend, name: str) -> None:
    if name not in blend.sources:
        raise BadInputError(
            f"elicitation.suggested_by is {shown(name)}, but the conference's sources are "
            f"{listed(blend.sources)}.",
            [Fault(field="elicitation.suggested_by", message="names no source")],
        )
    for rows in row_blocks(scores.shape):
        scores[rows][~(blend.sources[name](rows) > 0)] = FORBIDDEN


def _papers_of_round(
    side: Formulation, scores: Floats, settings: ElicitationSettings, earlier: set[str]
) -> Bools:
    included = np.array([paper not in earlier for paper in side.row_of])
    if settings.round == "first":
        surest = np.argsort(elicitation.entropies(scores), kind="stable")
        included[surest[max(1, round(settings.confident_share * len(surest))) :]] = False
    if not included.any():
        raise BadInputError(
            "The first round covered every paper, so none is left for a second.",
            [Fault(field="elicitation.round", message="is second, but no paper is left")],
        )
    return included
