"""The scoring job: scoring all pairs, or only the papers and reviewers that have changed."""

import json

import numpy as np

from peerage.services.scoring.features.encoder import Encoder, NoEncoderError
from peerage.services.scoring.jobs import inputs
from peerage.services.scoring.jobs.inputs import Inputs
from peerage.services.scoring.models import coverage, incremental, scaling, selection
from peerage.services.scoring.models.selection import Scored
from peerage.shared.api.settings import ScoringSettings
from peerage.shared.domain.affinity import TEXT
from peerage.shared.notices import ScoreNotice
from peerage.shared.numerics.arrays import Floats
from peerage.shared.records import corpus, queries
from peerage.shared.records.conflicts import conflicts_of
from peerage.shared.records.participants import participants_of
from peerage.shared.results import inputs as stored_inputs
from peerage.shared.results import run_settings, runs
from peerage.shared.runtime.jobs.requests import ScoresUpdate
from peerage.shared.runtime.jobs.work import Done, Wait, Work
from peerage.shared.storage.score_matrix import ScoreMatrix


def run_scores(work: Work, request: ScoringSettings | ScoresUpdate) -> Done | Wait:
    """Scores every pair of a paper and a reviewer, and stores the matrix as a run."""
    given = request.settings if isinstance(request, ScoresUpdate) else request
    with work.database.read() as tx:
        settings = queries.settings(tx, work.scope, {"scoring": given.chosen()}).scoring
        configured = run_settings.configured(tx, work.scope, "scoring")
        uploaded = TEXT in queries.signals(tx, work.scope)
    notices = [ScoreNotice.UPLOADED_SCORES_WIN()] if uploaded else []
    model = settings.model
    encoder = None
    if selection.needs_encoder(model):
        work.progress(0, "Loading the encoder")
        try:
            encoder = Encoder.find(settings, work.config)
        except NoEncoderError as error:
            if model != "auto":
                raise
            model = "lm"
            notices.append(ScoreNotice.SCORED_WITHOUT_ENCODER(problem=error))
    loaded = inputs.load(work, settings, encoder)
    if isinstance(loaded, Wait):
        return loaded

    identity = encoder.identity if encoder else None
    update = None
    if isinstance(request, ScoresUpdate):
        update = _update(work, settings, model, identity, loaded)
    if update:
        scored, scale = update
    else:
        scored = selection.score(model, loaded.study, loaded.ratings)
        # A learned model predicts on the scale of the self-assessments.
        scale = scaling.stretch(scored.scores, *(loaded.corpus.scale if scored.ratings else ()))
    if not scored.ratings:
        _place_ratings(scored.scores, loaded)
    matrix = ScoreMatrix(
        scored.scores.astype(np.float32, copy=False),
        list(loaded.corpus.papers),
        list(loaded.corpus.archives),
    )
    with work.database.read() as tx:
        best = coverage.best_scores(matrix, conflicts_of(tx, work.scope).kept_apart)
        notices += corpus.hidden_text_notices(participants_of(tx, work.scope).papers.values())
    summary = runs.StoredScoresSummary(
        is_extension=update is not None,
        model=scored.model,
        settings=settings,
        inputs=work.blobs.put(stored_inputs.manifest(loaded.corpus.inputs)),
        papers=len(matrix.papers),
        reviewers=len(matrix.reviewers),
        self_assessments=scored.ratings,
        regularisation=scored.choice,
        scale=scale,
        embeddings=identity,
        coverage=coverage.coverage(loaded.study, matrix, best),
        best_scores=runs.histogram(best),
    )
    blobs = {
        runs.INPUTS: summary.inputs,
        runs.MATRIX: matrix.save(work.blobs),
        runs.VOCABULARY: work.blobs.put(_vocabulary(loaded)),
    }
    basis = loaded.basis.model_copy(update={"configured": configured})
    return Done(lambda tx: runs.SCORES.save(tx, work, summary, notices, blobs, basis))


def _place_ratings(scores: Floats, loaded: Inputs) -> None:
    """Replaces the score of each self-assessed pair by its rating, scaled from 0 to 1."""
    ratings = loaded.own_ratings
    scores[ratings.papers, ratings.reviewers] = list(map(loaded.corpus.scale.share, ratings.values))


def _vocabulary(loaded: Inputs) -> bytes:
    """Returns the corpus count of each word in the papers, for explaining scores later.

    It is a JSON object, with the total count of all words under the empty key.
    """
    counts = loaded.study.counts
    totals = counts.sum(axis=0, dtype=np.float64)
    used = np.unique(counts[loaded.study.papers].indices).tolist()
    vocabulary = {loaded.stems[at]: int(totals[at]) for at in used}
    return json.dumps(vocabulary | {"": totals.sum()}).encode()


def _update(
    work: Work, settings: ScoringSettings, model: str, encoder: str | None, loaded: Inputs
) -> tuple[Scored, tuple[float, float]] | None:
    """Returns the latest scores with the changed ones redone, and the scale that they came from.

    Returns None if all pairs have to be scored again.
    """
    with work.database.read() as tx:
        latest = runs.SCORES.latest(tx, work.scope.conference)
    model = selection.without_learning(model, loaded.ratings)
    if (
        latest is None
        or model not in incremental.MODELS
        or (latest.summary.model, latest.summary.embeddings) != (model, encoder)
        or latest.summary.settings != settings
    ):
        return None
    read, today = stored_inputs.Inputs(work.blobs, latest), loaded.corpus
    ratings = stored_inputs.differences(read.section("ratings"), stored_inputs.keyed(today.ratings))
    # A rating replaces its pair's score, so withdrawing it means scoring that paper again.
    unrated = {paper for paper, old, new in ratings if old and old.keys() - (new or {}).keys()}
    old_papers, old_archives = read.section("papers"), read.section("archives")
    papers = [old_papers.get(name) != key or name in unrated for name, key in today.papers.items()]
    reviewers = [old_archives.get(name) != keys for name, keys in today.archives.items()]
    with ScoreMatrix.open(work.blobs, latest.blobs[runs.MATRIX]) as matrix:
        values = matrix.pick(list(today.papers), list(today.archives))
    # These hold ratings, not the model's scores.
    values[loaded.ratings.papers, loaded.ratings.reviewers] = np.nan
    if not incremental.extend(model, loaded.study, values, np.array(papers), np.array(reviewers)):
        return None
    return Scored(model, values), latest.summary.scale
