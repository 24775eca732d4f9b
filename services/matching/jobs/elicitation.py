"""The elicitation job: choosing the papers on which each member rates their own expertise."""

from itertools import compress

import numpy as np

from peerage.services.matching.formulation.blend import Blend
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.formulation.snapshot import load_snapshot
from peerage.services.matching.formulation.sources import model_notices, open_blend
from peerage.services.matching.jobs import inputs
from peerage.services.matching.solvers import elicitation
from peerage.services.matching.solvers.pairs import no_pairs
from peerage.services.matching.solvers.problem import FORBIDDEN
from peerage.shared.api.expertise import ElicitationSummary
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.api.settings.scoring import ElicitationSettings
from peerage.shared.domain.people import PairIds
from peerage.shared.errors import BadInputError, Fault, listed, shown
from peerage.shared.numerics.arrays import Bools, Floats, row_blocks
from peerage.shared.records import queries
from peerage.shared.results import layers, runs
from peerage.shared.runtime.jobs.work import Done, Wait, Work
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx


def run_elicitation(work: Work, request: ElicitationSettings) -> Done | Wait:
    """Chooses the papers that each member is asked to rate, and stores them as a run."""
    with work.database.read() as tx:
        all_settings = queries.settings(tx, work.scope, {"elicitation": request.chosen()})
        settings = all_settings.elicitation
        if wait := inputs.wait_for_scores(tx, work):
            return wait
        formulation = Formulation(load_snapshot(tx, work.scope, MatchingSettings()), settings.role)
        rated = queries.pair_set(tx, work.scope, schema.expertise)
        read = inputs.store(tx, work, rated=sorted(rated))
        earlier = (
            _first_round(tx, work, formulation, rated) if settings.round == "second" else set()
        )

    with open_blend(formulation, all_settings.matching, work.blobs) as blend:
        scores = blend.scores()
        barred = [*rated, *formulation.snapshot.conflicts.avoided]
        formulation.forbid(scores, barred, no_pairs())
        if settings.suggested_by:
            _only_suggested(scores, blend, settings.suggested_by.lower())
        included = _papers_of_round(formulation, scores, settings, earlier)
        quotas = [0 if m.limit == 0 else settings.papers_per_reviewer for m in formulation.members]
        chosen = elicitation.choose(
            scores[included].T.copy(), np.array(quotas), all_settings.matching.seed or 0
        )
        columns, rows = np.divmod(chosen, included.sum())
        pairs = np.sort(np.flatnonzero(included)[rows] * len(quotas) + columns)
        parts = blend.parts(pairs)

    values = scores.flat[pairs].tolist()
    named = formulation.pair_ids(pairs)
    table = [
        {
            "role": settings.role,
            "kept": False,
            "paper": named[at][0],
            "reviewer": named[at][1],
            "score": values[at],
            "parts": parts[at],
        }
        for at in np.lexsort((np.negative(values), pairs % len(quotas)))
    ]
    summary = ElicitationSummary(
        settings=settings,
        inputs=read.inputs,
        pairs=len(table),
        papers=list(compress(formulation.row_of, included)),
        reviewers=len(quotas),
        reviewers_with_fewer=list(
            compress(formulation.column_of, np.bincount(columns, minlength=len(quotas)) < quotas)
        ),
    )

    def save(tx: Tx) -> None:
        notices = model_notices(formulation.snapshot, blend)
        runs.ELICITATION.save(tx, work, summary, notices, read.blobs, read.basis)
        layers.save_pairs(tx, work.id, table)

    return Done(save)


def _first_round(tx: Tx, work: Work, formulation: Formulation, rated: set[PairIds]) -> set[str]:
    """Returns the papers of the latest first round, or else the papers that this role has rated."""
    for run in runs.ELICITATION.all(tx, work.scope.conference):
        theirs = run.summary.settings
        if theirs.round == "first" and theirs.role == formulation.role:
            return set(run.summary.papers)
    papers = {paper for paper, reviewer in rated if reviewer in formulation.column_of}
    if not papers:
        raise BadInputError(
            "A second round needs a first round, or its self-assessments. Run a first round, or "
            "import the self-assessments.",
            [Fault(field="elicitation.round", message="is second, but there was no first round")],
        )
    return papers


def _only_suggested(scores: Floats, blend: Blend, name: str) -> None:
    """Forbids every pair whose score from the named source is missing or not above 0."""
    if name not in blend.sources:
        raise BadInputError(
            f"`elicitation.suggested_by` is {shown(name)}, but the conference's sources are "
            f"{listed(blend.sources)}.",
            [Fault(field="elicitation.suggested_by", message="names no source")],
        )
    for rows in row_blocks(scores.shape):
        scores[rows][~(blend.sources[name](rows) > 0)] = FORBIDDEN


def _papers_of_round(
    formulation: Formulation, scores: Floats, settings: ElicitationSettings, earlier: set[str]
) -> Bools:
    """Returns a mask of the papers that this round asks about."""
    included = np.array([paper not in earlier for paper in formulation.row_of])
    if settings.round == "first":
        surest = np.argsort(elicitation.entropies(scores), kind="stable")
        included[surest[max(1, round(settings.confident_share * len(surest))) :]] = False
    if not included.any():
        raise BadInputError(
            "The first round covered every paper, so none is left for a second.",
            [Fault(field="elicitation.round", message="is second, but no paper is left")],
        )
    return included
